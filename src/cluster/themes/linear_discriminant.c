/* Linear discriminant analysis on the vectors' principal axes, with equal priors and a shrunken covariance.
 * It follows a partition made on the graph more closely than the nearest mean does. */
#include "classifier.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/cholesky.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/sums_of_squares.h"

#include <string.h>

/* Added to each variance: a share of their mean, and a little for clusters with no spread at all. */
static const float SHRINKAGE = 0.3F, LEAST_VARIANCE = 1e-4F;

/* The offset of a cluster with no member, which no evidence can make up for. */
static const float NEVER = -1e30F;

static Operand operand(const Matrix *matrix, bool transposed) {
    return (Operand){matrix->values, matrix->columns, transposed};
}

/* Makes the lower triangle that maps the spread within clusters to a sphere. */
static Status find_whitening(Arena *arena, const Matrix *points, const Matrix *means, const int32_t *labels,
                             Matrix *whitening) {
    size_t size = points->columns;
    Matrix residuals;
    double *covariance, mean_variance = 0;
    TRY(matrix_copy(arena, points, &residuals));
    TRY(matrix_create(arena, size, size, whitening));
    TRY(ALLOC(arena, covariance, size * size));
    for (size_t row = 0; row < points->rows; row++)
        if (labels[row] >= 0)
            row_add_scaled(means, labels[row], -1, matrix_row(&residuals, row));
    dense_multiply(size, size, points->rows, 1 / (float)points->rows, operand(&residuals, true),
                   operand(&residuals, false), 0, whitening->values, size);
    for (size_t i = 0; i < size; i++)
        mean_variance += matrix_row(whitening, i)[i] / (double)size;
    for (size_t i = 0; i < size * size; i++)
        covariance[i] =
            whitening->values[i] + (i / size == i % size ? SHRINKAGE * mean_variance + LEAST_VARIANCE : 0);
    if (!cholesky_invert(covariance, size))
        return FAIL(STATUS_INTERNAL, "internal", "The vectors' covariance could not be inverted.");
    for (size_t i = 0; i < size * size; i++)
        whitening->values[i] = i % size <= i / size ? (float)covariance[i] : 0;
    return STATUS_OK;
}

Status discriminant_learn(const Run *run, Arena *arena, const Embedding *embedding, const int32_t *labels,
                          size_t k, Discriminant *discriminant) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t dimensions = embedding->axes.rows, axes = embedding->axes.columns, width = round_up_to_lanes(k);
    Scatter scatter;
    Matrix whitening, whitened, solved;
    int32_t *taught;
    TRY(ALLOC(&scratch, taught, embedding->reduced.rows));
    for (size_t row = 0; row < embedding->reduced.rows; row++)
        taught[row] = has_vector(&embedding->reduced, row) ? labels[row] : CLUSTER_NONE;
    TRY(scatter_measure(run, &scratch, &embedding->reduced, taught, k, &scatter));
    TRY(find_whitening(&scratch, &embedding->reduced, &scatter.means, taught, &whitening));
    TRY(matrix_create(&scratch, k, axes, &whitened));
    TRY(matrix_create(&scratch, k, axes, &solved));
    dense_multiply(k, axes, axes, 1, operand(&scatter.means, false), operand(&whitening, true), 0,
                   whitened.values, axes);
    TRY(matrix_multiply(run, &whitened, &whitening, &solved));

    TRY(COPY(arena, discriminant->mean, embedding->vector_mean, dimensions));
    TRY(matrix_create(arena, dimensions, width, &discriminant->weights));
    TRY(matrix_create(arena, k, dimensions, &discriminant->centers));
    TRY(ALLOC(arena, discriminant->offsets, width));
    dense_multiply(dimensions, k, axes, 1, operand(&embedding->axes, false), operand(&solved, true), 0,
                   discriminant->weights.values, width);
    dense_multiply(k, dimensions, axes, 1, operand(&scatter.means, false), operand(&embedding->axes, true), 0,
                   discriminant->centers.values, dimensions);
    for (size_t cluster = 0; cluster < k; cluster++)
        discriminant->offsets[cluster] =
            scatter.sizes[cluster] ? -row_squared_norm(&whitened, cluster) / 2 : NEVER;
    return matrix_normalize_rows(run, &discriminant->centers);
}

void discriminant_match(const Discriminant *discriminant, const float *vector, float *direction,
                        float *evidence) {
    size_t dimensions = discriminant->weights.rows;
    memcpy(direction, vector, dimensions * sizeof *direction);
    vector_normalize(direction, dimensions);
    vector_add_scaled(direction, -1, discriminant->mean, dimensions);
    vector_normalize(direction, dimensions);
    row_times_table((Entries){dimensions, direction, NULL}, &discriminant->weights, evidence);
    vector_add_scaled(evidence, 1, discriminant->offsets, discriminant->weights.columns);
}

Status discriminant_save(const Discriminant *discriminant, Bundle *bundle) {
    const Matrix *weights = &discriminant->weights, *centers = &discriminant->centers;
    TRY(BUNDLE_PUT(bundle, "vector_mean", discriminant->mean, weights->rows));
    TRY(BUNDLE_PUT(bundle, "vector_weights", weights->values, matrix_stored(weights)));
    TRY(BUNDLE_PUT(bundle, "vector_offsets", discriminant->offsets, weights->columns));
    return BUNDLE_PUT(bundle, "vector_centers", centers->values, matrix_stored(centers));
}

Status discriminant_load(const Bundle *bundle, size_t dimensions, size_t k, Discriminant *discriminant) {
    Matrix *weights = &discriminant->weights, *centers = &discriminant->centers;
    *weights = (Matrix){.rows = dimensions, .columns = round_up_to_lanes(k)};
    *centers = (Matrix){.rows = k, .columns = dimensions};
    TRY(BUNDLE_GET(bundle, "vector_mean", discriminant->mean, dimensions));
    TRY(BUNDLE_GET(bundle, "vector_weights", weights->values, matrix_stored(weights)));
    TRY(BUNDLE_GET(bundle, "vector_offsets", discriminant->offsets, weights->columns));
    return BUNDLE_GET(bundle, "vector_centers", centers->values, matrix_stored(centers));
}
