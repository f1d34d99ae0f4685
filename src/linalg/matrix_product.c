#include "kindred/linalg/matrix_product.h"

#include "kindred/base/parallel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"

#include <cblas.h>

enum { ROW_CHUNK = 512 };

/* Exported by the pthread build of OpenBLAS alone, and in none of its headers. */
extern int blas_thread_shutdown_(void) __attribute__((weak));

/* OpenBLAS starts a thread for each core as it loads. They would never be given work, so they are ended. */
__attribute__((constructor)) static void hold_blas_to_one_thread(void) {
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

void dense_multiply(size_t rows, size_t columns, size_t inner, float alpha, Operand a, Operand b, float beta,
                    float *c, size_t c_stride) {
    if (rows == 0 || columns == 0)
        return;
    cblas_sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
                b.transposed ? CblasTrans : CblasNoTrans, (blasint)rows, (blasint)columns, (blasint)inner,
                alpha, a.values, (blasint)(a.stride ? a.stride : 1), b.values,
                (blasint)(b.stride ? b.stride : 1), beta, c, (blasint)c_stride);
}

typedef struct {
    const Matrix *a, *b;
    Matrix *product;
    const float *offset; /* what a zero row of `a` comes to */
} Product;

static Status multiply_dense(void *context, Chunk chunk) {
    const Product *work = context;
    const Matrix *a = work->a, *b = work->b;
    dense_multiply(chunk.end - chunk.begin, b->columns, a->columns, 1,
                   (Operand){matrix_row(a, chunk.begin), a->columns}, (Operand){b->values, b->columns}, 0,
                   matrix_row(work->product, chunk.begin), b->columns);
    return STATUS_OK;
}

static Status multiply_sparse(void *context, Chunk chunk) {
    const Product *work = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        row_times_table(matrix_entries(work->a, row), work->b, matrix_row(work->product, row));
        if (work->a->shift)
            vector_add_scaled(matrix_row(work->product, row), 1, work->offset, work->b->columns);
    }
    return STATUS_OK;
}

Status matrix_multiply(const Run *run, const Matrix *a, const Matrix *b, Matrix *product) {
    SCOPED(arena_free) Arena scratch = {0};
    float *offset;
    TRY(ALLOC(&scratch, offset, b->columns));
    for (size_t column = 0; a->shift && column < a->columns; column++)
        vector_add_scaled(offset, -a->shift[column], matrix_row(b, column), b->columns);
    Product work = {a, b, product, offset};
    return parallel_for(run, a->rows, ROW_CHUNK, matrix_is_sparse(a) ? multiply_sparse : multiply_dense,
                        &work);
}
