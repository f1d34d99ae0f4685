#include "kindred/linalg/matrix.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <stdio.h>

enum { ROW_CHUNK = 2048, NAME_SIZE = 160 };

/* Each part of a transposition looks through every row, so more would not pay. */
enum { MOST_PARTS = 4 };

Status matrix_create(Arena *arena, size_t rows, size_t columns, Matrix *matrix) {
    *matrix = (Matrix){.rows = rows, .columns = columns};
    matrix->values = arena_alloc(arena, rows, columns * sizeof(float));
    return matrix->values ? STATUS_OK : STATUS_NO_MEMORY;
}

Status matrix_create_sparse(Arena *arena, size_t rows, size_t columns, size_t capacity, Matrix *matrix) {
    *matrix = (Matrix){rows, columns};
    TRY(ALLOC(arena, matrix->starts, rows + 1));
    TRY(ALLOC(arena, matrix->indices, capacity));
    return ALLOC(arena, matrix->values, capacity);
}

Status matrix_create_fixed_width(Arena *arena, size_t rows, size_t width, size_t columns, Matrix *matrix) {
    TRY(matrix_create_sparse(arena, rows, columns, rows * width, matrix));
    for (size_t row = 0; row <= rows; row++)
        matrix->starts[row] = row * width;
    return STATUS_OK;
}

Status matrix_copy(Arena *arena, const Matrix *matrix, Matrix *copy) {
    *copy = *matrix;
    return COPY(arena, copy->values, matrix->values, matrix_stored(matrix));
}

Status all_rows(Arena *arena, size_t count, uint32_t **rows) {
    TRY(ALLOC(arena, *rows, count));
    for (uint32_t row = 0; row < count; row++)
        (*rows)[row] = row;
    return STATUS_OK;
}

static Status select_sparse(Arena *arena, const Matrix *matrix, const uint32_t *rows, Matrix *selected) {
    TRY(ALLOC(arena, selected->starts, selected->rows + 1));
    size_t *starts = selected->starts;
    for (size_t i = 0; i < selected->rows; i++)
        starts[i + 1] = starts[i] + matrix->starts[rows[i] + 1] - matrix->starts[rows[i]];
    TRY(ALLOC(arena, selected->values, starts[selected->rows]));
    TRY(ALLOC(arena, selected->indices, starts[selected->rows]));
    for (size_t i = 0; i < selected->rows; i++) {
        size_t from = matrix->starts[rows[i]], length = starts[i + 1] - starts[i];
        memcpy(selected->values + starts[i], matrix->values + from, length * sizeof(float));
        memcpy(selected->indices + starts[i], matrix->indices + from, length * sizeof(uint32_t));
    }
    return matrix->shift ? COPY(arena, selected->shift, matrix->shift, matrix->columns) : STATUS_OK;
}

Status matrix_select(Arena *arena, const Matrix *matrix, const uint32_t *rows, size_t count,
                     Matrix *selected) {
    Matrix result = {.rows = count, .columns = matrix->columns};
    if (matrix_is_sparse(matrix)) {
        TRY(select_sparse(arena, matrix, rows, &result));
    } else {
        TRY(matrix_create(arena, count, matrix->columns, &result));
        for (size_t i = 0; i < count && matrix->columns; i++)
            memcpy(matrix_row(&result, i), matrix_row(matrix, rows[i]), matrix->columns * sizeof(float));
    }
    *selected = result;
    return STATUS_OK;
}

size_t matrix_nonzeros(const Matrix *dense) {
    size_t count = 0, stored = matrix_stored(dense);
    for (size_t i = 0; i < stored; i++)
        count += dense->values[i] != 0;
    return count;
}

Status matrix_sparsify(Arena *arena, const Matrix *dense, Matrix *sparse) {
    Matrix made;
    TRY(matrix_create_sparse(arena, dense->rows, dense->columns, matrix_nonzeros(dense), &made));
    for (size_t row = 0, entry = 0; row < dense->rows; made.starts[++row] = entry) {
        const float *values = matrix_row(dense, row);
        for (uint32_t column = 0; column < dense->columns; column++)
            if (values[column] != 0) {
                made.indices[entry] = column;
                made.values[entry++] = values[column];
            }
    }
    *sparse = made;
    return STATUS_OK;
}

Status matrix_drop_empty_columns(Matrix *matrix) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *numbers, used = 0;
    if (!matrix_is_sparse(matrix))
        return STATUS_OK;
    size_t stored = matrix_stored(matrix);
    TRY(ALLOC(&scratch, numbers, matrix->columns));
    for (size_t entry = 0; entry < stored; entry++)
        numbers[matrix->indices[entry]] = 1;
    for (size_t column = 0; column < matrix->columns; column++)
        numbers[column] = used += numbers[column];
    for (size_t entry = 0; entry < stored; entry++)
        matrix->indices[entry] = numbers[matrix->indices[entry]] - 1;
    matrix->columns = used ? used : 1;
    matrix->shift = NULL;
    return STATUS_OK;
}

typedef struct {
    const Matrix *matrix;
    Matrix *result;
    size_t bounds[MOST_PARTS + 1]; /* the columns at which the parts begin */
} Transposition;

static Status transpose_part(void *context, Chunk chunk) {
    const Transposition *job = context;
    Matrix result = *job->result;
    size_t first = job->bounds[chunk.index], end = job->bounds[chunk.index + 1];
    for (size_t row = 0; row < job->matrix->rows; row++) {
        Entries entries = sparse_entries(job->matrix, row);
        size_t i = 0;
        while (i < entries.count && entries.indices[i] < first)
            i++;
        for (; i < entries.count && entries.indices[i] < end; i++) {
            size_t place = result.starts[entries.indices[i] + 1]++;
            result.indices[place] = (uint32_t)row;
            result.values[place] = entries.values[i];
        }
    }
    return STATUS_OK;
}

Status matrix_transpose_parallel(const Run *run, Arena *arena, const Matrix *matrix, Matrix *transposed) {
    Matrix result = {.rows = matrix->columns, .columns = matrix->rows};
    size_t stored = matrix_stored(matrix), parts = min_size(run_threads(run), MOST_PARTS);
    TRY(ALLOC(arena, result.starts, result.rows + 2));
    TRY(ALLOC(arena, result.values, stored));
    TRY(ALLOC(arena, result.indices, stored));
    /* Counted two places ahead, so that filling leaves each start where it belongs. */
    for (size_t entry = 0; entry < stored; entry++)
        result.starts[matrix->indices[entry] + 2]++;
    for (size_t column = 0; column < result.rows; column++)
        result.starts[column + 2] += result.starts[column + 1];
    Transposition job = {matrix, &result};
    for (size_t part = 1, column = 0; part <= parts; job.bounds[part++] = column)
        while (column < result.rows && result.starts[column + 1] * parts < stored * part)
            column++;
    TRY(parallel_for(run, parts, 1, transpose_part, &job));
    *transposed = result;
    return STATUS_OK;
}

Status matrix_transpose(Arena *arena, const Matrix *matrix, Matrix *transposed) {
    return matrix_transpose_parallel(&(Run){0}, arena, matrix, transposed);
}

Status matrix_center(Matrix *matrix, float *mean) {
    SCOPED(arena_free) Arena scratch = {0};
    double *sums;
    TRY(ALLOC(&scratch, sums, matrix->columns));
    if (!mean)
        TRY(ALLOC(&scratch, mean, matrix->columns));
    for (size_t row = 0; row < matrix->rows; row++)
        row_accumulate(matrix, row, 1, sums);
    for (size_t column = 0; column < matrix->columns; column++)
        mean[column] = (float)(sums[column] / (double)matrix->rows);
    for (size_t row = 0; row < matrix->rows; row++)
        vector_add_scaled(matrix_row(matrix, row), -1, mean, matrix->columns);
    return STATUS_OK;
}

static Status normalize_chunk(void *context, Chunk chunk) {
    const Matrix *matrix = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        size_t start = matrix_row_start(matrix, row);
        vector_normalize(matrix->values + start, matrix_row_start(matrix, row + 1) - start);
    }
    return STATUS_OK;
}

Status matrix_normalize_rows(const Run *run, Matrix *matrix) {
    return parallel_for(run, matrix->rows, ROW_CHUNK, normalize_chunk, matrix);
}

static bool is_unit_or_zero(const Matrix *matrix, size_t row) {
    double squared = row_squared_norm_double(matrix, row);
    return squared == 0 || fabs(squared - 1) < 1e-6;
}

/* Leaves alone the rows that need no scaling, so that a row's bits do not depend on the other rows. */
static Status make_unit_chunk(void *context, Chunk chunk) {
    for (size_t row = chunk.begin; row < chunk.end; row++)
        if (!is_unit_or_zero(context, row))
            TRY(normalize_chunk(context, (Chunk){.begin = row, .end = row + 1}));
    return STATUS_OK;
}

Status matrix_unit_rows(const Run *run, Arena *arena, const Matrix *matrix, Matrix *unit) {
    size_t row = 0;
    while (row < matrix->rows && is_unit_or_zero(matrix, row))
        row++;
    *unit = *matrix;
    unit->shift = NULL;
    if (row == unit->rows)
        return STATUS_OK;
    TRY(COPY(arena, unit->values, matrix->values, matrix_stored(matrix)));
    return parallel_for(run, unit->rows, ROW_CHUNK, make_unit_chunk, unit);
}

static const char *part_name(char buffer[NAME_SIZE], const char *name, const char *part) {
    snprintf(buffer, NAME_SIZE, "%s.%s", name, part);
    return buffer;
}

Status matrix_save(const Matrix *matrix, const char *name, Bundle *bundle) {
    char part[NAME_SIZE];
    uint64_t shape[] = {matrix->rows, matrix->columns};
    TRY(bundle_put_copy(bundle, part_name(part, name, "shape"), ARRAY_U64, shape, COUNT_OF(shape)));
    TRY(BUNDLE_PUT(bundle, part_name(part, name, "values"), matrix->values, matrix_stored(matrix)));
    if (!matrix_is_sparse(matrix))
        return STATUS_OK;
    TRY(BUNDLE_PUT(bundle, part_name(part, name, "starts"), matrix->starts, matrix->rows + 1));
    TRY(BUNDLE_PUT(bundle, part_name(part, name, "indices"), matrix->indices, matrix_stored(matrix)));
    if (matrix->shift)
        TRY(BUNDLE_PUT(bundle, part_name(part, name, "shift"), matrix->shift, matrix->columns));
    return STATUS_OK;
}

Status matrix_load(const Bundle *bundle, const char *name, Matrix *matrix) {
    char part[NAME_SIZE];
    const uint64_t *shape;
    TRY(BUNDLE_GET(bundle, part_name(part, name, "shape"), shape, 2));
    *matrix = (Matrix){.rows = shape[0], .columns = shape[1]};
    if (bundle_find(bundle, part_name(part, name, "starts"))) {
        TRY(BUNDLE_GET(bundle, part, matrix->starts, matrix->rows + 1));
        TRY(BUNDLE_GET(bundle, part_name(part, name, "indices"), matrix->indices, matrix_stored(matrix)));
    }
    if (bundle_find(bundle, part_name(part, name, "shift")))
        TRY(BUNDLE_GET(bundle, part, matrix->shift, matrix->columns));
    return BUNDLE_GET(bundle, part_name(part, name, "values"), matrix->values, matrix_stored(matrix));
}
