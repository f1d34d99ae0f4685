/* HDBSCAN* (Campello, Moulavi and Sander 2013): single linkage over mutual reachability distances, condensed
 * to the splits that leave `min_cluster_size` rows on both sides, from which the most lasting clusters are
 * chosen.
 *
 * Rows that are the same never part. They would have an infinite density, and so outweigh every other
 * cluster; they are given twice the greatest finite one instead. The root is a cluster only when all rows are
 * the same. */
#include "../hierarchy/hierarchy.h"
#include "kindred/base/numbers.h"

#include <math.h>

typedef enum { SELECTION_EXCESS_OF_MASS, SELECTION_LEAF } Selection;

typedef struct {
    int64_t min_cluster_size, min_samples;
    int metric, selection;
} Params;

/* Bounds the neighbours that are held for each row. */
enum { MOST_SAMPLES = 1000 };

/* Some minutes of a few cores. */
static const double STEP_LIMIT = 4e13;

static const Option options[] = {
    {"min_cluster_size", OPTION_INTEGER, offsetof(Params, min_cluster_size), "5",
     "The fewest documents that make a cluster.", 2, 1e9},
    {"min_samples", OPTION_INTEGER, offsetof(Params, min_samples), NULL,
     "Density is judged by this many nearest documents, counting the document itself; more leaves more as "
     "noise. By default min_cluster_size.",
     1, MOST_SAMPLES},
    {"metric", OPTION_CHOICE, offsetof(Params, metric), NULL,
     "The distance between two documents; by default cosine for text and euclidean otherwise.",
     .choices = METRIC_CHOICES},
    {"selection", OPTION_CHOICE, offsetof(Params, selection), "eom",
     "Which clusters to keep: the most lasting (eom, excess of mass) or the finest (leaf).",
     .choices = CHOICES("eom", "leaf")},
    {0},
};

/* A cluster of the condensed tree. Density is one over distance. Children come after their parent. */
typedef struct {
    uint32_t parent;
    double birth, death; /* the densities at which it appears, and at which the last of its rows leaves it */
    double stability, stability_below;
    bool has_children;
    int32_t label;
    double peak; /* the death of the chosen cluster that it is, or is within */
} Candidate;

typedef struct {
    Candidate *candidates;
    size_t count;
    uint32_t *homes; /* by node of the tree: the last candidate that it was in ... */
    double *left_at; /* ... and the density at which it left, or 0 while it has not */
} Condensed;

static void undo_merge(const Tree *tree, size_t node, double density, double least_size,
                       Condensed *condensed) {
    const double *merge = merge_at(tree, node - tree->leaves);
    size_t children[] = {(size_t)merge[MERGE_LEFT], (size_t)merge[MERGE_RIGHT]};
    uint32_t home = condensed->homes[node];
    Candidate *candidate = &condensed->candidates[home];
    bool splits = fmin(leaves_under(tree, children[0]), leaves_under(tree, children[1])) >= least_size;
    for (size_t side = 0; side < 2; side++) {
        size_t child = children[side];
        condensed->homes[child] = home;
        condensed->left_at[child] = condensed->left_at[node];
        if (condensed->left_at[node] > 0 || (!splits && leaves_under(tree, child) >= least_size))
            continue;
        candidate->stability += (density - candidate->birth) * leaves_under(tree, child);
        candidate->death = density;
        if (splits) {
            candidate->has_children = true;
            condensed->homes[child] = (uint32_t)condensed->count;
            condensed->candidates[condensed->count++] = (Candidate){.parent = home, .birth = density};
        } else {
            condensed->left_at[child] = density;
        }
    }
}

static Status condense(Arena *arena, const Tree *tree, size_t min_cluster_size, Condensed *condensed) {
    TRY(ALLOC(arena, condensed->candidates, 2 * tree->leaves / min_cluster_size + 1));
    TRY(ALLOC(arena, condensed->homes, 2 * tree->leaves));
    TRY(ALLOC(arena, condensed->left_at, 2 * tree->leaves));
    condensed->count = 1;
    double densest_finite = 1;
    for (size_t node = 2 * tree->leaves - 2; node >= tree->leaves; node--) {
        double height = merge_at(tree, node - tree->leaves)[MERGE_HEIGHT];
        if (height > 0)
            densest_finite = 1 / height;
        double density = height > 0 ? densest_finite : 2 * densest_finite;
        undo_merge(tree, node, density, height > 0 ? (double)min_cluster_size : INFINITY, condensed);
    }
    return STATUS_OK;
}

/* Labels the chosen candidates and those within them, fills in their radii and returns their count. */
static size_t choose(Condensed *condensed, Selection selection, bool root_allowed, float *radii) {
    Candidate *candidates = condensed->candidates;
    for (Candidate *candidate = candidates + condensed->count - 1; candidate > candidates; candidate--)
        candidates[candidate->parent].stability_below +=
            fmax(candidate->stability, candidate->stability_below);
    size_t k = 0;
    for (Candidate *candidate = candidates; candidate < candidates + condensed->count; candidate++) {
        const Candidate *parent = &candidates[candidate->parent];
        bool is_root = candidate == candidates;
        bool stands = selection == SELECTION_LEAF ? !candidate->has_children
                                                  : candidate->stability >= candidate->stability_below;
        candidate->label = is_root ? CLUSTER_NONE : parent->label;
        candidate->peak = parent->peak;
        if (candidate->label == CLUSTER_NONE && (is_root ? root_allowed : stands)) {
            radii[k] = is_root ? 0 : (float)(1 / candidate->birth);
            candidate->label = (int32_t)k++;
            candidate->peak = candidate->death;
        }
    }
    return k;
}

static Status label_rows(Arena *arena, const Condensed *condensed, size_t rows, Assignments *assignments) {
    TRY(ALLOC(arena, assignments->labels, rows));
    TRY(ALLOC(arena, assignments->reasons, rows));
    TRY(ALLOC(arena, assignments->scores, rows));
    for (size_t row = 0; row < rows; row++) {
        const Candidate *home = &condensed->candidates[condensed->homes[row]];
        assignments->labels[row] = home->label;
        if (home->label == CLUSTER_NONE)
            assignments->reasons[row] = REASON_NOISE;
        else
            assignments->scores[row] =
                condensed->left_at[row] < home->peak ? (float)(condensed->left_at[row] / home->peak) : 1;
    }
    return STATUS_OK;
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    SCOPED(arena_free) Arena scratch = {0};
    const Params *params = input->params;
    Matrix space;
    PointIndex index;
    Tree tree;
    TRY(metric_space(run, arena, params->metric, input->features, &space));
    if (params->metric == METRIC_COSINE)
        result->space = space;
    Leaves rows = {&space, .linkage = LINKAGE_SINGLE, .min_samples = (size_t)params->min_samples};
    TRY(linkage_tree(run, arena, &rows, &index, &tree));

    Condensed condensed;
    float *radii;
    TRY(condense(&scratch, &tree, (size_t)params->min_cluster_size, &condensed));
    TRY(ALLOC(&scratch, radii, condensed.count));
    result->k = choose(&condensed, params->selection, tree_clusters_at(&tree, 0) == 1, radii);
    TRY(label_rows(arena, &condensed, space.rows, &result->assignments));
    if (result->k == 0)
        run_warn(run,
                 "Every document is noise: no two dense groups of %zu stand apart. Lower "
                 "params.min_cluster_size or params.min_samples.",
                 (size_t)params->min_cluster_size);
    return exemplars_learn(run, arena, &space, index.count ? &index : NULL, radii, result);
}

static Status predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix space;
    TRY(metric_space(run, &scratch, ((const Params *)params)->metric, features, &space));
    return exemplars_assign(run, arena, state, &space, true, assignments);
}

static Status check(UNUSED const void *params, const Shape *shape, UNUSED size_t memory_budget) {
    size_t row_limit = pairwise_row_limit(shape, STEP_LIMIT);
    if (shape->rows <= row_limit)
        return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "too_many_documents",
                "hdbscan may compare every pair of documents, and takes at most %zu like these, not %zu. Use "
                "fewer columns (features.svd), or fit on a filter and predict the rest.",
                row_limit, shape->rows);
}

static void settle(void *given, const Shape *shape) {
    Params *params = given;
    metric_settle(&params->metric, shape);
    if (params->min_samples == OPTION_UNSET)
        params->min_samples = (int64_t)min_size((size_t)params->min_cluster_size, MOST_SAMPLES);
}

static size_t memory(const void *params, const Shape *shape) {
    return metric_memory(((const Params *)params)->metric, shape) + linkage_memory(LINKAGE_SINGLE, shape);
}

const Algorithm algorithm_hdbscan = {
    .name = "hdbscan",
    .summary = "Finds dense clusters of any shape and their number, and leaves outliers unassigned as noise.",
    .sources = EVERY_SOURCE,
    .k_mode = K_NONE,
    .params = options,
    .params_size = sizeof(Params),
    .check = check,
    .settle = settle,
    .memory = memory,
    .fit = fit,
    .predict = predict,
};
