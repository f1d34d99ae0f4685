#include "kindred/linalg/distance_matrix.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/centers.h"
#include "kindred/linalg/point_index.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* A tree prunes little among wide rows, unless they are many. The table's memory is the square of the rows.
 */
enum { LEAST_COLUMNS = 48, ROWS_A_COLUMN = 64, MOST_ROWS = 24576 };

/* Rows that stay in the cache while others are measured against them. */
enum { STRIP = 1024 };

bool distance_matrix_is_faster(size_t rows, size_t columns, bool sparse) {
    return !sparse && columns >= LEAST_COLUMNS && rows <= min_size(ROWS_A_COLUMN * columns, MOST_ROWS);
}

size_t distance_matrix_memory(size_t rows, size_t columns) {
    return round_up_to_lanes(rows) * (rows + 2 * columns) * sizeof(float);
}

typedef struct {
    const Run *run;
    Centers centered;
    Matrix *table;
    float *blocks; /* [threads][block_size] */
    size_t block_size;
} Filling;

/* Products lose least about the middle. */
static Status center_rows(Arena *arena, const Matrix *matrix, Centers *centered) {
    *centered = (Centers){CENTERS_WIDE, matrix->rows, matrix->columns, round_up_to_lanes(matrix->rows)};
    TRY(COPY(arena, centered->table, matrix->values, matrix_stored(matrix)));
    TRY(ALLOC(arena, centered->norms, centered->stride));
    Matrix points = {matrix->rows, matrix->columns, centered->table};
    float *middle;
    TRY(ALLOC(arena, middle, matrix->columns));
    sample_medians(matrix, middle);
    for (size_t row = 0; row < points.rows; row++) {
        vector_add_scaled(matrix_row(&points, row), -1, middle, points.columns);
        centered->norms[row] = row_squared_norm(&points, row);
    }
    for (size_t padding = points.rows; padding < centered->stride; padding++)
        centered->norms[padding] = INFINITY;
    return panels_create(arena, &points, NULL, points.rows, 0, &centered->panels);
}

static Centers strip_of(const Centers *all, size_t first, size_t count) {
    return (Centers){CENTERS_WIDE,
                     count,
                     all->columns,
                     round_up_to_lanes(count),
                     all->table + first * all->columns,
                     .norms = all->norms + first,
                     .panels = {count, all->columns, panels_row(&all->panels, first)}};
}

/* Measures a block of rows against all rows up to its own, and writes both sides of the diagonal. */
static Status fill_block(void *context, Chunk chunk) {
    const Filling *filling = context;
    const Matrix points = {filling->centered.count, filling->centered.columns, filling->centered.table};
    float *block = filling->blocks + chunk.worker * filling->block_size;
    size_t count = chunk.end - chunk.begin;
    for (size_t first = 0; first < chunk.end; first += STRIP) {
        TRY(run_check(filling->run));
        Centers strip = strip_of(&filling->centered, first, min_size(STRIP, chunk.end - first));
        centers_range_distances(&strip, &points, chunk.begin, count, block);
        for (size_t i = 0; i < count; i++)
            memcpy(matrix_row(filling->table, chunk.begin + i) + first, block + i * strip.stride,
                   strip.count * sizeof *block);
        for (size_t other = first; other < min_size(first + STRIP, chunk.begin); other++) {
            float *mirrored = matrix_row(filling->table, other) + chunk.begin;
            for (size_t i = 0; i < count; i++)
                mirrored[i] = block[i * strip.stride + other - first];
        }
    }
    double done = (double)chunk.end / (double)points.rows;
    run_progress(filling->run, done * done);
    return STATUS_OK;
}

Status distance_matrix_create(const Run *run, Arena *arena, const Matrix *matrix, Matrix *table) {
    SCOPED(arena_free) Arena scratch = {0};
    Filling filling = {run, .table = table};
    TRY(points_check_range(matrix));
    TRY(center_rows(&scratch, matrix, &filling.centered));
    Centers widest = strip_of(&filling.centered, 0, min_size(STRIP, matrix->rows));
    filling.block_size = centers_block_size(&widest);
    TRY(ALLOC(&scratch, filling.blocks, run_threads(run) * filling.block_size));
    TRY(matrix_create(arena, matrix->rows, round_up_to_lanes(matrix->rows), table));
    TRY(parallel_for(run, matrix->rows, CENTERS_BLOCK, fill_block, &filling));
    for (size_t row = 0; row < table->rows; row++) {
        float *line = matrix_row(table, row);
        line[row] = INFINITY;
        for (size_t padding = table->rows; padding < table->columns; padding++)
            line[padding] = INFINITY;
    }
    return STATUS_OK;
}
