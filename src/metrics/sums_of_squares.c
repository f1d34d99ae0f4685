#include "kindred/metrics/sums_of_squares.h"

#include "kindred/base/numbers.h"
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
    double *sums;   /* [workers][columns] */
    float *vectors; /* the same */
    size_t *ends;   /* sparse: where each mean's entries end, before the gaps between them are closed */
} Measure;

/* A sparse mean gets room for all of its rows' entries, or for every column if that is less. */
static Status create_means(Arena *arena, const Measure *measure, Matrix *means) {
    const Matrix *matrix = measure->matrix;
    const Grouping *groups = &measure->groups;
    if (!matrix_is_sparse(matrix))
        return matrix_create(arena, groups->count, matrix->columns, means);
    *means = (Matrix){groups->count, matrix->columns};
    TRY(ALLOC(arena, means->starts, means->rows + 1));
    for (size_t cluster = 0; cluster < means->rows; cluster++) {
        size_t entries = 0;
        for (size_t i = groups->starts[cluster]; i < groups->starts[cluster + 1]; i++)
            entries += sparse_entries(matrix, groups->members[i]).count;
        measure->ends[cluster] = means->starts[cluster];
        means->starts[cluster + 1] = means->starts[cluster] + min_size(entries, matrix->columns);
    }
    TRY(ALLOC(arena, means->indices, matrix_stored(means)));
    return ALLOC(arena, means->values, matrix_stored(means));
}

static void keep_mean(const Measure *measure, size_t cluster, const float *mean) {
    const Matrix *means = &measure->scatter->means;
    if (!matrix_is_sparse(means)) {
        memcpy(matrix_row(means, cluster), mean, means->columns * sizeof *mean);
        return;
    }
    size_t end = means->starts[cluster];
    for (uint32_t column = 0; column < means->columns; column++)
        if (mean[column] != 0) {
            means->indices[end] = column;
            means->values[end++] = mean[column];
        }
    measure->ends[cluster] = end;
}

static void close_gaps(Matrix *means, const size_t *ends) {
    size_t end = 0;
    for (size_t cluster = 0; cluster < means->rows; cluster++) {
        size_t start = means->starts[cluster], count = ends[cluster] - start;
        memmove(means->indices + end, means->indices + start, count * sizeof *means->indices);
        memmove(means->values + end, means->values + start, count * sizeof *means->values);
        means->starts[cluster] = end;
        end += count;
    }
    means->starts[means->rows] = end;
}

static Status measure_cluster(void *context, Chunk chunk) {
    const Measure *measure = context;
    const Matrix *matrix = measure->matrix;
    size_t cluster = chunk.index, size = group_size(&measure->groups, cluster);
    if (size == 0)
        return STATUS_OK;
    const uint32_t *members = measure->groups.members + measure->groups.starts[cluster];
    double *sums = measure->sums + chunk.worker * matrix->columns;
    float *mean = measure->vectors + chunk.worker * matrix->columns;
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
    keep_mean(measure, cluster, mean);
    measure->scatter->sizes[cluster] = (uint32_t)size;
    measure->scatter->cluster_ss[cluster] = within > ROUNDING * squares ? within : 0;
    return STATUS_OK;
}

/* `overall` is zeroed room for the mean of all rows. */
static double between_ss(const Scatter *scatter, double *overall) {
    const Matrix *means = &scatter->means;
    for (size_t cluster = 0; cluster < means->rows; cluster++)
        row_accumulate(means, cluster, scatter->sizes[cluster], overall);
    double between = 0, norm = 0;
    for (size_t column = 0; column < means->columns; column++) {
        overall[column] /= (double)scatter->rows;
        norm += overall[column] * overall[column];
    }
    for (size_t cluster = 0; cluster < means->rows; cluster++) {
        Entries mean = matrix_entries(means, cluster);
        double distance = 0, elsewhere = mean.indices ? norm : 0; /* the columns that a sparse mean lacks */
        for (size_t i = 0; i < mean.count; i++) {
            double center = overall[entry_column(mean, i)];
            distance += (mean.values[i] - center) * (mean.values[i] - center);
            elsewhere -= center * center;
        }
        between += scatter->sizes[cluster] * (distance + (elsewhere > ROUNDING * norm ? elsewhere : 0));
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
    TRY(ALLOC(&scratch, measure.sums, run_threads(run) * matrix->columns));
    TRY(group_by_label(&scratch, labels, matrix->rows, k, &measure.groups));
    TRY(ALLOC(&scratch, measure.vectors, run_threads(run) * matrix->columns));
    TRY(ALLOC(&scratch, measure.ends, k));
    TRY(create_means(arena, &measure, &scatter->means));
    TRY(parallel_for(run, k, 1, measure_cluster, &measure));
    if (matrix_is_sparse(matrix))
        close_gaps(&scatter->means, measure.ends);
    for (size_t cluster = 0; cluster < k; cluster++) {
        scatter->rows += scatter->sizes[cluster];
        scatter->within_ss += scatter->cluster_ss[cluster];
    }
    double between = between_ss(scatter, measure.sums), total = between + scatter->within_ss;
    scatter->between_ss_ratio = total > 0 ? between / total : NAN;
    return STATUS_OK;
}
