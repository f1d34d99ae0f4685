/* Agglomerative clustering: merge the two nearest clusters until one is left, and cut the tree at k.
 *
 * Heights are SciPy's. With the cosine metric, Ward's linkage, which SciPy defines for Euclidean distances
 * only, works on rows of unit length. With `micro_clusters` the leaves are k-means clusters, weighted by
 * their sizes. */
#include "../hierarchy/hierarchy.h"
#include "kindred/base/numbers.h"
#include "kindred/cluster/kmeans.h"

/* What a refusal suggests. */
enum { ADVISED_MICRO_CLUSTERS = 1000 };

/* Some minutes of one core. */
static const double STEP_LIMIT = 4e12;

static const char *const LINKAGES[] = {"ward", "average", "complete", "single", NULL};

static const Option options[] = {
    {"linkage", OPTION_CHOICE, offsetof(HierarchyParams, linkage), "ward",
     "The distance between two clusters: the rise in the sum of squares (ward), or the mean, greatest or "
     "least distance between their members.",
     .choices = LINKAGES},
    {"metric", OPTION_CHOICE, offsetof(HierarchyParams, metric), "euclidean",
     "The distance between two documents.", .choices = METRIC_CHOICES},
    {"micro_clusters", OPTION_INTEGER, offsetof(HierarchyParams, micro_clusters), "0",
     "Build the tree over this many k-means clusters instead of over documents, which takes any size; 0 is "
     "exact.",
     0, 20000},
    {0},
};

static bool is_exact(const HierarchyParams *params, size_t rows) {
    return params->micro_clusters == 0 || (size_t)params->micro_clusters >= rows;
}

static size_t memory(const void *given, const Shape *shape) {
    const HierarchyParams *params = given;
    KmeansParams quick = kmeans_quick();
    Shape leaves = *shape, means = *shape;
    size_t bytes = metric_memory(params->metric, shape);
    if (!is_exact(params, shape->rows)) {
        leaves.rows = means.k = (size_t)params->micro_clusters;
        leaves.stored = min_size(shape->stored, leaves.rows * shape->columns);
        bytes += 2 * leaves.stored * sizeof(float) + kmeans_memory(&quick, &means);
    }
    return bytes + centroids_memory(shape) + linkage_memory(params->linkage, &leaves);
}

static Status check(const void *given, const Shape *shape, size_t memory_budget) {
    const HierarchyParams *params = given;
    if (!is_exact(params, shape->rows)) {
        if (shape->k <= (size_t)params->micro_clusters)
            return STATUS_OK;
        return FAIL_FIELD(
            STATUS_INVALID, "k_too_large", "params.micro_clusters",
            "A tree over %zu micro-clusters cannot be cut into %zu. Raise params.micro_clusters.",
            (size_t)params->micro_clusters, shape->k);
    }
    size_t needed = memory(params, shape), row_limit = pairwise_row_limit(shape, STEP_LIMIT);
    size_t advised = max_size(ADVISED_MICRO_CLUSTERS, shape->k);
    if (memory_budget && needed > memory_budget && advised < shape->rows)
        return FAIL_FIELD(
            STATUS_TOO_LARGE, "memory_limit", "params.micro_clusters",
            "Exact %s linkage of %zu documents can take %zu MB, and the memory budget is %zu MB. "
            "Set params.micro_clusters to %zu to build the tree over k-means clusters instead.",
            LINKAGES[params->linkage], shape->rows, needed >> 20, memory_budget >> 20, advised);
    if (shape->rows > row_limit)
        return FAIL_FIELD(
            STATUS_TOO_LARGE, "too_many_documents", "params.micro_clusters",
            "Exact %s linkage compares every pair of documents, and takes at most %zu like these, "
            "not %zu. Set params.micro_clusters to %zu to build the tree over k-means clusters "
            "instead.",
            LINKAGES[params->linkage], row_limit, shape->rows, advised);
    return STATUS_OK;
}

static Status build_over_micro_clusters(const Run *run, Arena *arena, const HierarchyParams *params,
                                        const Matrix *space, Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    MicroClusters micro;
    PointIndex index;
    bool cosine = params->metric == METRIC_COSINE;
    Run grouping = run_stage(run, NULL, 0, 0.8), merging = run_stage(run, NULL, 0, 0);
    TRY(micro_clusters_find(&grouping, &scratch, space, (size_t)params->micro_clusters, cosine, &micro));
    /* Ward's heights are in terms of the true means; the other linkages compare their directions. */
    if (cosine && params->linkage != LINKAGE_WARD)
        TRY(matrix_normalize_rows(run, &micro.means));
    TRY(linkage_tree(&merging, arena, &(Leaves){&micro.means, micro.sizes, params->linkage, cosine}, &index,
                     tree));
    TRY(COPY(arena, tree->row_leaves, micro.row_clusters, space->rows));
    return STATUS_OK;
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    const HierarchyParams *params = input->params;
    Matrix space;
    PointIndex index = {0};
    TRY(metric_space(run, arena, params->metric, input->features, &space));
    Leaves rows = {&space, NULL, params->linkage, params->metric == METRIC_COSINE};
    if (input->tree)
        result->tree = *input->tree;
    else if (is_exact(params, space.rows))
        TRY(linkage_tree(run, arena, &rows, &index, &result->tree));
    else
        TRY(build_over_micro_clusters(run, arena, params, &space, &result->tree));
    if (!is_exact(params, space.rows))
        run_warn(run,
                 "The tree is approximate: its leaves are %zu k-means micro-clusters of the %zu documents "
                 "(params.micro_clusters).",
                 result->tree.leaves, space.rows);
    return hierarchy_finish(run, arena, input, &space, index.count ? &index : NULL, result);
}

const Algorithm algorithm_agglomerative = {
    .name = "agglomerative",
    .summary = "Merges the nearest clusters into a tree, which can be cut at any k without refitting.",
    .sources = EVERY_SOURCE,
    .hierarchical = true,
    .k_mode = K_GIVEN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_SILHOUETTE,
    .params = options,
    .params_size = sizeof(HierarchyParams),
    .check = check,
    .memory = memory,
    .fit = fit,
    .predict = hierarchy_predict,
};
