/* Copies do not shape the themes, so a storm of them lands in whichever theme is nearest, which may be about
 * something else. Where storms outnumber the rest of a theme, each is better shown as a cluster of its own.
 */
#pragma once

#include "kindred/cluster/algorithm.h"

/* Makes `storms` one row of `counts` for each such storm, up to `most`, given labels[rows] below k. */
Status storms_find(const Run *run, Arena *arena, const Matrix *counts, const int32_t *labels, size_t k,
                   size_t most, Matrix *storms);

/* Gives the copies and near-copies of storm s the label k + s and a score of 1. */
Status storms_assign(const Run *run, const Matrix *storms, const Matrix *counts, size_t k,
                     Assignments *assignments);
