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

/* Replaces each value with e^x, for x = value - peak <= 0, within 3e-7 of itself near 0. Below e^-60 it is 0.
 * GCC vectorizes these three loops only while they are apart. */
KERNEL_INLINE void decay(float *values, const float *peaks) {
    union {
        int32_t bits[LANE_COUNT];
        float values[LANE_COUNT];
    } scales;
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++)
        values[i] = values[i] - peaks[i] > -60 ? values[i] - peaks[i] : -60;
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++) {
        float x = values[i], power = x * (float)M_LOG2E;
        int32_t whole = (int32_t)(power - 0.5F);
        float t = (power - (float)whole) * (float)M_LN2;
        values[i] =
            1 + t * (1 + t * (0.5F + t * (1.F / 6 + t * (1.F / 24 + t * (1.F / 120 + t * (1.F / 720))))));
        scales.bits[i] = ((whole + 127) << 23) & -(int32_t)(x > -60);
    }
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++)
        values[i] *= scales.values[i];
}

/* The lanes are the outer loop, so that the sums stay in registers of any width. */
KERNEL_INLINE void squared_full(const float *offsets, const float *whitener, size_t width, float *squared) {
    float totals[LANE_COUNT] = {0};
    for (size_t row = 0; row < width; row += WHITENER_TILE, whitener += WHITENER_TILE * width) {
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++) {
            float a = 0, b = 0, c = 0, d = 0;
            size_t column = 0;
            do {
                float offset = offsets[column * LANE_COUNT + i];
                a += whitener[column] * offset;
                b += whitener[width + column] * offset;
                c += whitener[2 * width + column] * offset;
                d += whitener[3 * width + column] * offset;
            } while (++column < row + WHITENER_TILE);
            totals[i] += (a * a + b * b) + (c * c + d * d);
        }
    }
    memcpy(squared, totals, sizeof totals);
}

KERNEL_INLINE void add_column(const float *panel, const float *mean, const float *whitener, size_t column,
                              float *sums) {
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++) {
        float whitened = (panel[column * LANE_COUNT + i] - mean[column]) * whitener[column];
        sums[i] += whitened * whitened;
    }
}

/* Two sums, so that one addition need not wait for the last. */
KERNEL_INLINE void squared_by_column(const float *panel, const float *mean, const float *whitener,
                                     size_t columns, float *squared) {
    float even[LANE_COUNT] = {0}, odd[LANE_COUNT] = {0};
    for (size_t column = 0; column + 1 < columns; column += 2) {
        add_column(panel, mean, whitener, column, even);
        add_column(panel, mean, whitener, column + 1, odd);
    }
    if (columns % 2)
        add_column(panel, mean, whitener, columns - 1, even);
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++)
        squared[i] = even[i] + odd[i];
}

/* Squared Mahalanobis distances from a panel's rows to one component. */
KERNEL_INLINE void squared_distances(const Mixture *mixture, size_t component, const float *panel,
                                     float *offsets, float *squared) {
    size_t columns = mixture->columns;
    const float *mean = mixture->means + component * columns;
    const float *whitener = mixture->whiteners + component * whitener_size(mixture->covariance, columns);
    if (mixture->covariance != COVARIANCE_FULL) {
        squared_by_column(panel, mean, whitener, columns, squared);
        return;
    }
    for (size_t column = 0; column < columns; column++) {
        float center = mean[column];
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++)
            offsets[column * LANE_COUNT + i] = panel[column * LANE_COUNT + i] - center;
    }
    squared_full(offsets, whitener, whitener_width(columns), squared);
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
        decay(values, peaks);
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++)
            totals[i] += values[i];
    }
    float inverses[LANE_COUNT];
#pragma omp simd
    for (size_t i = 0; i < LANE_COUNT; i++)
        inverses[i] = 1 / totals[i];
    for (float *values = weights; values < weights + k * LANE_COUNT; values += LANE_COUNT) {
#pragma omp simd
        for (size_t i = 0; i < LANE_COUNT; i++)
            values[i] *= inverses[i];
    }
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
    float *offsets = step->offsets + chunk.worker * whitener_width(mixture.columns) * LANE_COUNT;
    double log_likelihood = 0;
    for (size_t first = chunk.begin * LANE_COUNT; first < chunk.end * LANE_COUNT; first += LANE_COUNT) {
        const float *panel = panels_row(step->rows, first);
        float *weights = panels_row(&step->memberships->weights, first);
        for (size_t component = 0; component < mixture.k; component++)
            squared_distances(&mixture, component, panel, offsets, weights + component * LANE_COUNT);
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
