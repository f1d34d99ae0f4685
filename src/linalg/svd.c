/* Randomized subspace iteration (Halko, Martinsson and Tropp, 2011). Bases are made orthonormal through the
 * Cholesky factor of their Gram matrix, summed in double precision, which unlike QR runs in parallel. */
#include "kindred/linalg/svd.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/linalg/cholesky.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/row_product.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { OVERSAMPLING = 8, BLOCK_ROWS = 256, GRAM_PARTS = 8 };

/* As shares of the greatest: a singular value that is rounding, and what keeps a Gram matrix definite. */
static const double NEGLIGIBLE = 1e-6, RIDGE = 1e-13;

typedef struct {
    const Matrix *matrix;
    Matrix transposed;  /* sparse only */
    Matrix left, right; /* [rows][width] and [columns][width] */
    double *gram;       /* [GRAM_PARTS][width][width], summed into the first; lower triangle */
    double *widened;    /* [GRAM_PARTS][BLOCK_ROWS][width] */
    float *factor;      /* [width][width] */
    Matrix *basis;      /* the one of `left` and `right` that a loop is working on */
} Subspace;

static size_t subspace_width(size_t rows, size_t columns, size_t dimensions) {
    return min_size(round_up_to_lanes(dimensions + OVERSAMPLING), min_size(rows, columns));
}

static Status gram_chunk(void *context, Chunk chunk) {
    const Subspace *space = context;
    size_t width = space->basis->columns;
    double *gram = memset(space->gram + chunk.index * width * width, 0, width * width * sizeof *gram);
    double *widened = space->widened + chunk.index * BLOCK_ROWS * width;
    for (size_t begin = chunk.begin; begin < chunk.end; begin += BLOCK_ROWS) {
        size_t count = min_size(BLOCK_ROWS, chunk.end - begin);
        const float *block = matrix_row(space->basis, begin);
        for (size_t i = 0; i < count * width; i++)
            widened[i] = block[i];
        scatter_add(widened, count, width, gram);
    }
    return STATUS_OK;
}

static Status find_gram(const Run *run, Subspace *space, Matrix *basis) {
    size_t size = basis->columns * basis->columns;
    size_t chunk_size = max_size(BLOCK_ROWS, chunk_count(basis->rows, GRAM_PARTS));
    space->basis = basis;
    TRY(parallel_for(run, basis->rows, chunk_size, gram_chunk, space));
    for (size_t part = 1; part < chunk_count(basis->rows, chunk_size); part++)
        for (size_t i = 0; i < size; i++)
            space->gram[i] += space->gram[part * size + i];
    return STATUS_OK;
}

static Status whiten_chunk(void *context, Chunk chunk) {
    const Subspace *space = context;
    int width = (int)space->basis->columns;
    cblas_strmm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, width,
                (int)(chunk.end - chunk.begin), 1, space->factor, width,
                matrix_row(space->basis, chunk.begin), width);
    return STATUS_OK;
}

static Status not_decomposed(void) {
    return FAIL(STATUS_INVALID, "svd_failed", "The values are too large to decompose; scale them down.");
}

static Status orthonormalize(const Run *run, Subspace *space, Matrix *basis) {
    TRY(find_gram(run, space, basis));
    size_t width = basis->columns;
    double trace = 0;
    for (size_t i = 0; i < width; i++)
        trace += space->gram[i * width + i];
    if (trace == 0)
        return STATUS_OK;
    for (size_t i = 0; i < width; i++)
        space->gram[i * width + i] += RIDGE * trace;
    if (!isfinite(trace) || !cholesky_invert(space->gram, width))
        return not_decomposed();
    for (size_t i = 0; i < width * width; i++)
        space->factor[i] = (float)space->gram[i];
    return parallel_for(run, basis->rows, 4 * BLOCK_ROWS, whiten_chunk, space);
}

static Status dense_transposed_chunk(void *context, Chunk chunk) {
    const Subspace *space = context;
    const Matrix *matrix = space->matrix;
    size_t width = space->left.columns;
    dense_multiply(chunk.end - chunk.begin, width, matrix->rows, 1,
                   (Operand){matrix->values + chunk.begin, matrix->columns, true},
                   (Operand){space->left.values, width}, 0, matrix_row(&space->right, chunk.begin), width);
    return STATUS_OK;
}

/* right = matrix' left */
static Status multiply_transposed(const Run *run, Subspace *space) {
    const Matrix *matrix = space->matrix;
    if (!matrix_is_sparse(matrix))
        return parallel_for(run, matrix->columns, BLOCK_ROWS / 4, dense_transposed_chunk, space);
    TRY(rows_times_table(run, &space->transposed, &space->left, &space->right));
    if (!matrix->shift)
        return STATUS_OK;
    size_t width = space->left.columns;
    double *totals = memset(space->widened, 0, width * sizeof *totals);
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t i = 0; i < width; i++)
            totals[i] += matrix_row(&space->left, row)[i];
    for (size_t column = 0; column < matrix->columns; column++)
        for (size_t i = 0; i < width; i++)
            matrix_row(&space->right, column)[i] -= (float)(matrix->shift[column] * totals[i]);
    return STATUS_OK;
}

static Status subspace_create(const Run *run, Arena *arena, size_t width, Subspace *space) {
    const Matrix *matrix = space->matrix;
    if (matrix_is_sparse(matrix))
        TRY(matrix_transpose(arena, matrix, &space->transposed));
    TRY(matrix_create(arena, matrix->rows, width, &space->left));
    TRY(matrix_create(arena, matrix->columns, width, &space->right));
    TRY(ALLOC(arena, space->gram, GRAM_PARTS * width * width));
    TRY(ALLOC(arena, space->widened, GRAM_PARTS * BLOCK_ROWS * width));
    TRY(ALLOC(arena, space->factor, width * width));
    Random random = random_stream(run->seed, 0);
    for (size_t i = 0; i < matrix->columns * width; i++)
        space->right.values[i] = (float)(random_uniform(&random) - 0.5);
    return STATUS_OK;
}

/* Leaves `left` orthonormal and `right` its product with the matrix. Between rounds it is enough to make the
 * shorter basis orthonormal. */
static Status iterate(const Run *run, Subspace *space, size_t iterations) {
    bool tall = space->matrix->rows > space->matrix->columns;
    for (size_t round = 0; round <= iterations; round++) {
        if (tall && round > 0)
            TRY(orthonormalize(run, space, &space->right));
        TRY(matrix_multiply(run, space->matrix, &space->right, &space->left));
        if (!tall || round == iterations)
            TRY(orthonormalize(run, space, &space->left));
        TRY(multiply_transposed(run, space));
        run_progress(run, (double)(round + 1) / (double)(iterations + 1));
    }
    return STATUS_OK;
}

static Status fix_signs(Arena *scratch, Matrix *components) {
    float *largest;
    TRY(ALLOC(scratch, largest, components->columns));
    for (size_t row = 0; row < components->rows; row++)
        for (size_t i = 0; i < components->columns; i++) {
            float value = matrix_row(components, row)[i];
            largest[i] = fabsf(value) > fabsf(largest[i]) ? value : largest[i];
        }
    for (size_t row = 0; row < components->rows; row++)
        for (size_t i = 0; i < components->columns; i++)
            matrix_row(components, row)[i] *= largest[i] < 0 ? -1.0F : 1.0F;
    return STATUS_OK;
}

/* With right' right = W S^2 W', the components are right W / S. */
static Status extract(const Run *run, Arena *scratch, Subspace *space, Svd *svd) {
    size_t width = space->right.columns, dimensions = svd->components.columns;
    double *squares;
    Matrix rotation;
    TRY(ALLOC(scratch, squares, width));
    TRY(matrix_create(scratch, width, dimensions, &rotation));
    TRY(find_gram(run, space, &space->right));
    int outcome = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', (int)width, space->gram, (int)width, squares);
    if (outcome)
        return outcome == LAPACK_WORK_MEMORY_ERROR ? FAIL_NO_MEMORY() : not_decomposed();
    for (size_t i = 0; i < min_size(dimensions, width); i++) {
        size_t source = width - 1 - i;
        if (squares[source] <= NEGLIGIBLE * NEGLIGIBLE * squares[width - 1])
            break;
        double value = sqrt(squares[source]);
        svd->singular_values[i] = (float)value;
        for (size_t j = 0; j < width; j++)
            matrix_row(&rotation, j)[i] = (float)(space->gram[source * width + j] / value);
    }
    TRY(matrix_multiply(run, &space->right, &rotation, &svd->components));
    return fix_signs(scratch, &svd->components);
}

Status svd_fit(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions, size_t iterations,
               Svd *svd) {
    TRY(matrix_create(arena, matrix->columns, dimensions, &svd->components));
    TRY(ALLOC(arena, svd->singular_values, dimensions));
    size_t width = subspace_width(matrix->rows, matrix->columns, dimensions);
    if (width == 0)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Subspace space = {.matrix = matrix};
    TRY(subspace_create(run, &scratch, width, &space));
    TRY(iterate(run, &space, iterations));
    return extract(run, &scratch, &space, svd);
}

Status svd_project(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *components,
                   Matrix *projected) {
    TRY(matrix_create(arena, matrix->rows, components->columns, projected));
    /* A sparse product goes row by row; a dense one goes to BLAS, whose bits depend on the block. */
    return (matrix_is_sparse(matrix) ? matrix_multiply : rows_times_table)(run, matrix, components,
                                                                           projected);
}

Status svd_reduce(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions, size_t iterations,
                  Matrix *reduced) {
    SCOPED(arena_free) Arena scratch = {0};
    Svd svd;
    TRY(svd_fit(run, &scratch, matrix, dimensions, iterations, &svd));
    return svd_project(run, arena, matrix, &svd.components, reduced);
}

size_t svd_memory(size_t rows, size_t columns, size_t stored, size_t dimensions) {
    size_t width = subspace_width(rows, columns, dimensions);
    return ((rows + columns) * width + columns * dimensions + 2 * stored) * sizeof(float) +
           (GRAM_PARTS + 3) * (width + BLOCK_ROWS) * width * sizeof(double);
}
