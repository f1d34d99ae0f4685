/* Randomized subspace iteration (Halko, Martinsson and Tropp, 2011). */
#include "kindred/linalg/svd.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/product_chain.h"
#include "kindred/linalg/row_product.h"
#include "orthonormal.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { OVERSAMPLING = 8, COLUMNS_A_CHUNK = 64, SKETCHED_A_CHUNK = 2048 };

/* A singular value that is rounding, as a share of the greatest. */
static const double NEGLIGIBLE = 1e-6;

typedef struct {
    const Matrix *matrix;
    Matrix transposed;  /* sparse only */
    Matrix left, right; /* [rows][width] and [columns][width] */
    double *totals;     /* [width]: of the columns of `left` */
} Subspace;

static size_t subspace_width(size_t rows, size_t columns, size_t dimensions) {
    return min_size(round_up_to_lanes(dimensions + OVERSAMPLING), min_size(rows, columns));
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
        return parallel_for(run, matrix->columns, COLUMNS_A_CHUNK, dense_transposed_chunk, space);
    TRY(rows_times_table(run, &space->transposed, &space->left, &space->right));
    if (!matrix->shift)
        return STATUS_OK;
    size_t width = space->left.columns;
    double *totals = memset(space->totals, 0, width * sizeof *totals);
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
        TRY(matrix_transpose_parallel(run, arena, matrix, &space->transposed));
    TRY(matrix_create(arena, matrix->rows, width, &space->left));
    TRY(matrix_create(arena, matrix->columns, width, &space->right));
    TRY(ALLOC(arena, space->totals, width));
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
            TRY(basis_orthonormalize(run, &space->right));
        TRY(matrix_multiply(run, space->matrix, &space->right, &space->left));
        if (!tall || round == iterations)
            TRY(basis_orthonormalize(run, &space->left));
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
    double *squares, *gram;
    Matrix rotation;
    TRY(ALLOC(scratch, squares, width));
    TRY(matrix_create(scratch, width, dimensions, &rotation));
    TRY(basis_gram(run, scratch, &space->right, &gram));
    int outcome = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', (int)width, gram, (int)width, squares);
    if (outcome)
        return outcome == LAPACK_WORK_MEMORY_ERROR ? FAIL_NO_MEMORY() : not_decomposed();
    for (size_t i = 0; i < min_size(dimensions, width); i++) {
        size_t source = width - 1 - i;
        if (squares[source] <= NEGLIGIBLE * NEGLIGIBLE * squares[width - 1])
            break;
        double value = sqrt(squares[source]);
        svd->singular_values[i] = (float)value;
        for (size_t j = 0; j < width; j++)
            matrix_row(&rotation, j)[i] = (float)(gram[source * width + j] / value);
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

typedef struct {
    const Matrix *transposed;
    Matrix random, *basis;
} Sketch;

static Status sketch_chunk(void *context, Chunk chunk) {
    const Sketch *job = context;
    for (size_t column = chunk.begin; column < chunk.end; column++) {
        Entries entries = sparse_entries(job->transposed, column);
        float *sums = matrix_row(job->basis, column);
        for (size_t i = 0; i < entries.count; i++)
            sums[job->random.indices[entries.indices[i]]] +=
                entries.values[i] * job->random.values[entries.indices[i]];
    }
    return STATUS_OK;
}

/* Adds a random multiple of each row to one column of `basis`. That does the job of a product with a random
 * matrix for a fraction of the work (Clarkson and Woodruff, 2013). */
static Status sketch_rows(const Run *run, const Matrix *transposed, Matrix *basis) {
    SCOPED(arena_free) Arena scratch = {0};
    Sketch job = {transposed, .basis = basis};
    Random random = random_stream(run->seed, 0);
    TRY(matrix_create_fixed_width(&scratch, transposed->columns, 1, basis->columns, &job.random));
    for (size_t row = 0; row < job.random.rows; row++) {
        job.random.indices[row] = (uint32_t)(row % basis->columns);
        job.random.values[row] = (float)random_uniform(&random) - 0.5F;
    }
    return parallel_for(run, transposed->rows, SKETCHED_A_CHUNK, sketch_chunk, &job);
}

Status svd_reduce_unordered(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                            size_t dimensions, size_t iterations, Matrix *reduced) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *factors[] = {matrix, transposed, matrix, transposed};
    Matrix basis;
    TRY(matrix_create(&scratch, matrix->columns, dimensions, &basis));
    TRY(sketch_rows(run, transposed, &basis));
    /* A float has the digits for two rounds at a time. An odd one goes first, with the sketch. */
    for (size_t done = 0, rounds = 2 - iterations % 2; done < iterations; done += rounds, rounds = 2) {
        TRY(product_chain(run, factors, 2 * rounds, &basis, &basis));
        TRY(done + rounds < iterations ? basis_orthonormalize(run, &basis)
                                       : basis_orthonormalize_finely(run, &basis));
        run_progress(run, (double)(done + rounds) / (double)(iterations + 1));
    }
    TRY(matrix_create(arena, matrix->rows, dimensions, reduced));
    return product_chain(run, factors, 1, &basis, reduced);
}

size_t svd_memory(size_t rows, size_t columns, size_t stored, size_t dimensions) {
    size_t width = subspace_width(rows, columns, dimensions);
    return ((rows + columns) * width + columns * dimensions + 2 * stored) * sizeof(float) +
           basis_memory(width) + 3 * width * width * sizeof(double);
}
