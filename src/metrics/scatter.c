#include "kindred/metrics/scatter.h"

#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* A sum of squares below this share of the rows' squared norms is what rounding left of zero. */
static const double ROUNDING = 1e-14;

/* Above this share, the squared norms less the mean's leave digits enough, and a second pass is spared. */
static const double WELL_CONDITIONED = 1e-6;

typedef struct {
    const Matrix *matrix;
    Grouping groups;
    Scatter *scatter;
    double *sums; /* [workers][columns] */
} Measure;

static Status measure_cluster(void *context, Chunk chunk) {
    const Measure *measure = context;
    const Matrix *matrix = measure->matrix;
    size_t cluster = chunk.index, size = group_size(&measure->groups, cluster);
    if (size == 0)
        return STATUS_OK;
    const uint32_t *members = measure->groups.members + measure->groups.starts[cluster];
    double *sums = measure->sums + chunk.worker * matrix->columns;
    float *mean = matrix_row(&measure->scatter->means, cluster);
    double squares = rows_accumulate(matrix, members, size, sums), within = squares;
    for (size_t column = 0; column < matrix->columns; column++) {
        double average = sums[column] / (double)size;
        mean[column] = (float)average;
        within -= sums[column] * average;
        sums[column] = 0;
    }
    if (within < WELL_CONDITIONED * squares) {
        float norm = vector_dot(mean, mean, matrix->columns);
        within = 0;
        for (size_t i = 0; i < size; i++)
            within += row_squared_distance(matrix, members[i], mean, norm);
    }
    measure->scatter->sizes[cluster] = (uint32_t)size;
    measure->scatter->cluster_ss[cluster] = within > ROUNDING * squares ? within : 0;
    return STATUS_OK;
}

/* `overall` is zeroed room for the mean of all rows. */
static double between_ss(const Scatter *scatter, double *overall) {
    const Matrix *means = &scatter->means;
    for (size_t cluster = 0; cluster < means->rows; cluster++)
        row_accumulate(means, cluster, scatter->sizes[cluster], overall);
    for (size_t column = 0; column < means->columns; column++)
        overall[column] /= (double)scatter->rows;
    double between = 0;
    for (size_t cluster = 0; cluster < means->rows; cluster++) {
        const float *mean = matrix_row(means, cluster);
        double distance = 0;
#pragma omp simd reduction(+ : distance)
        for (size_t column = 0; column < means->columns; column++)
            distance += (mean[column] - overall[column]) * (mean[column] - overall[column]);
        between += scatter->sizes[cluster] * distance;
    }
    return between;
}

Status scatter_measure(const Run *run, Arena *arena, const Matrix *matrix, const int32_t *labels, size_t k,
                       Scatter *scatter) {
    SCOPED(arena_free) Arena scratch = {0};
    Measure measure = {.matrix = matrix, .scatter = scatter};
    *scatter = (Scatter){0};
    TRY(ALLOC(arena, scatter->sizes, k));
    TRY(ALLOC(arena, scatter->cluster_ss, k));
    TRY(matrix_create(arena, k, matrix->columns, &scatter->means));
    TRY(ALLOC(&scratch, measure.sums, run_threads(run) * matrix->columns));
    TRY(group_by_label(&scratch, labels, matrix->rows, k, &measure.groups));
    TRY(parallel_for(run, k, 1, measure_cluster, &measure));
    for (size_t cluster = 0; cluster < k; cluster++) {
        scatter->rows += scatter->sizes[cluster];
        scatter->within_ss += scatter->cluster_ss[cluster];
    }
    double between = between_ss(scatter, measure.sums), total = between + scatter->within_ss;
    scatter->between_ss_ratio = total > 0 ? between / total : NAN;
    return STATUS_OK;
}

double criterion_bic(double deviance, double parameters, size_t rows) {
    return deviance + parameters * log((double)rows);
}

double criterion_aicc(double deviance, double parameters, size_t rows) {
    return deviance + 2 * parameters * (double)rows / fmax((double)rows - parameters - 1, 1);
}
