/* A sparse factor reads the table's rows at random, and waits for memory if the table is large. So the table
 * is cut into strips that are narrow enough to stay in the cache, and each goes through the whole chain
 * alone. */
#include "kindred/linalg/product_chain.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "row_product_kernel.h"

#include <string.h>

enum { ROWS_A_CHUNK = 2048, ENTRIES_AHEAD = 48 };

typedef struct {
    const Run *run;
    const Matrix *const *factors;
    size_t count, longest;
    const Matrix *table;
    Matrix *product;
    Arena *arenas;  /* for each worker, as is the next */
    float **strips; /* [2][longest][STRIP], once it is needed */
} Chain;

typedef struct {
    const Matrix *factor;
    float *from, *to;
} Step;

KERNEL void rows_times_strip(const Matrix *matrix, size_t begin, size_t end, const float *strip,
                             float *product, size_t stride) {
    size_t stored = matrix_stored(matrix);
    for (size_t row = begin; row < end; row++)
        if (matrix->starts[row + 1] + ENTRIES_AHEAD <= stored)
            product_strip(sparse_entries(matrix, row), strip, STRIP, 1, ENTRIES_AHEAD,
                          product + row * stride);
        else
            product_strip(sparse_entries(matrix, row), strip, STRIP, 1, 0, product + row * stride);
}

static Status step_chunk(void *context, Chunk chunk) {
    const Step *step = context;
    rows_times_strip(step->factor, chunk.begin, chunk.end, step->from, step->to, STRIP);
    return STATUS_OK;
}

KERNEL static void copy_strip(float *to, size_t to_stride, const float *from, size_t from_stride, size_t rows,
                              size_t width) {
    for (size_t row = 0; row < rows; row++, to += to_stride, from += from_stride)
        if (width == STRIP)
            memcpy(to, from, STRIP * sizeof *to);
        else
            memcpy(to, from, width * sizeof *to);
}

static Status multiply_strip(void *context, Chunk chunk) {
    const Chain *chain = context;
    size_t width = chunk.end - chunk.begin, stride = chain->table->columns, size = chain->longest * STRIP;
    if (!chain->strips[chunk.worker])
        TRY(ALLOC(&chain->arenas[chunk.worker], chain->strips[chunk.worker], 2 * size));
    float *from = chain->strips[chunk.worker], *to = from + size;
    copy_strip(from, STRIP, chain->table->values + chunk.begin, stride, chain->table->rows, width);
    for (size_t i = 0; i < chain->count; i++) {
        Step step = {chain->factors[i], from, to};
        TRY(parallel_for(chain->run, step.factor->rows, ROWS_A_CHUNK, step_chunk, &step));
        from = step.to;
        to = step.from;
    }
    copy_strip(chain->product->values + chunk.begin, stride, from, STRIP, chain->product->rows, width);
    return STATUS_OK;
}

Status product_chain(const Run *run, const Matrix *const *factors, size_t count, const Matrix *table,
                     Matrix *product) {
    SCOPED(arena_free) Arena scratch = {0};
    Chain chain = {run, factors, count, table->rows, table, product};
    for (size_t i = 0; i < count; i++)
        chain.longest = max_size(chain.longest, factors[i]->rows);
    TRY(ALLOC(&scratch, chain.arenas, run_threads(run)));
    TRY(ALLOC(&scratch, chain.strips, run_threads(run)));
    Status status = parallel_for(run, table->columns, STRIP, multiply_strip, &chain);
    for (size_t worker = 0; worker < run_threads(run); worker++)
        arena_free(&chain.arenas[worker]);
    return status;
}

size_t product_chain_memory(size_t longest, size_t columns) {
    return 2 * longest * round_up_to_lanes(columns) * sizeof(float);
}
