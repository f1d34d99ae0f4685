/* A row of any matrix times a dense table: the weighted sum of the table's rows that its entries name.
 * Unlike a BLAS product, a row's result does not depend on the other rows, to the bit. */
#pragma once

#include "kindred/base/kernel.h"
#include "kindred/linalg/matrix.h"

/* Asks for the start of a sparse row that is soon to be read. The CPU follows a long one by itself. */
KERNEL_INLINE void prefetch_entries(Entries entries) {
    enum { MOST_ENTRIES = 8 * LANE_COUNT };
    for (size_t i = 0; i < entries.count && i < MOST_ENTRIES; i += LANE_COUNT) {
        __builtin_prefetch(entries.indices + i);
        __builtin_prefetch(entries.values + i);
    }
}

/* Fills sum[table->columns]. Quickest when that is a multiple of LANE_COUNT. */
void row_times_table(Entries entries, const Matrix *table, float *sum);

/* The same for a sparse table. */
void row_times_sparse_table(Entries entries, const Matrix *table, float *sum);

/* Adds `scale` times a row down one column of a dense table. */
static inline void table_add_row(const Matrix *table, size_t column, float scale, Entries entries) {
    float *sums = table->values + column;
    for (size_t i = 0; i < entries.count; i++)
        sums[entry_column(entries, i) * table->columns] += scale * entries.values[i];
}

/* Fills the dense `product` [matrix->rows][table->columns], ignoring any shift. */
Status rows_times_table(const Run *run, const Matrix *matrix, const Matrix *table, Matrix *product);
