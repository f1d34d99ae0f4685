#include "kindred/linalg/vector.h"

#include "kindred/base/kernel.h"

#include <math.h>

enum { PREFETCH_AHEAD = 8 };

/* A long sum keeps this many partial ones, so that no addition waits for the one before it. */
enum { PARTIALS = 4 * LANE_COUNT };

KERNEL_INLINE float term(float a, float b, bool difference) {
    return difference ? (a - b) * (a - b) : a * b;
}

KERNEL_INLINE float sum_of_terms(const float *a, const float *b, size_t count, bool difference) {
    float sum = 0;
    size_t done = 0;
    if (count >= PARTIALS) {
        float partials[PARTIALS] = {0};
        for (; done + PARTIALS <= count; done += PARTIALS) {
#pragma omp simd
            for (size_t i = 0; i < PARTIALS; i++)
                partials[i] += term(a[done + i], b[done + i], difference);
        }
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < PARTIALS; i++)
            sum += partials[i];
    }
#pragma omp simd reduction(+ : sum)
    for (size_t i = done; i < count; i++)
        sum += term(a[i], b[i], difference);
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

KERNEL float vector_least(const float *values, size_t count) {
    float least = INFINITY;
#pragma omp simd reduction(min : least)
    for (size_t i = 0; i < count; i++)
        least = values[i] < least ? values[i] : least;
    return least;
}

KERNEL size_t vector_least_index(const float *values, size_t count) {
    float least = vector_least(values, count);
    int32_t first = (int32_t)count - 1;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        int32_t place = values[i] == least ? i : INT32_MAX;
        first = place < first ? place : first;
    }
    return (size_t)first;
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

KERNEL_INLINE double precise_squared_norm(const Matrix *matrix, size_t row) {
    size_t start = matrix_row_start(matrix, row), end = matrix_row_start(matrix, row + 1);
    const float *values = matrix->values;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = start; i < end; i++)
        sum += (double)values[i] * values[i];
    return sum;
}

KERNEL double row_precise_squared_norm(const Matrix *matrix, size_t row) {
    return precise_squared_norm(matrix, row);
}

KERNEL double row_precise_dot(const Matrix *matrix, size_t row, const double *vector) {
    double sum = 0;
    if (matrix_is_sparse(matrix)) {
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
            sum += matrix->values[entry] * vector[matrix->indices[entry]];
        return sum;
    }
    const float *values = matrix_row(matrix, row);
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < matrix->columns; i++)
        sum += values[i] * vector[i];
    return sum;
}

void row_add_scaled(const Matrix *matrix, size_t row, float scale, float *target) {
    if (!matrix_is_sparse(matrix)) {
        vector_add_scaled(target, scale, matrix_row(matrix, row), matrix->columns);
        return;
    }
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        target[matrix->indices[entry]] += scale * matrix->values[entry];
}

KERNEL_INLINE void accumulate(const Matrix *matrix, size_t row, double scale, double *sums) {
    if (matrix_is_sparse(matrix)) {
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
            sums[matrix->indices[entry]] += scale * matrix->values[entry];
        return;
    }
    const float *values = matrix_row(matrix, row);
    size_t columns = matrix->columns;
#pragma omp simd
    for (size_t i = 0; i < columns; i++)
        sums[i] += scale * values[i];
}

KERNEL void row_accumulate(const Matrix *matrix, size_t row, double scale, double *sums) {
    accumulate(matrix, row, scale, sums);
}

KERNEL double rows_accumulate(const Matrix *matrix, const uint32_t *rows, size_t count, double *sums) {
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            __builtin_prefetch(matrix->values + matrix_row_start(matrix, rows[i + PREFETCH_AHEAD]));
        accumulate(matrix, rows[i], 1, sums);
        squares += precise_squared_norm(matrix, rows[i]);
    }
    return squares;
}

float row_squared_distance(const Matrix *matrix, size_t row, const float *vector, float squared_norm) {
    if (!matrix_is_sparse(matrix))
        return vector_squared_distance(matrix_row(matrix, row), vector, matrix->columns);
    return squared_distance_from(row_dot(matrix, row, vector), row_squared_norm(matrix, row) + squared_norm);
}
