/* Solves the dual system (X X' + penalty) A = targets by conjugate gradients, all columns in step, and gives
 * X' A. A step costs two products with X, so the time is linear in the rows. */
#include "ridge.h"

#include "kindred/base/parallel.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"

enum { MOST_STEPS = 40, INPUTS_A_CHUNK = 96 };

/* Of the targets' sum of squares. The map's own error is fifty times that. */
static const double TOLERANCE = 0.005;

typedef struct {
    const Run *run;
    const RidgeInputs *inputs;
    RidgeInputs *weights;
    Matrix sparse_transposed, part;
    const Matrix *dual; /* that the weights are being made from */
} Solver;

static Status weigh_dense_inputs(void *context, Chunk chunk) {
    const Solver *solver = context;
    const Matrix *inputs = &solver->inputs->dense, *dual = solver->dual;
    dense_multiply(chunk.end - chunk.begin, dual->columns, dual->rows, 1,
                   (Operand){inputs->values + chunk.begin, inputs->columns, true},
                   (Operand){dual->values, dual->columns}, 0,
                   matrix_row(&solver->weights->dense, chunk.begin), dual->columns);
    return STATUS_OK;
}

static Status weights_from_dual(Solver *solver, const Matrix *dual) {
    solver->dual = dual;
    TRY(matrix_multiply(solver->run, &solver->sparse_transposed, dual, &solver->weights->sparse));
    return parallel_for(solver->run, solver->inputs->dense.columns, INPUTS_A_CHUNK, weigh_dense_inputs,
                        solver);
}

static Status apply_system(Solver *solver, float penalty, const Matrix *dual, Matrix *image) {
    TRY(weights_from_dual(solver, dual));
    TRY(matrix_multiply(solver->run, &solver->inputs->sparse, &solver->weights->sparse, image));
    TRY(matrix_multiply(solver->run, &solver->inputs->dense, &solver->weights->dense, &solver->part));
    vector_add_scaled(image->values, 1, solver->part.values, matrix_stored(image));
    vector_add_scaled(image->values, penalty, dual->values, matrix_stored(image));
    return STATUS_OK;
}

/* Fills products[columns], and returns their sum. */
static double column_products(const Matrix *a, const Matrix *b, double *products) {
    double sum = 0;
    memset(products, 0, a->columns * sizeof *products);
    for (size_t row = 0; row < a->rows; row++)
        for (size_t column = 0; column < a->columns; column++)
            products[column] += (double)matrix_row(a, row)[column] * matrix_row(b, row)[column];
    for (size_t column = 0; column < a->columns; column++)
        sum += products[column];
    return sum;
}

/* target = base + sign (over / under) added, with a ratio for each column. */
static void combine(const Matrix *target, const Matrix *base, double sign, const double *over,
                    const double *under, const Matrix *added, float *ratios) {
    for (size_t column = 0; column < target->columns; column++)
        ratios[column] = under[column] > 0 ? (float)(sign * over[column] / under[column]) : 0;
    for (size_t row = 0; row < target->rows; row++)
        for (size_t column = 0; column < target->columns; column++)
            matrix_row(target, row)[column] =
                matrix_row(base, row)[column] + ratios[column] * matrix_row(added, row)[column];
}

Status ridge_fit(const Run *run, Arena *arena, const RidgeInputs *inputs, const Matrix *targets,
                 float penalty, RidgeInputs *weights) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = targets->rows, columns = targets->columns;
    Solver solver = {run, inputs, .weights = weights};
    Matrix dual, residual, direction, image;
    double *squares, *curvatures, *earlier;
    float *ratios;
    TRY(matrix_create(arena, inputs->sparse.columns, columns, &weights->sparse));
    TRY(matrix_create(arena, inputs->dense.columns, columns, &weights->dense));
    TRY(matrix_transpose(&scratch, &inputs->sparse, &solver.sparse_transposed));
    TRY(matrix_create(&scratch, rows, columns, &solver.part));
    TRY(matrix_create(&scratch, rows, columns, &dual));
    TRY(matrix_create(&scratch, rows, columns, &image));
    TRY(matrix_copy(&scratch, targets, &residual));
    TRY(matrix_copy(&scratch, targets, &direction));
    TRY(ALLOC(&scratch, squares, 3 * columns));
    TRY(ALLOC(&scratch, ratios, columns));
    curvatures = squares + columns;
    earlier = curvatures + columns;

    double left = column_products(&residual, &residual, squares), enough = TOLERANCE * left;
    for (size_t step = 0; step < MOST_STEPS && left > enough; step++) {
        TRY(apply_system(&solver, penalty, &direction, &image));
        column_products(&direction, &image, curvatures);
        combine(&dual, &dual, 1, squares, curvatures, &direction, ratios);
        combine(&residual, &residual, -1, squares, curvatures, &image, ratios);
        memcpy(earlier, squares, columns * sizeof *squares);
        left = column_products(&residual, &residual, squares);
        combine(&direction, &residual, 1, squares, earlier, &direction, ratios);
    }
    return weights_from_dual(&solver, &dual);
}
