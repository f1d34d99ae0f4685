#pragma once

#include "kindred/http/route.h"

/* The table of each file in routes/. Ends with NULL. */
extern const Route *const route_tables[];
