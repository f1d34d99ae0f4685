/* Single linkage is a minimum spanning tree: by searching an index, or by Prim's algorithm on a table. */
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/distance_matrix.h"
#include "kindred/linalg/top_k.h"
#include "kindred/linalg/vector.h"
#include "linkage.h"

#include <math.h>

/* Lengths are squared. A row that has joined the tree has an infinite core, which keeps it out of reach. */
typedef struct {
    Matrix table;
    size_t neighbours; /* the rank, among the other rows, of the one that sets a row's core distance */
    Neighbour *held;   /* [threads][2 neighbours] */
    float *cores, *reaches;
    uint32_t *sources;
} Prim;

static Status find_cores(void *context, Chunk chunk) {
    const Prim *prim = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        const float *line = matrix_row(&prim->table, row);
        KthNearest kth = {prim->held + chunk.worker * 2 * prim->neighbours, prim->neighbours, 0, INFINITY};
        for (size_t other = 0; other < prim->table.rows; other++)
            kth_nearest_add(&kth, (Neighbour){line[other]});
        prim->cores[row] = kth_nearest_trim(&kth);
    }
    return STATUS_OK;
}

KERNEL static void join(Prim *prim, uint32_t row) {
    const float *line = matrix_row(&prim->table, row), core = prim->cores[row];
    float *cores = prim->cores, *reaches = prim->reaches;
    uint32_t *sources = prim->sources;
    size_t count = prim->table.rows;
    cores[row] = reaches[row] = INFINITY;
#pragma omp simd
    for (size_t other = 0; other < count; other++) {
        float length = line[other] > core ? line[other] : core;
        length = cores[other] > length ? cores[other] : length;
        sources[other] = length < reaches[other] ? row : sources[other];
        reaches[other] = length < reaches[other] ? length : reaches[other];
    }
}

static Status span_table(const Run *run, const Matrix *points, size_t min_samples, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = points->rows;
    Prim prim = {.neighbours = min_size(min_samples, count) - 1};
    TRY(distance_matrix_create(run, &scratch, points, &prim.table));
    TRY(ALLOC(&scratch, prim.held, run_threads(run) * 2 * prim.neighbours));
    TRY(ALLOC(&scratch, prim.cores, count));
    TRY(ALLOC(&scratch, prim.reaches, count));
    TRY(ALLOC(&scratch, prim.sources, count));
    TRY(parallel_for(run, prim.neighbours ? count : 0, 128, find_cores, &prim));
    for (size_t row = 0; row < count; row++)
        prim.reaches[row] = INFINITY;
    for (uint32_t joined = 0, row = 0; joined + 1 < count; joined++) {
        TRY(run_check(run));
        join(&prim, row);
        row = (uint32_t)vector_least_index(prim.reaches, count);
        edges[joined] = (Edge){prim.sources[row], row, sqrt((double)prim.reaches[row])};
    }
    return STATUS_OK;
}

Status link_single(const Run *run, Arena *arena, const Leaves *leaves, PointIndex *index, Edge *edges) {
    const Matrix *points = leaves->points;
    size_t min_samples = max_size(leaves->min_samples, 1);
    if (leaves->by_table) {
        TRY(span_table(run, points, min_samples, edges));
    } else {
        TRY(point_index_build(run, arena, points, NULL, points->rows, index));
        TRY(spanning_tree(run, points, index, min_samples, edges));
    }
    for (size_t i = 0; leaves->cosine && i + 1 < points->rows; i++)
        edges[i].length *= edges[i].length / 2;
    return STATUS_OK;
}
