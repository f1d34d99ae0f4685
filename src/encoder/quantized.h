/* Matrices in 8-bit integers, with a scale for each row, and their products. The only caller of oneDNN.
 *
 * Integer sums are exact, so a row's products do not depend on the rows beside it or on how oneDNN blocks. */
#pragma once

#include "kindred/base/status.h"

#include <stddef.h>

/* A weight is scales[row] * values[row][column]. */
typedef struct {
    size_t rows, columns;
    int8_t *values;
    float *scales;
    float *sums; /* of each row's weights */
} Weights;

typedef struct {
    float least, step;
} ActivationRange;

/* An activation is least + step * values[row][column], by its row's range. */
typedef struct {
    uint8_t *values;
    ActivationRange *ranges;
} Activations;

void weights_set_row(Weights *weights, size_t row, const float *values);
void weights_get_row(const Weights *weights, size_t row, float *values);
void activations_set_row(Activations *activations, size_t row, const float *values, size_t columns);

/* Sets products[rows][weights->rows], on the calling thread. */
Status quantized_multiply(const Activations *inputs, size_t rows, const Weights *weights, int32_t *products);

/* Sets outputs[weights->rows] to what one row of those products stands for, plus `bias`. */
void quantized_restore_row(const Activations *inputs, size_t row, const Weights *weights,
                           const int32_t *products, const float *bias, float *outputs);
