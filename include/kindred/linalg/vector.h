/* Kernels on single vectors and single rows. Their bits depend on their arguments alone. */
#pragma once

#include "kindred/linalg/matrix.h"

float vector_dot(const float *a, const float *b, size_t count);
double vector_dot_double(const double *a, const double *b, size_t count);
int32_t vector_dot_bytes(const int8_t *a, const int8_t *b, size_t count);
float vector_squared_distance(const float *a, const float *b, size_t count);

/* target += scale * source */
void vector_add_scaled(float *target, float scale, const float *source, size_t count);

/* To unit length, in place; zeros stay zero. */
void vector_normalize(float *values, size_t count);

/* The least of values[count], which must not be empty or hold a NaN. */
float vector_least(const float *values, size_t count);

/* The first place where the least is. */
size_t vector_least_index(const float *values, size_t count);

/* The first place where the greatest is; 0 if there are no values. */
size_t vector_greatest_index(const float *values, size_t count);

/* These take dense or sparse rows as they are stored, without the shift. Vectors are [matrix->columns]. */
float row_dot(const Matrix *matrix, size_t row, const float *vector);
float row_squared_norm(const Matrix *matrix, size_t row);
double row_squared_norm_double(const Matrix *matrix, size_t row);
double row_dot_double(const Matrix *matrix, size_t row, const double *vector);
void row_add_scaled(const Matrix *matrix, size_t row, float scale, float *target);
void row_accumulate(const Matrix *matrix, size_t row, double scale, double *sums);

/* Fills products[count] for rows[count], and their squared norms[count] unless that is NULL. */
void rows_dots_double(const Matrix *matrix, const uint32_t *rows, size_t count, const double *vector,
                      double *products, double *norms);

/* Adds each of rows[count] to `sums`, and returns the sum of their squared norms. */
double rows_accumulate(const Matrix *matrix, const uint32_t *rows, size_t count, double *sums);

/* |x - y|^2 from x.y and |x|^2 + |y|^2. What rounding alone could have left is zero, so copies coincide. */
static inline float squared_distance_from(float product, float squared_norms) {
    float distance = squared_norms - 2 * product;
    return distance < 2e-6F * squared_norms ? 0 : distance;
}

/* (x - a)^2 - (x - b)^2, without the squares of x, which far from both would swallow the difference. */
static inline double difference_of_squares(double x, double a, double b) {
    return (a - b) * ((a - x) + (b - x));
}

/* Beyond this many times a fit's mean squared distance, a row's nearest centre is found in that way. */
enum { FAR_IN_SPREADS = 100 };

/* `squared_norm` is the vector's; only sparse rows need it. */
float row_squared_distance(const Matrix *matrix, size_t row, const float *vector, float squared_norm);

/* `matrix` itself if its rows are of unit length or zero, otherwise a scaled copy. Drops the shift. */
Status matrix_unit_rows(const Run *run, Arena *arena, const Matrix *matrix, Matrix *unit);
