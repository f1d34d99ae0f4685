#include "quantized.h"

#include "kindred/base/kernel.h"

#include <dnnl.h>
#include <math.h>

/* Keeps a row of equal values from being divided by zero. */
static const float LEAST_RANGE = 1e-12F;

/* oneDNN asks OpenMP how many threads it may start, and finds this. omp_set_num_threads() would have to be
 * called on every thread, and ends the process when it cannot allocate. */
int omp_get_max_threads(void);
int omp_get_max_threads(void) {
    return 1;
}

/* Without VNNI, oneDNN adds each two neighbouring products in 16 bits, which saturate. They cannot if two
 * neighbouring weights never add up to more than 128, since 255 * 128 < 32,768. Rounding adds at most 1. */
KERNEL void weights_set_row(Weights *weights, size_t row, const float *values) {
    size_t columns = weights->columns;
    float greatest = fmaxf(fabsf(values[0]), LEAST_RANGE);
#pragma omp simd reduction(max : greatest)
    for (size_t i = 1; i < columns; i++) {
        float alone = fabsf(values[i]), paired = fabsf(values[i] + values[i - 1]);
        float size = alone > paired ? alone : paired;
        greatest = size > greatest ? size : greatest;
    }
    int8_t *restrict target = weights->values + row * columns;
    float inverse = INT8_MAX / greatest;
    int32_t sum = 0;
    for (size_t i = 0; i < columns; i++) {
        int32_t level = (int32_t)(values[i] * inverse + copysignf(0.5F, values[i]));
        target[i] = (int8_t)level;
        sum += level;
    }
    weights->scales[row] = greatest / INT8_MAX;
    weights->sums[row] = weights->scales[row] * (float)sum;
}

KERNEL void weights_get_row(const Weights *weights, size_t row, float *restrict values) {
    const int8_t *source = weights->values + row * weights->columns;
    for (size_t i = 0; i < weights->columns; i++)
        values[i] = weights->scales[row] * (float)source[i];
}

KERNEL void activations_set_row(Activations *activations, size_t row, const float *values, size_t columns) {
    float least = values[0], greatest = values[0];
#pragma omp simd reduction(min : least) reduction(max : greatest)
    for (size_t i = 0; i < columns; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    float range = greatest - least + LEAST_RANGE, inverse = UINT8_MAX / range;
    uint8_t *restrict target = activations->values + row * columns;
    for (size_t i = 0; i < columns; i++)
        target[i] = (uint8_t)(int32_t)((values[i] - least) * inverse + 0.5F);
    activations->ranges[row] = (ActivationRange){least, range / UINT8_MAX};
}

Status quantized_multiply(const Activations *inputs, size_t rows, const Weights *weights, int32_t *products) {
    dnnl_dim_t outputs = (dnnl_dim_t)weights->rows, columns = (dnnl_dim_t)weights->columns;
    dnnl_status_t status =
        dnnl_gemm_u8s8s32('N', 'T', 'F', (dnnl_dim_t)rows, outputs, columns, 1, inputs->values, columns, 0,
                          weights->values, columns, 0, 0, products, outputs, &(int32_t){0});
    if (status == dnnl_out_of_memory)
        return FAIL_NO_MEMORY();
    if (status != dnnl_success)
        return FAIL(STATUS_INTERNAL, "internal", "oneDNN failed with status %d.", (int)status);
    return STATUS_OK;
}

KERNEL void quantized_restore_row(const Activations *inputs, size_t row, const Weights *weights,
                                  const int32_t *products, const float *bias, float *restrict outputs) {
    ActivationRange range = inputs->ranges[row];
    products += row * weights->rows;
    for (size_t i = 0; i < weights->rows; i++)
        outputs[i] = (float)products[i] * (range.step * weights->scales[i]) +
                     (range.least * weights->sums[i] + bias[i]);
}
