#pragma once

#include "kindred/linalg/point_index.h"

typedef struct {
    uint32_t from, to;
    double length;
} Edge;

/* Fills edges[rows - 1], in no order, with a minimum spanning tree of the rows of `matrix`, all of which
 * `index` holds. Two rows are as far apart as the greatest of their distance and their two core distances; a
 * row's core distance is to its `min_samples`th nearest row, counting itself, so 1 gives plain distances.
 * Linear memory. O(rows log rows) searches at worst, and usually two or three a row. */
Status spanning_tree(const Run *run, const Matrix *matrix, const PointIndex *index, size_t min_samples,
                     Edge *edges);
size_t spanning_tree_memory(size_t rows);

/* Union-find over parents[], in which a root is its own parent. */
static inline uint32_t find_root(uint32_t *parents, uint32_t node) {
    while (parents[node] != node) {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    return node;
}
