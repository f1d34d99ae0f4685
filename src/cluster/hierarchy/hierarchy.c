#include "hierarchy.h"

#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/vector.h"

#include <math.h>

void metric_settle(int *metric, const Shape *shape) {
    if (*metric == OPTION_UNSET)
        *metric = source_is_terms(shape->source) ? METRIC_COSINE : METRIC_EUCLIDEAN;
}

Status metric_space(const Run *run, Arena *arena, int metric, const Features *features, Matrix *space) {
    *space = features->matrix;
    return metric == METRIC_COSINE ? matrix_unit_rows(run, arena, &features->matrix, space) : STATUS_OK;
}

size_t metric_memory(int metric, const Shape *shape) {
    return metric == METRIC_EUCLIDEAN ? 0 : shape->stored * sizeof(float);
}

/* A step is one column of one pair of dense rows. Sparse rows are not vectorized, and boxes spare rows of
 * very few columns nearly all of their pairs. */
size_t pairwise_row_limit(const Shape *shape, double steps) {
    enum { FEW_COLUMNS = 4, SPARSE_PAIR_STEPS = 400 };
    if (!shape->sparse && shape->columns <= FEW_COLUMNS)
        return SIZE_MAX;
    return (size_t)sqrt(steps / (double)(shape->sparse ? SPARSE_PAIR_STEPS : shape->columns));
}

static Status learn_exemplars(const Run *run, Arena *arena, const Matrix *space, const PointIndex *index,
                              Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    Fit central = {.k = fit->k, .assignments = fit->assignments, .state = {&scratch}};
    const float *spread;
    float *radii;
    TRY(centroids_from_labels(run, &scratch, space, false, &central));
    TRY(BUNDLE_GET(&central.state, "nearest.spread", spread, 1));
    TRY(COPY(arena, fit->assignments.scores, central.assignments.scores, space->rows));
    TRY(ALLOC(&scratch, radii, fit->k));
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        radii[cluster] = sqrtf(*spread);
    return exemplars_learn(run, arena, space, index, radii, fit);
}

static Status learn(const Run *run, Arena *arena, const HierarchyParams *params, const Matrix *space,
                    const PointIndex *index, Fit *fit) {
    if (params->metric == METRIC_COSINE)
        fit->space = *space;
    if (params->linkage == LINKAGE_SINGLE)
        return learn_exemplars(run, arena, space, index, fit);
    return centroids_from_labels(run, arena, space, params->metric == METRIC_COSINE, fit);
}

Status hierarchy_finish(const Run *run, Arena *arena, const FitInput *input, const Matrix *space,
                        const PointIndex *index, Fit *fit) {
    TRY(ALLOC(arena, fit->assignments.labels, space->rows));
    TRY(tree_cut(&fit->tree, space->rows, input->k, fit->assignments.labels, &fit->k));
    return learn(run, arena, input->params, space, index, fit);
}

Status tree_fit_cut(const Run *run, Arena *arena, const Algorithm *algorithm, const void *params,
                    const Features *features, const int32_t *labels, size_t k, Fit *fit) {
    if (!algorithm->hierarchical)
        return FAIL(STATUS_INVALID, "no_hierarchy",
                    "A %s model has no hierarchy of documents. Fit agglomerative or divisive.",
                    algorithm->name);
    const HierarchyParams *hierarchy = params;
    Matrix space;
    TRY(metric_space(run, arena, hierarchy->metric, features, &space));
    fit->k = k;
    TRY(COPY(arena, fit->assignments.labels, labels, features->rows));
    return learn(run, arena, hierarchy, &space, NULL, fit);
}

Status hierarchy_predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                         const Features *features, Assignments *assignments) {
    const HierarchyParams *hierarchy = params;
    if (hierarchy->linkage != LINKAGE_SINGLE)
        return centroids_predict(run, arena, params, state, features, assignments);
    SCOPED(arena_free) Arena scratch = {0};
    Matrix space;
    TRY(metric_space(run, &scratch, hierarchy->metric, features, &space));
    return exemplars_assign(run, arena, state, &space, false, assignments);
}
