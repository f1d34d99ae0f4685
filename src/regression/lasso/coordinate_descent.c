/* Sparse columns keep the residuals current, at the cost of a column's entries for each step. Dense ones keep
 * the slopes current through the Gram matrix, at a cost that does not grow with the rows (Friedman, Hastie
 * and Tibshirani 2010). */
#include "coordinate_descent.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum {
    GRAM_BLOCK = 256,   /* rows whose products are summed as floats */
    SWEEP_LIMIT = 1000, /* ends a descent that rounding keeps from its tolerance */
};

/* A column whose variance is below this share of its squared mean is constant, up to rounding. */
static const double LEAST_VARIANCE = 1e-12;

Status quadratic_create(Arena *arena, const LassoProblem *problem, Quadratic *quadratic) {
    size_t rows = problem->rows.rows, columns = problem->rows.columns;
    *quadratic = (Quadratic){.problem = problem};
    TRY(ALLOC(arena, quadratic->weights, rows));
    TRY(ALLOC(arena, quadratic->residuals, rows));
    TRY(ALLOC(arena, quadratic->coefficients, columns));
    TRY(ALLOC(arena, quadratic->spreads, columns));
    TRY(ALLOC(arena, quadratic->means, columns));
    TRY(ALLOC(arena, quadratic->curvatures, columns));
    TRY(ALLOC(arena, quadratic->slopes, columns));
    TRY(ALLOC(arena, quadratic->working, columns));
    TRY(ALLOC(arena, quadratic->working_set, columns));
    return matrix_is_sparse(&problem->rows) ? STATUS_OK : ALLOC(arena, quadratic->gram, columns * columns);
}

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void weigh_sparse_column(Quadratic *quadratic, size_t column) {
    const Matrix *columns = &quadratic->problem->columns;
    double sum = 0, squares = 0;
    for (size_t entry = columns->starts[column]; entry < columns->starts[column + 1]; entry++) {
        double weighted = quadratic->weights[columns->indices[entry]] * columns->values[entry];
        sum += weighted;
        squares += weighted * columns->values[entry];
    }
    quadratic->means[column] = sum / quadratic->weight_sum;
    quadratic->curvatures[column] = squares - sum * quadratic->means[column];
}

static double sparse_slope(const Quadratic *quadratic, size_t column) {
    const Matrix *columns = &quadratic->problem->columns;
    const double *residuals = quadratic->residuals;
    size_t entry = columns->starts[column], end = columns->starts[column + 1];
    double even = 0, odd = 0;
    for (; entry + 1 < end; entry += 2) {
        even += residuals[columns->indices[entry]] * columns->values[entry];
        odd += residuals[columns->indices[entry + 1]] * columns->values[entry + 1];
    }
    if (entry < end)
        even += residuals[columns->indices[entry]] * columns->values[entry];
    return even + odd - quadratic->means[column] * quadratic->residual_sum;
}

/* sums[columns] = factors[rows] times the dense matrix. */
static Status weighted_row_sum(const Run *run, const Matrix *matrix, const double *factors, double *sums) {
    memset(sums, 0, matrix->columns * sizeof *sums);
    for (size_t row = 0; row < matrix->rows; row++)
        if (factors[row] != 0)
            row_accumulate(matrix, row, factors[row], sums);
    return run_check(run);
}

/* Rows are centred before they are multiplied, and blocks are summed in double, so floats lose little. */
static Status make_gram(const Run *run, Quadratic *quadratic) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *matrix = &quadratic->problem->rows;
    size_t columns = matrix->columns;
    float *block, *product;
    TRY(ALLOC(&scratch, block, GRAM_BLOCK * columns));
    TRY(ALLOC(&scratch, product, columns * columns));
    memset(quadratic->gram, 0, columns * columns * sizeof(double));
    for (size_t row = 0; row < matrix->rows;) {
        size_t count = 0;
        for (; row < matrix->rows && count < GRAM_BLOCK; row++) {
            double root = sqrt(quadratic->weights[row]);
            for (size_t j = 0; j < columns; j++)
                block[count * columns + j] =
                    (float)(root * (matrix_row(matrix, row)[j] - quadratic->means[j]));
            count += root > 0;
        }
        dense_multiply(columns, columns, count, 1, (Operand){block, columns, true},
                       (Operand){block, columns, false}, 0, product, columns);
        for (size_t i = 0; i < columns * columns && count > 0; i++)
            quadratic->gram[i] += product[i];
        TRY(run_check(run));
    }
    return STATUS_OK;
}

static Status weigh_dense_columns(const Run *run, Quadratic *quadratic) {
    const Matrix *matrix = &quadratic->problem->rows;
    TRY(weighted_row_sum(run, matrix, quadratic->weights, quadratic->means));
    for (size_t j = 0; j < matrix->columns; j++)
        quadratic->means[j] /= quadratic->weight_sum;
    TRY(make_gram(run, quadratic));
    for (size_t j = 0; j < matrix->columns; j++)
        quadratic->curvatures[j] = quadratic->gram[j * matrix->columns + j];
    return STATUS_OK;
}

Status quadratic_take_weights(const Run *run, Quadratic *quadratic, bool first) {
    const Matrix *matrix = &quadratic->problem->rows;
    quadratic->weight_sum = sum_of(quadratic->weights, matrix->rows);
    if (quadratic->gram)
        TRY(weigh_dense_columns(run, quadratic));
    else
        for (size_t i = 0; i < (first ? matrix->columns : quadratic->working_count); i++)
            weigh_sparse_column(quadratic, first ? i : quadratic->working_set[i]);
    for (size_t j = 0; first && j < matrix->columns; j++) {
        double variance = quadratic->curvatures[j] / quadratic->weight_sum, mean = quadratic->means[j];
        quadratic->spreads[j] =
            variance > LEAST_VARIANCE * mean * mean && isfinite(variance) ? sqrt(variance) : 0;
    }
    return STATUS_OK;
}

/* Moves the intercept to its best, after which the residuals sum to zero. */
static void settle_intercept(Quadratic *quadratic) {
    double shift = quadratic->residual_sum / quadratic->weight_sum;
    for (size_t row = 0; row < quadratic->problem->rows.rows; row++)
        quadratic->residuals[row] -= shift * quadratic->weights[row];
    quadratic->residual_sum = 0;
}

Status quadratic_take_residuals(const Run *run, Quadratic *quadratic) {
    const Matrix *matrix = &quadratic->problem->rows;
    quadratic->residual_sum = sum_of(quadratic->residuals, matrix->rows);
    quadratic->intercept += quadratic->residual_sum / quadratic->weight_sum;
    settle_intercept(quadratic);
    return quadratic->gram ? weighted_row_sum(run, matrix, quadratic->residuals, quadratic->slopes)
                           : STATUS_OK;
}

bool quadratic_admit(Quadratic *quadratic, double lambda, bool refresh) {
    size_t before = quadratic->working_count;
    bool sparse = !quadratic->gram;
    /* The means of columns outside the working set may be stale, and now count for nothing. */
    if (sparse && refresh)
        settle_intercept(quadratic);
    for (uint32_t j = 0; j < quadratic->problem->rows.columns; j++) {
        if (quadratic->working[j] || quadratic->spreads[j] == 0)
            continue;
        if (sparse && refresh)
            quadratic->slopes[j] = sparse_slope(quadratic, j);
        if (fabs(quadratic->slopes[j]) <= lambda * quadratic->spreads[j])
            continue;
        quadratic->working[j] = true;
        quadratic->working_set[quadratic->working_count++] = j;
        if (sparse)
            weigh_sparse_column(quadratic, j);
    }
    return quadratic->working_count > before;
}

KERNEL static void subtract_scaled(double *restrict target, double scale, const double *source,
                                   size_t count) {
    for (size_t i = 0; i < count; i++)
        target[i] -= scale * source[i];
}

static void move_sparse(Quadratic *quadratic, size_t column, double change) {
    const Matrix *columns = &quadratic->problem->columns;
    for (size_t entry = columns->starts[column]; entry < columns->starts[column + 1]; entry++) {
        uint32_t row = columns->indices[entry];
        quadratic->residuals[row] -= change * columns->values[entry] * quadratic->weights[row];
    }
    quadratic->residual_sum -= change * quadratic->means[column] * quadratic->weight_sum;
}

/* Returns the curvature times the squared change. */
static double step(Quadratic *quadratic, size_t column, double lambda) {
    size_t columns = quadratic->problem->rows.columns;
    double slope = quadratic->gram ? quadratic->slopes[column] : sparse_slope(quadratic, column);
    double curvature = quadratic->curvatures[column], old = quadratic->coefficients[column];
    double pull = slope + curvature * old, excess = fabs(pull) - lambda * quadratic->spreads[column];
    double new = excess > 0 && curvature > 0 ? copysign(excess, pull) / curvature : 0, change = new - old;
    if (change == 0)
        return 0;
    quadratic->coefficients[column] = new;
    quadratic->intercept -= change * quadratic->means[column];
    quadratic->gain += change * (2 * slope - curvature * change);
    if (quadratic->gram)
        subtract_scaled(quadratic->slopes, change, quadratic->gram + column * columns, columns);
    else
        move_sparse(quadratic, column, change);
    return curvature * change * change;
}

/* Between sweeps of the whole working set come sweeps of those coefficients that are not zero. */
Status quadratic_solve(const Run *run, Quadratic *quadratic, double lambda, double tolerance) {
    bool whole = true;
    for (size_t sweep = 0; sweep < SWEEP_LIMIT; sweep++) {
        TRY(run_check(run));
        double largest = 0;
        for (size_t i = 0; i < quadratic->working_count; i++) {
            size_t column = quadratic->working_set[i];
            if (whole || quadratic->coefficients[column] != 0)
                largest = fmax(largest, step(quadratic, column, lambda));
        }
        if (whole && largest <= tolerance)
            break;
        whole = largest <= tolerance;
    }
    return STATUS_OK;
}
