/* Bisecting k-means (Steinbach, Karypis and Kumar 2000): split one cluster in two, again and again.
 *
 * The paper splits the largest cluster. Here every leaf has its best split ready, and the one that lowers the
 * sum of squares most is taken. A split's height is Ward's, the root of twice that gain, but never above that
 * of an earlier split. Splitting goes on past k, so that the tree can be cut finer later. */
#include "../hierarchy/hierarchy.h"
#include "../kmeans/bisect.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* The default of `leaves`, and the most passes over the rows of one split. */
enum { USUAL_LEAVES = 256, MOST_PASSES = 20 };

/* Splits of a smaller share of the rows get one start. */
enum { MINOR_SHARE = 24 };

/* A split that removes less than this share of its rows' squared norms was steered by their rounding. */
static const double BLURRED_BELOW = 1e-10;

static const Option options[] = {
    {"metric", OPTION_CHOICE, offsetof(HierarchyParams, metric), NULL,
     "The distance between two documents; by default cosine for text and euclidean otherwise.",
     .choices = METRIC_CHOICES},
    {"leaves", OPTION_INTEGER, offsetof(HierarchyParams, leaves), NULL,
     "How far to split, and so the finest cut; by default 256, or k if that is more.", 1, 100000},
    {"restarts", OPTION_INTEGER, offsetof(HierarchyParams, restarts), "3",
     "Tries at each split of at least a 24th of the documents.", 1, 100},
    {0},
};

/* Its rows are order[begin .. end), already sorted by its best split, which falls at `middle`. */
typedef struct {
    size_t begin, middle, end;
    double gain; /* 0 when it cannot be split */
} Leaf;

typedef struct {
    const Run *run;
    const HierarchyParams *params;
    const Matrix *space;
    uint32_t *order;
    Leaf *planned[2];
} Splitter;

/* For rows far from the origin, on a copy that is measured from the first of them. Their angles are then so
 * small that distances stand for them. */
static Status split_up_close(const Run *run, BisectParams plan, const uint32_t *members, size_t count,
                             Random random, bool *taken, Split *split) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix close;
    uint32_t *all;
    TRY(matrix_select(&scratch, plan.matrix, members, count, &close));
    TRY(all_rows(&scratch, count, &all));
    for (size_t row = 0; row < count; row++)
        vector_add_scaled(matrix_row(&close, row), -1, matrix_row(plan.matrix, members[0]), close.columns);
    plan.matrix = &close;
    plan.angular = false;
    return bisect_rows(run, &plan, all, count, random, taken, split);
}

static Status plan_split(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Splitter *splitter = context;
    Leaf *leaf = splitter->planned[chunk.index];
    size_t count = leaf->end - leaf->begin;
    uint32_t *members;
    bool *taken;
    Split split;
    TRY(ALLOC(&scratch, taken, count));
    TRY(COPY(&scratch, members, splitter->order + leaf->begin, count));
    const HierarchyParams *params = splitter->params;
    BisectParams plan = {splitter->space, params->metric == METRIC_COSINE,
                         count * MINOR_SHARE >= splitter->space->rows ? params->restarts : 1, MOST_PASSES};
    Random random = random_stream(splitter->run->seed, (uint64_t)leaf->begin << 32 | count);
    TRY(bisect_rows(splitter->run, &plan, members, count, random, taken, &split));
    if (!matrix_is_sparse(plan.matrix) &&
        split.spread < BLURRED_BELOW * (double)count * row_squared_norm_double(plan.matrix, members[0]))
        TRY(split_up_close(splitter->run, plan, members, count, random, taken, &split));
    if (!(split.spread > 0))
        return STATUS_OK;
    leaf->middle = leaf->end - split.taken;
    leaf->gain = split.spread;
    size_t places[] = {leaf->begin, leaf->middle};
    for (size_t i = 0; i < count; i++)
        splitter->order[places[taken[i]]++] = members[i];
    return STATUS_OK;
}

/* Each split keeps one half in the leaf and makes a new leaf of the other. Sets the leaves' count. */
static Status split_leaves(Splitter *splitter, size_t most, Leaf *leaves, Edge *edges, size_t *count) {
    leaves[0] = (Leaf){.end = splitter->space->rows};
    splitter->planned[0] = leaves;
    double height = INFINITY;
    for (*count = 1; *count < most; ++*count) {
        TRY(parallel_for(splitter->run, min_size(*count, 2), 1, plan_split, splitter));
        Leaf *best = leaves, *added = leaves + *count;
        for (Leaf *leaf = leaves; leaf < added; leaf++)
            best = leaf->gain > best->gain ? leaf : best;
        if (best->gain == 0)
            break;
        height = fmin(height, sqrt(2 * best->gain));
        edges[most - 1 - *count] = (Edge){(uint32_t)(best - leaves), (uint32_t)*count, height};
        *added = (Leaf){.begin = best->middle, .end = best->end};
        *best = (Leaf){.begin = best->begin, .end = added->begin};
        splitter->planned[0] = best;
        splitter->planned[1] = added;
        run_progress(splitter->run, log((double)*count) / log((double)most));
    }
    return STATUS_OK;
}

static Status build_tree(const Run *run, Arena *arena, const HierarchyParams *params, const Matrix *space,
                         Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    Splitter splitter = {run, params, space};
    size_t most = min_size((size_t)params->leaves, space->rows), count;
    Leaf *leaves;
    Edge *edges; /* filled from the end, so that among equal heights the later split is the earlier merge */
    TRY(ALLOC(&scratch, leaves, most));
    TRY(ALLOC(&scratch, edges, most));
    TRY(all_rows(&scratch, space->rows, &splitter.order));
    TRY(split_leaves(&splitter, most, leaves, edges, &count));
    TRY(tree_from_edges(arena, edges + most - count, count, tree));
    TRY(ALLOC(arena, tree->row_leaves, space->rows));
    for (uint32_t leaf = 0; leaf < count; leaf++)
        for (size_t i = leaves[leaf].begin; i < leaves[leaf].end; i++)
            tree->row_leaves[splitter.order[i]] = leaf;
    return STATUS_OK;
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    const HierarchyParams *params = input->params;
    Matrix space;
    TRY(metric_space(run, arena, params->metric, input->features, &space));
    if (input->tree)
        result->tree = *input->tree;
    else
        TRY(build_tree(run, arena, params, &space, &result->tree));
    return hierarchy_finish(run, arena, input, &space, NULL, result);
}

static Status check(const void *given, const Shape *shape, UNUSED size_t memory_budget) {
    const HierarchyParams *params = given;
    if (params->leaves == OPTION_UNSET || shape->k <= (size_t)params->leaves)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "k_too_large", "params.leaves",
                      "A tree of %zu leaves cannot be cut into %zu clusters. Raise params.leaves.",
                      (size_t)params->leaves, shape->k);
}

static void settle(void *given, const Shape *shape) {
    HierarchyParams *params = given;
    metric_settle(&params->metric, shape);
    if (params->leaves == OPTION_UNSET)
        params->leaves = (int64_t)max_size(USUAL_LEAVES, shape->k);
}

static size_t memory(const void *given, const Shape *shape) {
    const HierarchyParams *params = given;
    size_t copy = shape->rows * shape_row_bytes(shape);
    return metric_memory(params->metric, shape) + copy + 32 * shape->rows +
           bisect_memory(shape->rows, 2 * shape->columns) + centroids_memory(shape);
}

const Algorithm algorithm_divisive = {
    .name = "divisive",
    .summary = "Splits clusters in two by k-means, giving a tree that can be cut at any k, at any size.",
    .sources = EVERY_SOURCE,
    .hierarchical = true,
    .k_mode = K_GIVEN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_SILHOUETTE,
    .params = options,
    .params_size = sizeof(HierarchyParams),
    .check = check,
    .settle = settle,
    .memory = memory,
    .fit = fit,
    .predict = hierarchy_predict,
};
