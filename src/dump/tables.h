#pragma once

#include "kindred/service/service.h"

/* Writes all that the service has to a new file. */
Status dump_tables(Service *service, const char *path);
