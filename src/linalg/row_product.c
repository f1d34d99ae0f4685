#include "kindred/linalg/row_product.h"

#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"
#include "row_product_kernel.h"

enum { ROWS_A_CHUNK = 256 };

KERNEL void row_times_table(Entries entries, const Matrix *table, float *sum) {
    size_t width = table->columns, done = width / LANE_COUNT * LANE_COUNT;
    product_lanes(entries, table->values, width, sum);
    if (done == width)
        return;
    for (size_t column = done; column < width; column++)
        sum[column] = 0;
    for (size_t entry = 0; entry < entries.count; entry++) {
        const float *row = matrix_row(table, entry_column(entries, entry));
        for (size_t column = done; column < width; column++)
            sum[column] += entries.values[entry] * row[column];
    }
}

void row_times_sparse_table(Entries entries, const Matrix *table, float *sum) {
    memset(sum, 0, table->columns * sizeof *sum);
    for (size_t entry = 0; entry < entries.count; entry++)
        row_add_scaled(table, entry_column(entries, entry), entries.values[entry], sum);
}

typedef struct {
    const Matrix *matrix, *table;
    Matrix *product;
} RowProducts;

static Status multiply_chunk(void *context, Chunk chunk) {
    const RowProducts *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        row_times_table(matrix_entries(job->matrix, row), job->table, matrix_row(job->product, row));
    return STATUS_OK;
}

Status rows_times_table(const Run *run, const Matrix *matrix, const Matrix *table, Matrix *product) {
    return parallel_for(run, matrix->rows, ROWS_A_CHUNK, multiply_chunk,
                        &(RowProducts){matrix, table, product});
}
