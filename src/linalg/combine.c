#include "kindred/linalg/combine.h"

#include "combine_lanes.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

enum { ROWS_A_CHUNK = 256 };

KERNEL void combine_row(Entries entries, const Matrix *table, float *sum) {
    size_t width = table->columns, done = width / LANE_COUNT * LANE_COUNT;
    combine_lanes(entries, table->values, width, sum);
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

void combine_sparse_rows(Entries entries, const Matrix *table, float *sum) {
    memset(sum, 0, table->columns * sizeof *sum);
    for (size_t entry = 0; entry < entries.count; entry++)
        row_add_scaled(table, entry_column(entries, entry), entries.values[entry], sum);
}

typedef struct {
    const Matrix *matrix, *table;
    Matrix *product;
} Combining;

static Status combine_chunk(void *context, Chunk chunk) {
    const Combining *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        combine_row(matrix_entries(job->matrix, row), job->table, matrix_row(job->product, row));
    return STATUS_OK;
}

Status combine_rows(const Run *run, const Matrix *matrix, const Matrix *table, Matrix *product) {
    return parallel_for(run, matrix->rows, ROWS_A_CHUNK, combine_chunk, &(Combining){matrix, table, product});
}
