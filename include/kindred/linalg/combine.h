/* A row of any matrix times a dense table: the weighted sum of the table's rows that its entries name.
 * Unlike a BLAS product, a row's result does not depend on the other rows, to the bit. */
#pragma once

#include "kindred/linalg/matrix.h"

/* One row of a dense or sparse matrix, without its shift. */
typedef struct {
    size_t count;
    const float *values;
    const uint32_t *indices; /* NULL when dense */
} Entries;

static inline Entries sparse_entries(const Matrix *matrix, size_t row) {
    size_t start = matrix->starts[row];
    return (Entries){matrix->starts[row + 1] - start, matrix->values + start, matrix->indices + start};
}

static inline Entries matrix_entries(const Matrix *matrix, size_t row) {
    return matrix->starts ? sparse_entries(matrix, row)
                          : (Entries){matrix->columns, matrix_row(matrix, row), NULL};
}

static inline size_t entry_column(Entries entries, size_t entry) {
    return entries.indices ? entries.indices[entry] : entry;
}

/* Fills sum[table->columns]. Quickest when that is a multiple of LANE_COUNT. */
void combine_row(Entries entries, const Matrix *table, float *sum);

/* The same for a sparse table. */
void combine_sparse_rows(Entries entries, const Matrix *table, float *sum);

/* Fills the dense `product` [matrix->rows][table->columns], ignoring any shift. */
Status combine_rows(const Run *run, const Matrix *matrix, const Matrix *table, Matrix *product);
