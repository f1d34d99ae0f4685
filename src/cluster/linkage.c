/* The nearest-neighbour chain (Benzecri 1982; Muellner 2011): follow nearest neighbours until two clusters
 * choose each other, and merge those. These linkages never bring a merged cluster nearer to a third than its
 * parts were, so the rest of the chain stays good and the result is that of merging the closest pair each
 * time.
 */
#include "linkage.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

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

Status agglomerate(const Run *run, const Agglomeration *agglomeration, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    Partner *chain; /* each with its cost to the one before */
    bool *chained;
    TRY(ALLOC(&scratch, chain, agglomeration->count));
    TRY(ALLOC(&scratch, chained, agglomeration->count));
    double *sizes = agglomeration->sizes;
    size_t length = 0;
    uint32_t kept = 0;
    for (size_t merges = 0; merges + 1 < agglomeration->count;) {
        TRY(run_check(run));
        if (length == 0)
            chain[length++] = (Partner){kept, INFINITY};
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

static Status link_single(const Run *run, const Leaves *leaves, const PointIndex *index, Edge *edges) {
    TRY(spanning_tree(run, leaves->points, index, 1, edges));
    for (size_t i = 0; leaves->cosine && i + 1 < index->count; i++)
        edges[i].length *= edges[i].length / 2;
    return STATUS_OK;
}

Status linkage_tree(const Run *run, Arena *arena, const Leaves *leaves, const PointIndex *index, Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    Edge *edges;
    double *sizes;
    TRY(ALLOC(&scratch, edges, count));
    TRY(ALLOC(&scratch, sizes, count));
    for (size_t leaf = 0; leaf < count; leaf++)
        sizes[leaf] = leaves->sizes ? leaves->sizes[leaf] : 1;
    if (leaves->linkage == LINKAGE_SINGLE)
        TRY(link_single(run, leaves, index, edges));
    else if (leaves->linkage != LINKAGE_WARD)
        TRY(link_pairwise(run, leaves, sizes, edges));
    else if (matrix_is_sparse(leaves->points))
        TRY(link_ward_sparse(run, leaves, sizes, edges));
    else
        TRY(link_ward_dense(run, leaves, sizes, edges));
    return tree_from_edges(arena, edges, count, tree);
}

size_t linkage_memory(Linkage linkage, const Shape *shape) {
    size_t bytes = point_index_memory(shape->rows, shape->columns, shape->stored, shape->sparse);
    bytes += 160 * shape->rows;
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
    return linkage_tree(run, arena, &(Leaves){centers, sizes, LINKAGE_WARD}, NULL, tree);
}
