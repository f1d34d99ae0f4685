/* Each component sums its own rows, in double precision, and passes over those that barely belong to it. */
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/cholesky.h"
#include "mixture.h"

#include <math.h>

/* Offsets go into a full covariance this many rows at a time. */
enum { BLOCK_ROWS = 128 };

/* A row with less weight in a component is passed over. */
static const float LEAST_WEIGHT = 1e-5F;

/* Of a variance: more than rounding can take from it, so columns that repeat each other can still be
 * factored. */
static const double RIDGE = 1e-10;

typedef struct {
    const Run *run;
    const Matrix *rows;
    const Panels *weights;
    const double *floors;
    Mixture *mixture;
} Maximization;

/* Weighted sums of the rows' offsets from the old mean. */
typedef struct {
    double weight;
    double *sums;
    double *squares; /* full: [columns][columns]; otherwise [columns] */
    double *block;   /* full: [BLOCK_ROWS + LANE_COUNT][columns], offsets that are not yet in `squares` */
    size_t held;
} Moments;

KERNEL_INLINE void add_row(Moments *moments, const float *row, const float *mean, size_t columns,
                           double weight) {
    double *sums = moments->sums;
    moments->weight += weight;
    if (moments->block) {
        double *scaled = moments->block + moments->held++ * columns, root = sqrt(weight);
#pragma omp simd simdlen(4)
        for (size_t column = 0; column < columns; column++) {
            scaled[column] = root * (row[column] - mean[column]);
            sums[column] += root * scaled[column];
        }
        return;
    }
    double *squares = moments->squares;
#pragma omp simd
    for (size_t column = 0; column < columns; column++) {
        double offset = row[column] - mean[column];
        sums[column] += weight * offset;
        squares[column] += weight * offset * offset;
    }
}

KERNEL static Status gather(const Maximization *step, size_t component, Moments *moments) {
    size_t rows = step->rows->rows, columns = step->rows->columns;
    const float *mean = step->mixture->means + component * columns;
    for (size_t first = 0; first < rows; first += LANE_COUNT) {
        const float *weights = panels_row(step->weights, first) + component * LANE_COUNT;
        unsigned present = (1U << min_size(LANE_COUNT, rows - first)) - 1;
        for (unsigned members = present & ~lanes_below(weights, LEAST_WEIGHT); members;) {
            size_t lane = take_lane(&members);
            add_row(moments, matrix_row(step->rows, first + lane), mean, columns, weights[lane]);
        }
        if (moments->held >= BLOCK_ROWS || (moments->held && first + LANE_COUNT >= rows)) {
            scatter_add(moments->block, moments->held, columns, moments->squares);
            moments->held = 0;
            TRY(run_check(step->run));
        }
    }
    return STATUS_OK;
}

/* These two take `sums` already divided by the weight. They return the log of the whitener's determinant. */
static double whiten_columns(const Maximization *step, const Moments *moments, float *whitener) {
    size_t columns = step->rows->columns;
    double *variances = moments->squares, mean_variance = 0, log_determinant = 0;
    for (size_t column = 0; column < columns; column++) {
        double variance = variances[column] / moments->weight - moments->sums[column] * moments->sums[column];
        variances[column] = fmax(variance, 0) + step->floors[column];
        mean_variance += variances[column] / (double)columns;
    }
    bool spherical = step->mixture->covariance == COVARIANCE_SPHERICAL;
    for (size_t column = 0; column < columns; column++) {
        whitener[column] = (float)(1 / sqrt(spherical ? mean_variance : variances[column]));
        log_determinant += log((double)whitener[column]);
    }
    return log_determinant;
}

static double whiten_fully(const Maximization *step, const Moments *moments, float *whitener) {
    size_t columns = step->rows->columns;
    double log_determinant = 0;
    for (size_t row = 0; row < columns; row++) {
        double *covariances = moments->squares + row * columns;
        covariances[row] = covariances[row] * (1 + RIDGE) + step->floors[row] * moments->weight;
        for (size_t column = 0; column <= row; column++)
            covariances[column] =
                covariances[column] / moments->weight - moments->sums[row] * moments->sums[column];
    }
    if (!cholesky_invert(moments->squares, columns))
        return NAN;
    for (size_t row = 0; row < columns; row++) {
        for (size_t column = 0; column <= row; column++)
            whitener[row * whitener_width(columns) + column] =
                (float)moments->squares[row * columns + column];
        log_determinant += log((double)whitener[row * whitener_width(columns) + row]);
    }
    return log_determinant;
}

static Status maximize_component(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Maximization *step = context;
    Mixture *mixture = step->mixture;
    size_t component = chunk.index, columns = mixture->columns;
    bool full = mixture->covariance == COVARIANCE_FULL;
    Moments moments = {0};
    TRY(ALLOC(&scratch, moments.sums, columns));
    TRY(ALLOC(&scratch, moments.squares, full ? columns * columns : columns));
    if (full)
        TRY(ALLOC(&scratch, moments.block, (BLOCK_ROWS + LANE_COUNT) * columns));
    TRY(gather(step, component, &moments));
    mixture->log_peaks[component] = -INFINITY;
    if (moments.weight == 0)
        return STATUS_OK;

    for (size_t column = 0; column < columns; column++) {
        moments.sums[column] /= moments.weight;
        mixture->means[component * columns + column] += (float)moments.sums[column];
    }
    float *whitener = mixture->whiteners + component * whitener_size(mixture->covariance, columns);
    double log_determinant = (full ? whiten_fully : whiten_columns)(step, &moments, whitener);
    if (!isfinite(log_determinant))
        return FAIL_FIELD(STATUS_INVALID, "singular_covariance", "params.regularization",
                          "A component's covariance is singular. Raise params.regularization, or set "
                          "features.standardize to true.");
    mixture->log_peaks[component] = (float)(log(moments.weight / (double)step->rows->rows) + log_determinant -
                                            0.5 * (double)columns * log(2 * M_PI));
    return STATUS_OK;
}

Status mixture_maximize(const Run *run, const Matrix *rows, const Panels *weights, const double *floors,
                        Mixture *mixture) {
    Maximization step = {run, rows, weights, floors, mixture};
    return parallel_for(run, mixture->k, 1, maximize_component, &step);
}
