#pragma once

#include "kindred/features/features.h"

/* The features with only the rows[count] given, which ascend. Documents keep their numbers and reasons. */
Status features_select_rows(Arena *arena, const Features *features, const uint32_t *rows, size_t count,
                            Features *selected);
