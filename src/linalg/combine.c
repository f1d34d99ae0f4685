#include "kindred/linalg/combine.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

enum { WIDEST_STRIP = 4, ROWS_A_CHUNK = 256 };

/* `strip` is a constant, so the sums stay in registers. Two sets of them hide an addition's latency. */
KERNEL_INLINE void combine_strip(Entries entries, const float *table, size_t width, size_t strip,
                                 float *sum) {
    Lanes even[WIDEST_STRIP] = {0}, odd[WIDEST_STRIP] = {0};
    size_t entry = 0;
    for (; entry + 1 < entries.count; entry += 2) {
        const Lanes *first = (const Lanes *)(table + entry_column(entries, entry) * width);
        const Lanes *second = (const Lanes *)(table + entry_column(entries, entry + 1) * width);
        for (size_t lane = 0; lane < strip; lane++) {
            even[lane] += entries.values[entry] * first[lane];
            odd[lane] += entries.values[entry + 1] * second[lane];
        }
    }
    if (entry < entries.count) {
        const Lanes *last = (const Lanes *)(table + entry_column(entries, entry) * width);
        for (size_t lane = 0; lane < strip; lane++)
            even[lane] += entries.values[entry] * last[lane];
    }
    for (size_t lane = 0; lane < strip; lane++)
        ((Lanes *)sum)[lane] = even[lane] + odd[lane];
}

KERNEL void combine_row(Entries entries, const Matrix *table, float *sum) {
    size_t width = table->columns, done = 0;
    for (; width - done >= WIDEST_STRIP * LANE_COUNT; done += WIDEST_STRIP * LANE_COUNT)
        combine_strip(entries, table->values + done, width, WIDEST_STRIP, sum + done);
    size_t strip = (width - done) / LANE_COUNT;
    if (strip == 3)
        combine_strip(entries, table->values + done, width, 3, sum + done);
    else if (strip == 2)
        combine_strip(entries, table->values + done, width, 2, sum + done);
    else if (strip == 1)
        combine_strip(entries, table->values + done, width, 1, sum + done);
    done += strip * LANE_COUNT;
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
