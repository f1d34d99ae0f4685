/* Scores, and the assignment of new rows, for algorithms whose clusters are the rows nearest to a mean. */
#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/sums_of_squares.h"

#include <math.h>

/* Stored in place of the spread where rows are compared by angle. */
static const float ANGULAR = -1;

/* Turns squared distances into scores, in place. */
static void score_distances(float *values, size_t count, float spread) {
    for (size_t i = 0; i < count; i++) {
        float score = spread == ANGULAR ? 1 - values[i] / 2 : spread / (spread + values[i]);
        values[i] = values[i] <= 0 ? 1 : score > 0 ? score : 0;
    }
}

static Status keep(const Centers *centers, float spread, size_t rows, Fit *fit) {
    score_distances(fit->assignments.scores, rows, spread);
    TRY(centers_save(centers, "nearest", &fit->state));
    return bundle_put_copy(&fit->state, "nearest.spread", ARRAY_F32, &spread, 1);
}

Status centroids_from_kmeans(Arena *arena, const Kmeans *kmeans, size_t rows, bool angular, Fit *fit) {
    fit->k = kmeans->centers.count;
    fit->assignments.labels = kmeans->labels;
    TRY(COPY(arena, fit->assignments.scores, kmeans->distances, rows));
    return keep(&kmeans->centers, angular ? ANGULAR : (float)(kmeans->objective / (double)rows), rows, fit);
}

typedef struct {
    const Matrix *matrix, *means;
    const float *norms;
    float *distances;
    Grouping groups;
    float *vectors; /* [workers][columns], zero between uses */
} Members;

/* The last group is of the rows without a cluster. */
static Status measure_members(void *context, Chunk chunk) {
    const Members *members = context;
    const Grouping *groups = &members->groups;
    size_t cluster = chunk.index;
    float *mean = members->vectors + chunk.worker * members->means->columns;
    bool assigned = cluster < groups->count;
    if (assigned)
        row_add_scaled(members->means, cluster, 1, mean);
    for (size_t i = groups->starts[cluster]; i < groups->starts[cluster + 1]; i++)
        members->distances[groups->members[i]] =
            assigned
                ? row_squared_distance(members->matrix, groups->members[i], mean, members->norms[cluster])
                : INFINITY;
    memset(mean, 0, members->means->columns * sizeof *mean);
    return STATUS_OK;
}

Status centroids_from_labels(const Run *run, Arena *arena, const Matrix *matrix, bool angular, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix rows = *matrix;
    Scatter scatter;
    Centers centers;
    if (angular)
        TRY(matrix_unit_rows(run, &scratch, matrix, &rows));
    TRY(scatter_measure(run, &scratch, &rows, fit->assignments.labels, fit->k, &scatter));
    if (angular)
        TRY(matrix_normalize_rows(run, &scatter.means));
    TRY(centers_from(arena, &rows, &scatter.means, &centers));
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        if (scatter.sizes[cluster] == 0)
            centers.norms[cluster] = INFINITY;
    TRY(ALLOC(arena, fit->assignments.scores, rows.rows));
    Members members = {&rows, &scatter.means, centers.norms, fit->assignments.scores};
    TRY(group_by_label(&scratch, fit->assignments.labels, rows.rows, fit->k, &members.groups));
    TRY(ALLOC(&scratch, members.vectors, run_threads(run) * rows.columns));
    TRY(parallel_for(run, fit->k + 1, 1, measure_members, &members));
    float spread = scatter.rows ? (float)(scatter.within_ss / (double)scatter.rows) : 0;
    return keep(&centers, angular ? ANGULAR : spread, rows.rows, fit);
}

size_t centroids_memory(const Shape *shape) {
    size_t table = round_up_to_lanes(shape->k) * shape->columns;
    size_t means = 2 * min_size(table, shape->stored);
    return (means + min_size(table, CENTERS_THIN_ONE_IN * shape->stored) + 3 * shape->rows) * sizeof(float);
}

Status centroids_predict(const Run *run, Arena *arena, UNUSED const void *params, const Bundle *state,
                         const Features *features, Assignments *assignments) {
    const Matrix *matrix = &features->matrix;
    SCOPED(arena_free) Arena scratch = {0};
    Matrix rows = *matrix;
    Centers centers;
    const float *spread;
    TRY(centers_load(&scratch, state, "nearest", matrix, &centers));
    TRY(BUNDLE_GET(state, "nearest.spread", spread, 1));
    if (*spread == ANGULAR)
        TRY(matrix_unit_rows(run, &scratch, matrix, &rows));
    *assignments = (Assignments){0};
    TRY(ALLOC(arena, assignments->labels, rows.rows));
    TRY(ALLOC(arena, assignments->scores, rows.rows));
    TRY(centers_nearest(run, &centers, &rows, assignments->labels, assignments->scores));
    for (size_t row = 0; row < rows.rows && *spread != ANGULAR; row++)
        if (assignments->scores[row] > FAR_IN_SPREADS * *spread) {
            TRY(run_check(run));
            assignments->labels[row] = centers_nearest_double(&centers, &rows, row);
        }
    score_distances(assignments->scores, rows.rows, *spread);
    return STATUS_OK;
}
