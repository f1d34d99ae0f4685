#pragma once

#include "kindred/linalg/matrix.h"

/* If merging close relatives alone makes the *k clusters few enough to read, does so. Only the first
 * `broad` are merged; the others were set apart for being small and distinct. */
Status relatives_merge(const Run *run, const Matrix *points, size_t broad, int32_t *labels, size_t *k);
