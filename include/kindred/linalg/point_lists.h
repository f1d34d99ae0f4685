/* Short lists of each point's nearest, from which most later searches can be answered. */
#pragma once

#include "kindred/linalg/links.h"
#include "kindred/linalg/point_index.h"

/* Fills lists[index->count][listed] with each point's nearest, itself among them, by squared distance. If
 * `ranked` is not NULL, fills it with each point's squared distance to its `rank`th nearest. */
Status point_lists_find(const Run *run, const Matrix *matrix, const PointIndex *index, size_t listed,
                        Link *lists, size_t rank, float *ranked);
