/* Matrix products. OpenBLAS is held to the calling thread, so parallelism comes from the compute pool.
 * A product's last bits depend on its shape: cut work into blocks by the size of the data alone. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Row-major floats, `stride` apart from one stored row to the next. */
typedef struct {
    const float *values;
    size_t stride;
    bool transposed;
} Operand;

/* c[rows][columns] = alpha * a[rows][inner] * b[inner][columns] + beta * c, after any transposing. */
void dense_multiply(size_t rows, size_t columns, size_t inner, float alpha, Operand a, Operand b, float beta,
                    float *c, size_t c_stride);

/* product = a * b, in parallel. `a` is dense or sparse and its shift counts; the others are dense, and
 * `product` exists already. */
Status matrix_multiply(const Run *run, const Matrix *a, const Matrix *b, Matrix *product);
