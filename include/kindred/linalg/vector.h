/* Kernels on single vectors and single rows. Their bits depend on their arguments alone. */
#pragma once

#include "kindred/linalg/matrix.h"

float vector_dot(const float *a, const float *b, size_t count);
float vector_squared_distance(const float *a, const float *b, size_t count);

/* target += scale * source */
void vector_add_scaled(float *target, float scale, const float *source, size_t count);

/* The least of values[count], which must not be empty or hold a NaN. */
float vector_least(const float *values, size_t count);

/* The first place where the least is. */
size_t vector_least_index(const float *values, size_t count);

/* These take dense or sparse rows as they are stored, without the shift. Vectors are [matrix->columns]. */
float row_dot(const Matrix *matrix, size_t row, const float *vector);
float row_squared_norm(const Matrix *matrix, size_t row);
void row_add_scaled(const Matrix *matrix, size_t row, float scale, float *target);
void row_accumulate(const Matrix *matrix, size_t row, double scale, double *sums);

/* `squared_norm` is the vector's; only sparse rows need it. */
float row_squared_distance(const Matrix *matrix, size_t row, const float *vector, float squared_norm);

/* `matrix` itself if its rows are of unit length or zero already, otherwise a scaled copy. Drops the shift. */
Status matrix_unit_rows(const Run *run, Arena *arena, const Matrix *matrix, Matrix *unit);
