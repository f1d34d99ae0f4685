#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "mixture.h"

#include <math.h>

/* Multiply-adds on vectors that one chunk should take. */
enum { CHUNK_WORK = 100000 };

/* Stands in for a squared distance that overflows, so that a row far from everything still has weights. */
static const float FARTHEST = 1e30F;

Status memberships_create(Arena *arena, size_t rows, size_t k, Memberships *memberships) {
    *memberships = (Memberships){.weights = {rows, k}};
    TRY(ALLOC(arena, memberships->weights.values, round_up_to_lanes(rows) * k));
    return ALLOC(arena, memberships->peaks, round_up_to_lanes(rows));
}

/* e^x for x <= 0, within 3e-7 of itself near 0, in a form that vectorizes. Below e^-60 it is 0. */
KERNEL_INLINE float decay(float x) {
    float power = (x > -60 ? x : -60) * (float)M_LOG2E;
    int32_t whole = (int32_t)(power - 0.5F);
    float t = (power - (float)whole) * (float)M_LN2;
    float series =
        1 + t * (1 + t * (0.5F + t * (1.F / 6 + t * (1.F / 24 + t * (1.F / 120 + t * (1.F / 720))))));
    union {
        int32_t bits;
        float value;
    } scale = {(whole + 127) << 23};
    return x > -60 ? series * scale.value : 0;
}

KERNEL_INLINE Lanes squared_full(const Lanes *offsets, const float *whitener, size_t width) {
    Lanes total = {0};
    for (size_t row = 0; row < width; row += WHITENER_TILE) {
        Lanes sums[WHITENER_TILE] = {0};
        for (size_t column = 0; column < row + WHITENER_TILE; column++)
#pragma GCC unroll 4
            for (size_t i = 0; i < WHITENER_TILE; i++)
                sums[i] += whitener[(row + i) * width + column] * offsets[column];
        total += (sums[0] * sums[0] + sums[1] * sums[1]) + (sums[2] * sums[2] + sums[3] * sums[3]);
    }
    return total;
}

/* Squared Mahalanobis distances from a panel's rows to one component. */
KERNEL_INLINE Lanes squared_distances(const Mixture *mixture, size_t component, const Lanes *panel,
                                      Lanes *offsets) {
    size_t columns = mixture->columns;
    const float *mean = mixture->means + component * columns;
    const float *whitener = mixture->whiteners + component * whitener_size(mixture->covariance, columns);
    if (mixture->covariance == COVARIANCE_FULL) {
        for (size_t column = 0; column < columns; column++)
            offsets[column] = panel[column] - mean[column];
        return squared_full(offsets, whitener, whitener_width(columns));
    }
    /* Two sums, so that one addition need not wait for the last. */
    Lanes even = {0}, odd = {0};
    for (size_t column = 0; column < columns; column++) {
        Lanes whitened = (panel[column] - mean[column]) * whitener[column], sum = odd + whitened * whitened;
        odd = even;
        even = sum;
    }
    return even + odd;
}

/* Turns squared distances [k][LANE_COUNT] into weights. A row's likelihood is e^peak times its total. */
KERNEL_INLINE void weigh(const Mixture *mixture, float *weights, float *peaks, float *totals) {
    size_t k = mixture->k;
    for (size_t i = 0; i < LANE_COUNT; i++)
        peaks[i] = -INFINITY;
    for (size_t component = 0; component < k; component++) {
        float *values = weights + component * LANE_COUNT, log_peak = mixture->log_peaks[component];
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++) {
            values[i] = log_peak - 0.5F * (values[i] < FARTHEST ? values[i] : FARTHEST);
            peaks[i] = values[i] > peaks[i] ? values[i] : peaks[i];
        }
    }
    for (float *values = weights; values < weights + k * LANE_COUNT; values += LANE_COUNT) {
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++) {
            values[i] = decay(values[i] - peaks[i]);
            totals[i] += values[i];
        }
    }
    Lanes inverses = 1 / *(const Lanes *)totals;
    for (size_t component = 0; component < k; component++)
        ((Lanes *)weights)[component] *= inverses;
}

typedef struct {
    const Mixture *mixture;
    const Panels *rows;
    Memberships *memberships;
    float *offsets;          /* [threads][whitener_width][LANE_COUNT] */
    double *log_likelihoods; /* by chunk */
} Expectation;

KERNEL static Status expect_panels(void *context, Chunk chunk) {
    const Expectation *step = context;
    const Mixture mixture = *step->mixture;
    Lanes *offsets = (Lanes *)step->offsets + chunk.worker * whitener_width(mixture.columns);
    double log_likelihood = 0;
    for (size_t first = chunk.begin * LANE_COUNT; first < chunk.end * LANE_COUNT; first += LANE_COUNT) {
        const Lanes *panel = (const Lanes *)panels_row(step->rows, first);
        float *weights = panels_row(&step->memberships->weights, first);
        for (size_t component = 0; component < mixture.k; component++)
            ((Lanes *)weights)[component] = squared_distances(&mixture, component, panel, offsets);
        float peaks[LANE_COUNT], totals[LANE_COUNT] = {0};
        weigh(&mixture, weights, peaks, totals);
        memcpy(step->memberships->peaks + first, peaks, sizeof peaks);
        double product = 1;
        for (size_t i = 0; i < min_size(LANE_COUNT, step->rows->rows - first); i++) {
            log_likelihood += peaks[i];
            product *= totals[i];
        }
        log_likelihood += log(product);
    }
    step->log_likelihoods[chunk.index] = log_likelihood;
    return STATUS_OK;
}

Status mixture_expect(const Run *run, const Mixture *mixture, const Panels *rows, Memberships *memberships) {
    SCOPED(arena_free) Arena scratch = {0};
    Expectation step = {mixture, rows, memberships};
    size_t panel_work = mixture->k * (whitener_size(mixture->covariance, mixture->columns) + LANE_COUNT);
    size_t panels = panel_count(rows->rows), chunk_size = chunk_count(CHUNK_WORK, panel_work);
    TRY(ALLOC(&scratch, step.offsets, run_threads(run) * whitener_width(mixture->columns) * LANE_COUNT));
    TRY(ALLOC(&scratch, step.log_likelihoods, chunk_count(panels, chunk_size)));
    TRY(parallel_for(run, panels, chunk_size, expect_panels, &step));
    memberships->log_likelihood = 0;
    for (size_t chunk = 0; chunk < chunk_count(panels, chunk_size); chunk++)
        memberships->log_likelihood += step.log_likelihoods[chunk];
    return STATUS_OK;
}
