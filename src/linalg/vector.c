#include "kindred/linalg/vector.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

#include <math.h>

enum { PREFETCH_AHEAD = 8, ROW_TILE = 4 };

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
    double norm = sqrt(row_precise_squared_norm(&(Matrix){1, count, values}, 0));
    double scale = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(values[i] * scale);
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

/* Dense rows. Together they pay once for storing the sums and for adding across lanes. */
KERNEL_INLINE double accumulate_tile(const Matrix *matrix, const uint32_t *rows, double *sums) {
    const float *first = matrix_row(matrix, rows[0]), *second = matrix_row(matrix, rows[1]);
    const float *third = matrix_row(matrix, rows[2]), *fourth = matrix_row(matrix, rows[3]);
    size_t columns = matrix->columns;
    double squares = 0;
#pragma omp simd simdlen(4) reduction(+ : squares)
    for (size_t i = 0; i < columns; i++) {
        double a = first[i], b = second[i], c = third[i], d = fourth[i];
        sums[i] += (a + b) + (c + d);
        squares += (a * a + b * b) + (c * c + d * d);
    }
    return squares;
}

KERNEL double rows_accumulate(const Matrix *matrix, const uint32_t *rows, size_t count, double *sums) {
    double squares = 0;
    size_t i = 0;
    for (; !matrix_is_sparse(matrix) && i + ROW_TILE <= count; i += ROW_TILE) {
        for (size_t ahead = i + PREFETCH_AHEAD; ahead < min_size(i + PREFETCH_AHEAD + ROW_TILE, count);
             ahead++)
            __builtin_prefetch(matrix_row(matrix, rows[ahead]));
        squares += accumulate_tile(matrix, rows + i, sums);
    }
    for (; i < count; i++) {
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
