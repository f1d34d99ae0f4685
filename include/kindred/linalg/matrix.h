/* Linear algebra starts here: rows of float32, dense or sparse, behind one type so that an algorithm is
 * written once.
 *
 * On it stand kernels for single rows (vector.h), products (matrix_product.h by BLAS, row_product.h a row
 * at a time), the SVD, and three kinds of search: from rows to a few centres (centers.h), exactly among
 * all rows (point_index.h, distance_matrix.h, spanning_tree.h) and by cosine (knn_graph.h). Work is cut up
 * by the size of the data alone, so the number of threads changes no result. */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/base/run.h"

typedef struct {
    size_t rows, columns;
    float *values;     /* dense: [rows][columns]; sparse: one an entry */
    size_t *starts;    /* sparse: row r is entries [starts[r], starts[r + 1]); NULL when dense */
    uint32_t *indices; /* sparse: each entry's column, ascending within a row */
    /* Sparse only, or NULL. Subtract shift[columns] from a stored row to get its value. This centres a matrix
     * without filling it. Euclidean distances ignore it; angles and products must not. */
    float *shift;
} Matrix;

static inline bool matrix_is_sparse(const Matrix *matrix) {
    return matrix->starts != NULL;
}

static inline size_t matrix_stored(const Matrix *matrix) {
    return matrix->starts ? matrix->starts[matrix->rows] : matrix->rows * matrix->columns;
}

/* Where a row begins in `values`, dense or sparse. */
static inline size_t matrix_row_start(const Matrix *matrix, size_t row) {
    return matrix->starts ? matrix->starts[row] : row * matrix->columns;
}

/* Dense only. */
static inline float *matrix_row(const Matrix *matrix, size_t row) {
    return matrix->values + row * matrix->columns;
}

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

/* Sparse only: the total of the row's entries, which for counts is its tokens. */
static inline double row_sum(const Matrix *matrix, size_t row) {
    double sum = 0;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        sum += matrix->values[entry];
    return sum;
}

/* Dense and all zero. */
Status matrix_create(Arena *arena, size_t rows, size_t columns, Matrix *matrix);

/* Sparse and empty, with room for `capacity` entries. */
Status matrix_create_sparse(Arena *arena, size_t rows, size_t columns, size_t capacity, Matrix *matrix);

/* Sparse, with `width` entries in every row, whose indices and values are zero. */
Status matrix_create_fixed_width(Arena *arena, size_t rows, size_t width, size_t columns, Matrix *matrix);

/* With values of its own; the rest is shared. */
Status matrix_copy(Arena *arena, const Matrix *matrix, Matrix *copy);

/* The list 0, 1, ... count - 1. */
Status all_rows(Arena *arena, size_t count, uint32_t **rows);

/* A copy of the given rows, in that order. */
Status matrix_select(Arena *arena, const Matrix *matrix, const uint32_t *rows, size_t count,
                     Matrix *selected);

/* The values of a dense matrix that are not zero: how many, and as a sparse matrix. */
size_t matrix_nonzeros(const Matrix *dense);
Status matrix_sparsify(Arena *arena, const Matrix *dense, Matrix *sparse);

/* Numbers the columns that a sparse matrix uses from 0, in order, and drops the shift. Leaves a dense one. */
Status matrix_drop_empty_columns(Matrix *matrix);

/* Sparse only; drops the shift. */
Status matrix_transpose(Arena *arena, const Matrix *matrix, Matrix *transposed);
Status matrix_transpose_parallel(const Run *run, Arena *arena, const Matrix *matrix, Matrix *transposed);

/* Dense only. Takes the rows' mean from each in place, and leaves it in mean[columns] unless that is NULL. */
Status matrix_center(Matrix *matrix, float *mean);

/* Scales each row to unit length in place; a zero row stays zero. Not for a shifted matrix. */
Status matrix_normalize_rows(const Run *run, Matrix *matrix);

/* As the arrays NAME.shape, NAME.values and, if sparse, NAME.starts, NAME.indices and NAME.shift. */
Status matrix_save(const Matrix *matrix, const char *name, Bundle *bundle);
Status matrix_load(const Bundle *bundle, const char *name, Matrix *matrix);
