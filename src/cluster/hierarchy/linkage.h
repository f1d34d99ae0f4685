/* Agglomeration: what the linkages share. */
#pragma once

#include "kindred/cluster/tree.h"
#include "kindred/linalg/spanning_tree.h"

static inline double *merge_at(const Tree *tree, size_t merge) {
    return tree->merges + merge * MERGE_WIDTH;
}

static inline double leaves_under(const Tree *tree, size_t node) {
    return node < tree->leaves ? 1 : merge_at(tree, node - tree->leaves)[MERGE_COUNT];
}

typedef enum { LINKAGE_WARD, LINKAGE_AVERAGE, LINKAGE_COMPLETE, LINKAGE_SINGLE } Linkage;

/* The points that a hierarchy is built over. */
typedef struct {
    const Matrix *points;
    const uint32_t *sizes; /* how many rows each stands for; NULL for one */
    Linkage linkage;
    bool cosine;        /* the points have unit length, and all but Ward's heights are cosine distances */
    size_t min_samples; /* single linkage over mutual reachability, as in spanning_tree(); 0 or 1 for plain */
    bool by_table;      /* set by linkage_tree(): all distances come from one distance matrix */
} Leaves;

/* Each leaf is a row of the tree. If single linkage has indexed all the points, `index` is that index;
 * otherwise its count is 0. */
Status linkage_tree(const Run *run, Arena *arena, const Leaves *leaves, PointIndex *index, Tree *tree);
size_t linkage_memory(Linkage linkage, const Shape *shape);

/* Sorts edges[leaves - 1], each of which names one leaf of each of the clusters that it joins, into a tree in
 * which each leaf is a row. */
Status tree_from_edges(Arena *arena, const Edge *edges, size_t leaves, Tree *tree);

/* For edges that were found among rows[] of a larger set. */
static inline void edges_rename(Edge *edges, size_t count, const uint32_t *rows) {
    for (Edge *edge = edges; edge < edges + count; edge++)
        *edge = (Edge){rows[edge->from], rows[edge->to], edge->length};
}

typedef struct {
    uint32_t cluster;
    double cost; /* on any scale that rises with the height */
} Partner;

/* Replaces `best` with the first cheapest of costs[count], if that costs strictly less. */
void partner_improve(const float *costs, size_t count, Partner *best);

/* Clusters are known by one of their leaves. */
typedef struct {
    void *clusters;
    size_t count;
    double *sizes; /* [count], 0 once merged away; the chain updates them after each merge */

    /* Replaces `best` only with a partner that costs strictly less. */
    Status (*improve)(void *clusters, uint32_t cluster, Partner *best);

    /* `dropped` joins `kept` at `cost`. */
    Status (*merge)(void *clusters, uint32_t kept, uint32_t dropped, double cost, double *height);

    /* Each new chain starts from the next cluster in turn, not from the last one made, so all grow alike. */
    bool in_turn;
} Agglomeration;

/* The nearest-neighbour chain: at most 3 count calls of `improve`. Fills edges[count - 1]. */
Status nn_chain(const Run *run, const Agglomeration *agglomeration, Edge *edges);

Status link_single(const Run *run, Arena *arena, const Leaves *leaves, PointIndex *index, Edge *edges);

/* These take the leaves' sizes, use them up, and fill edges[leaves - 1]. */
Status link_ward_dense(const Run *run, const Leaves *leaves, double *sizes, Edge *edges);
Status link_ward_sparse(const Run *run, const Leaves *leaves, double *sizes, Edge *edges);
Status link_lance_williams(const Run *run, const Leaves *leaves, double *sizes, Edge *edges);

/* The most that their tables can take. */
size_t ward_dense_memory(size_t leaves, size_t columns);
size_t ward_sparse_memory(size_t leaves, size_t columns);
size_t lance_williams_memory(size_t leaves);
