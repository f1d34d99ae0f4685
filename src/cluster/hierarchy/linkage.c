/* The nearest-neighbour chain (Benzecri 1982; Muellner 2011): follow nearest neighbours until two clusters
 * choose each other, and merge those. These linkages never bring a merged cluster nearer to a third than its
 * parts were, so the rest of the chain stays good and the result is that of merging the closest pair each
 * time. */
#include "linkage.h"

#include "kindred/base/numbers.h"
#include "kindred/features/copies.h"
#include "kindred/linalg/pair_table.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* Copies are set aside when they are one row in this many. */
enum { MANY_COPIES = 8 };

/* Only the block with the least cost is read twice. */
void partner_improve(const float *costs, size_t count, Partner *best) {
    enum { BLOCK = 1024 };
    size_t found = count;
    for (size_t begin = 0; begin < count; begin += BLOCK) {
        float least = vector_least(costs + begin, min_size(BLOCK, count - begin));
        if (least < best->cost) {
            best->cost = least;
            found = begin;
        }
    }
    if (found < count)
        best->cluster = (uint32_t)(found + vector_least_index(costs + found, min_size(BLOCK, count - found)));
}

static uint32_t next_living(const Agglomeration *agglomeration, uint32_t *turn) {
    do
        *turn = *turn + 1 < agglomeration->count ? *turn + 1 : 0;
    while (agglomeration->sizes[*turn] == 0);
    return *turn;
}

Status agglomerate(const Run *run, const Agglomeration *agglomeration, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Partner *chain; /* each with its cost to the one before */
    bool *chained;
    TRY(ALLOC(&scratch, chain, agglomeration->count));
    TRY(ALLOC(&scratch, chained, agglomeration->count));
    double *sizes = agglomeration->sizes;
    size_t length = 0;
    uint32_t kept = 0, turn = 0;
    for (size_t merges = 0; merges + 1 < agglomeration->count;) {
        TRY(run_check(run));
        if (length == 0)
            chain[length++] =
                (Partner){agglomeration->in_turn ? next_living(agglomeration, &turn) : kept, INFINITY};
        Partner tip = chain[length - 1], best = tip;
        chained[tip.cluster] = true;
        TRY(agglomeration->improve(agglomeration->clusters, tip.cluster, &best));
        /* Only rounding can make an earlier link look nearer than the last one. */
        if (!chained[best.cluster]) {
            chain[length++] = best;
            continue;
        }
        if (length < 2)
            return FAIL(STATUS_INTERNAL, "internal", "A cluster has no finite distance to any other.");
        length -= 2;
        uint32_t other = chain[length].cluster;
        kept = sizes[other] >= sizes[tip.cluster] ? other : tip.cluster;
        uint32_t dropped = kept == other ? tip.cluster : other;
        edges[merges] = (Edge){kept, dropped};
        TRY(agglomeration->merge(agglomeration->clusters, kept, dropped, tip.cost, &edges[merges].length));
        sizes[kept] += sizes[dropped];
        sizes[dropped] = 0;
        chained[kept] = false;
        run_progress(run, (double)++merges / (double)agglomeration->count);
    }
    return STATUS_OK;
}

static bool takes_table(const Shape *shape) {
    return pair_table_pays(shape->rows, shape->columns, shape->sparse);
}

static Status link_leaves(const Run *run, Arena *arena, const Leaves *leaves, double *sizes,
                          PointIndex *index, Edge *edges) {
    if (leaves->linkage == LINKAGE_SINGLE)
        return link_single(run, arena, leaves, index, edges);
    if (leaves->linkage != LINKAGE_WARD || leaves->by_table)
        return link_pairwise(run, leaves, sizes, edges);
    return (matrix_is_sparse(leaves->points) ? link_ward_sparse : link_ward_dense)(run, leaves, sizes, edges);
}

/* Copies lie side by side, and searches among them cannot prune. Beyond the first `min_samples` of a run they
 * change no distance, so they join it at once, by the last edges. Lists the other rows and their sizes. */
static size_t set_copies_aside(const Leaves *leaves, uint32_t *rows, double *sizes, Edge *edges) {
    size_t count = leaves->points->rows, kept = 0;
    Edge *zero_edge = edges + count - 1;
    for (uint32_t row = 0, run_start = 0; row < count; row++) {
        if (row > 0 && !rows_are_equal(leaves->points, row - 1, row))
            run_start = row;
        if (row - run_start < max_size(leaves->min_samples, 1))
            rows[kept++] = row;
        else
            *--zero_edge = (Edge){run_start, row};
        sizes[kept - 1] += leaves->sizes ? leaves->sizes[row] : 1;
    }
    return kept;
}

static Status link_kept(const Run *run, Leaves leaves, const uint32_t *rows, size_t kept, double *sizes,
                        Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix points;
    TRY(matrix_select(&scratch, leaves.points, rows, kept, &points));
    leaves.points = &points;
    TRY(link_leaves(run, &scratch, &leaves, sizes, &(PointIndex){0}, edges));
    edges_rename(edges, kept - 1, rows);
    return STATUS_OK;
}

Status linkage_tree(const Run *run, Arena *arena, const Leaves *given, PointIndex *index, Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    Shape shape = matrix_shape(given->points, 0);
    Leaves leaves = *given;
    leaves.by_table = takes_table(&shape);
    size_t count = shape.rows;
    Edge *edges;
    double *sizes;
    uint32_t *rows;
    TRY(ALLOC(&scratch, edges, count));
    TRY(ALLOC(&scratch, sizes, count));
    TRY(ALLOC(&scratch, rows, count));
    *index = (PointIndex){0};
    size_t kept = set_copies_aside(&leaves, rows, sizes, edges);
    if (count - kept > count / MANY_COPIES) {
        TRY(link_kept(run, leaves, rows, kept, sizes, edges));
    } else {
        for (size_t leaf = 0; leaf < count; leaf++)
            sizes[leaf] = leaves.sizes ? leaves.sizes[leaf] : 1;
        TRY(link_leaves(run, arena, &leaves, sizes, index, edges));
    }
    return tree_from_edges(arena, edges, count, tree);
}

size_t linkage_memory(Linkage linkage, const Shape *shape) {
    size_t bytes = point_index_memory(shape->rows, shape->columns, shape->stored, shape->sparse);
    bytes += (160 + shape_row_bytes(shape)) * shape->rows;
    if (takes_table(shape))
        return bytes + pair_table_memory(shape->rows, shape->columns);
    if (linkage == LINKAGE_SINGLE)
        return bytes + spanning_tree_memory(shape->rows);
    if (linkage != LINKAGE_WARD)
        return bytes + pairwise_memory(shape->rows);
    if (shape->sparse)
        return bytes + ward_sparse_memory(shape->rows, shape->columns);
    return bytes + ward_dense_memory(shape->rows, shape->columns);
}

Status tree_over_clusters(const Run *run, Arena *arena, const Matrix *centers, const uint32_t *sizes,
                          Tree *tree) {
    *tree = (Tree){0};
    if (centers->rows == 0)
        return STATUS_OK;
    return linkage_tree(run, arena, &(Leaves){centers, sizes, LINKAGE_WARD}, &(PointIndex){0}, tree);
}
