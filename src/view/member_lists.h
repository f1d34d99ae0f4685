#pragma once

#include "kindred/model/model.h"

/* Adds `cluster`, `label`, `score`, `weights` and `reason`, as they apply. `labels` may be NULL. */
void assignment_add_to_row(Listing *listing, const Members *members, size_t member, const Str *labels);
