#pragma once

#include "kindred/linalg/matrix.h"

/* If merging close relatives alone makes the *k clusters few enough to read, does so. */
Status relatives_merge(const Run *run, const Matrix *points, int32_t *labels, size_t *k);
