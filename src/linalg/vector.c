#include "kindred/linalg/vector.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

#include <math.h>

/* A long sum keeps this many partial ones, so that no addition waits for the one before it. */
enum { PARTIALS = 4 * LANE_COUNT };

KERNEL_INLINE float term(float a, float b, bool difference) {
    return difference ? (a - b) * (a - b) : a * b;
}

KERNEL_INLINE void add_terms(float *sums, size_t width, const float *a, const float *b, bool difference) {
#pragma omp simd
    for (size_t i = 0; i < width; i++)
        sums[i] += term(a[i], b[i], difference);
}

/* Folded by halves: the compiler's own reduction adds lanes one by one, which outlasts a short sum. */
KERNEL_INLINE float sum_of_terms(const float *a, const float *b, size_t count, bool difference) {
    size_t done = 0;
    float eights[8] = {0}, fours[4] = {0};
    if (count >= PARTIALS) {
        float partials[PARTIALS] = {0};
        for (; done + PARTIALS <= count; done += PARTIALS)
            add_terms(partials, PARTIALS, a + done, b + done, difference);
        for (size_t first = 0; first < PARTIALS; first += 16)
#pragma omp simd
            for (size_t i = 0; i < 8; i++)
                eights[i] += partials[first + i] + partials[first + 8 + i];
    }
    for (; done + 8 <= count; done += 8)
        add_terms(eights, 8, a + done, b + done, difference);
#pragma omp simd
    for (size_t i = 0; i < 4; i++)
        fours[i] = eights[i] + eights[i + 4];
    if (done + 4 <= count) {
        add_terms(fours, 4, a + done, b + done, difference);
        done += 4;
    }
    float sum = (fours[0] + fours[2]) + (fours[1] + fours[3]);
    for (size_t i = 0; i < count % 4; i++)
        sum += term(a[done + i], b[done + i], difference);
    return sum;
}

KERNEL float vector_dot(const float *a, const float *b, size_t count) {
    return sum_of_terms(a, b, count, false);
}

KERNEL float vector_squared_distance(const float *a, const float *b, size_t count) {
    return sum_of_terms(a, b, count, true);
}

KERNEL void vector_add_scaled(float *target, float scale, const float *source, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        target[i] += scale * source[i];
}

void vector_normalize(float *values, size_t count) {
    double norm = sqrt(row_squared_norm_double(&(Matrix){1, count, values}, 0));
    double scale = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(values[i] * scale);
}

KERNEL_INLINE void keep_extremes(float *kept, const float *values, size_t width, bool greatest) {
#pragma omp simd
    for (size_t i = 0; i < width; i++)
        kept[i] = (greatest ? values[i] > kept[i] : values[i] < kept[i]) ? values[i] : kept[i];
}

/* The last stretch overlaps the one before it, and so needs no loop of its own. */
KERNEL_INLINE float extreme_of(const float *values, size_t count, bool greatest) {
    float kept[8];
    for (size_t i = 0; i < 8; i++)
        kept[i] = greatest ? -INFINITY : INFINITY;
    if (count < 8) {
        for (size_t i = 0; i < count; i++)
            keep_extremes(kept, values + i, 1, greatest);
        return kept[0];
    }
    for (size_t first = 0; first < count; first += 8)
        keep_extremes(kept, values + min_size(first, count - 8), 8, greatest);
    keep_extremes(kept, kept + 4, 4, greatest);
    keep_extremes(kept, kept + 2, 2, greatest);
    keep_extremes(kept, kept + 1, 1, greatest);
    return kept[0];
}

KERNEL float vector_least(const float *values, size_t count) {
    return extreme_of(values, count, false);
}

/* The last place if there is none. Written as a plain minimum, which is all that GCC will vectorise. */
KERNEL_INLINE size_t first_place_of(float value, const float *values, size_t count) {
    uint32_t first = (uint32_t)count - 1;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t place = i | -(uint32_t)(values[i] != value);
        first = place < first ? place : first;
    }
    return first;
}

KERNEL size_t vector_least_index(const float *values, size_t count) {
    return first_place_of(extreme_of(values, count, false), values, count);
}

KERNEL size_t vector_greatest_index(const float *values, size_t count) {
    return count ? first_place_of(extreme_of(values, count, true), values, count) : 0;
}

float row_dot(const Matrix *matrix, size_t row, const float *vector) {
    if (!matrix_is_sparse(matrix))
        return vector_dot(matrix_row(matrix, row), vector, matrix->columns);
    float sum = 0;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        sum += matrix->values[entry] * vector[matrix->indices[entry]];
    return sum;
}

float row_squared_norm(const Matrix *matrix, size_t row) {
    size_t start = matrix_row_start(matrix, row);
    const float *values = matrix->values + start;
    return vector_dot(values, values, matrix_row_start(matrix, row + 1) - start);
}

void row_add_scaled(const Matrix *matrix, size_t row, float scale, float *target) {
    if (!matrix_is_sparse(matrix)) {
        vector_add_scaled(target, scale, matrix_row(matrix, row), matrix->columns);
        return;
    }
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        target[matrix->indices[entry]] += scale * matrix->values[entry];
}

float row_squared_distance(const Matrix *matrix, size_t row, const float *vector, float squared_norm) {
    if (!matrix_is_sparse(matrix))
        return vector_squared_distance(matrix_row(matrix, row), vector, matrix->columns);
    return squared_distance_from(row_dot(matrix, row, vector), row_squared_norm(matrix, row) + squared_norm);
}

KERNEL int32_t vector_dot_bytes(const int8_t *a, const int8_t *b, size_t count) {
    int32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}
