/* The path, from the least lambda that keeps every coefficient at zero, down by a tenth at each step with
 * warm starts. A point's degrees of freedom are its nonzero coefficients and the intercept. Columns are
 * screened by the sequential strong rule (Tibshirani et al. 2012) and then checked. The path ends early once
 * AICc has clearly turned, which spares its dense and costly end. */
#include "coordinate_descent.h"

#include "kindred/linalg/vector.h"
#include "kindred/metrics/information_criteria.h"

#include <math.h>

enum {
    PATH_LENGTH = 66, /* down to about a thousandth */
    PATIENCE = 3,     /* steps past the least AICc */
    NEWTON_LIMIT = 25,
    HALVING_LIMIT = 20,
};

static const double PATH_RATIO = 0.9;
static const double CLEAR_RISE = 20;         /* of AICc over its least */
static const double SATURATION = 1e-3;       /* of the null deviance: nothing is left to explain */
static const double STEP_TOLERANCE = 1e-7;   /* of the null deviance */
static const double NEWTON_TOLERANCE = 1e-4; /* of the null deviance; the next step would gain far less */
/* A row that is all but certain would otherwise leave a Newton step no curvature. */
static const double LEAST_WEIGHT = 1e-5;
static const double STALE_WEIGHTS = 0.1; /* the drift at which a Gram matrix is made anew */

typedef struct {
    const Run *run;
    const LassoProblem *problem;
    const bool *used;
    Quadratic quadratic;
    double count, null_deviance, deviance;

    double *fitted, *probabilities; /* [rows] */
    double *last_coefficients;      /* [columns] */
    float *rounded;                 /* [columns] */
} Path;

double lasso_deviance(bool logistic, double target, double fitted) {
    if (!logistic)
        return (target - fitted) * (target - fitted);
    double against = target > 0 ? -fitted : fitted;
    return 2 * (fmax(against, 0) + log1p(exp(-fabs(against))));
}

static void predict(const Path *path, double intercept, const double *coefficients, double *fitted) {
    const Matrix *rows = &path->problem->rows;
    if (matrix_is_sparse(rows)) {
        for (size_t row = 0; row < rows->rows; row++)
            fitted[row] = intercept;
        for (size_t j = 0; j < rows->columns; j++)
            if (coefficients[j] != 0)
                row_accumulate(&path->problem->columns, j, coefficients[j], fitted);
        return;
    }
    for (size_t j = 0; j < rows->columns; j++)
        path->rounded[j] = (float)coefficients[j];
    for (size_t row = 0; row < rows->rows; row++)
        fitted[row] = intercept + row_dot(rows, row, path->rounded);
}

/* Sets the probabilities and the deviance from the coefficients. A logarithm is taken only when the running
 * product of the rows' inverse likelihoods grows large. */
static void evaluate_logistic(Path *path) {
    predict(path, path->quadratic.intercept, path->quadratic.coefficients, path->fitted);
    double sum = 0, product = 1;
    for (size_t row = 0; row < path->problem->rows.rows; row++) {
        if (!path->used[row])
            continue;
        double fitted = path->fitted[row], odds = exp(-fabs(fitted));
        path->probabilities[row] = (fitted > 0 ? 1 : odds) / (1 + odds);
        sum += (fitted > 0) == (path->problem->targets[row] > 0) ? 0 : fabs(fitted);
        product *= 1 + odds;
        if (product > 1e300) {
            sum += log(product);
            product = 1;
        }
    }
    path->deviance = 2 * (sum + log(product));
}

static double logistic_weight(const Path *path, size_t row) {
    double probability = path->probabilities[row], variance = probability * (1 - probability);
    return !path->used[row] ? 0 : variance > LEAST_WEIGHT ? variance : LEAST_WEIGHT;
}

/* A Gram matrix is costly and any near one leads to the same optimum, so it is kept while it is near. */
static Status expand_logistic(Path *path, bool exact) {
    Quadratic *quadratic = &path->quadratic;
    size_t rows = path->problem->rows.rows;
    double drift = 0;
    for (size_t row = 0; row < rows; row++) {
        quadratic->residuals[row] =
            path->used[row] ? path->problem->targets[row] - path->probabilities[row] : 0;
        drift += fabs(logistic_weight(path, row) - quadratic->weights[row]);
    }
    if (exact || !quadratic->gram || drift > STALE_WEIGHTS * quadratic->weight_sum) {
        for (size_t row = 0; row < rows; row++)
            quadratic->weights[row] = logistic_weight(path, row);
        TRY(quadratic_take_weights(path->run, quadratic, false));
    }
    return quadratic_take_residuals(path->run, quadratic);
}

static double objective(const Path *path, double lambda) {
    const Quadratic *quadratic = &path->quadratic;
    double norm = 0;
    for (size_t i = 0; i < quadratic->working_count; i++) {
        size_t j = quadratic->working_set[i];
        norm += quadratic->spreads[j] * fabs(quadratic->coefficients[j]);
    }
    return path->deviance + 2 * lambda * norm;
}

/* Newton steps over the working set, each halved while it does harm. */
static Status solve_logistic(Path *path, double lambda) {
    Quadratic *quadratic = &path->quadratic;
    size_t columns = path->problem->rows.columns;
    double tolerance = STEP_TOLERANCE * path->null_deviance;
    for (size_t step = 0; step < NEWTON_LIMIT; step++) {
        double before = objective(path, lambda), last_intercept = quadratic->intercept;
        memcpy(path->last_coefficients, quadratic->coefficients, columns * sizeof(double));
        TRY(quadratic_solve(path->run, quadratic, lambda, tolerance));
        evaluate_logistic(path);
        size_t halvings = 0;
        for (; halvings < HALVING_LIMIT && !(objective(path, lambda) <= before + tolerance); halvings++) {
            quadratic->intercept = (quadratic->intercept + last_intercept) / 2;
            for (size_t j = 0; j < columns; j++)
                quadratic->coefficients[j] = (quadratic->coefficients[j] + path->last_coefficients[j]) / 2;
            evaluate_logistic(path);
        }
        TRY(expand_logistic(path, halvings > 0));
        if (before - objective(path, lambda) < NEWTON_TOLERANCE * path->null_deviance)
            break;
    }
    return STATUS_OK;
}

static Status solve(Path *path, double lambda) {
    Quadratic *quadratic = &path->quadratic;
    /* The strong rule: twice this lambda, less the last. */
    quadratic_admit(quadratic, lambda * (2 - 1 / PATH_RATIO), false);
    do {
        if (path->problem->logistic) {
            TRY(solve_logistic(path, lambda));
        } else {
            TRY(quadratic_solve(path->run, quadratic, lambda, STEP_TOLERANCE * path->null_deviance));
            path->deviance = fmax(path->null_deviance - quadratic->gain, 0);
        }
    } while (quadratic_admit(quadratic, lambda, true));
    return STATUS_OK;
}

/* Fits the intercept alone, and finds the lambda at which the first column would enter. */
static Status start(Path *path, double *lambda) {
    const LassoProblem *problem = path->problem;
    Quadratic *quadratic = &path->quadratic;
    double mean = 0;
    for (size_t row = 0; row < problem->rows.rows; row++)
        if (path->used[row])
            mean += (problem->targets[row] - mean) / ++path->count;
    quadratic->intercept = problem->logistic ? log(mean / (1 - mean)) : mean;
    for (size_t row = 0; row < problem->rows.rows; row++)
        if (path->used[row]) {
            quadratic->weights[row] = problem->logistic ? mean * (1 - mean) : 1;
            quadratic->residuals[row] = problem->targets[row] - mean;
            path->null_deviance +=
                lasso_deviance(problem->logistic, problem->targets[row], quadratic->intercept);
        }
    path->deviance = path->null_deviance;
    TRY(quadratic_take_weights(path->run, quadratic, true));
    TRY(quadratic_take_residuals(path->run, quadratic));
    quadratic_admit(quadratic, INFINITY, true);
    *lambda = 0;
    for (size_t j = 0; j < problem->rows.columns; j++)
        if (quadratic->spreads[j] > 0)
            *lambda = fmax(*lambda, fabs(quadratic->slopes[j]) / quadratic->spreads[j]);
    return STATUS_OK;
}

static size_t count_nonzero(const Quadratic *quadratic) {
    size_t nonzero = 0;
    for (size_t i = 0; i < quadratic->working_count; i++)
        nonzero += quadratic->coefficients[quadratic->working_set[i]] != 0;
    return nonzero;
}

static double aicc(const Path *path, size_t nonzero) {
    double n = path->count, freedom = (double)nonzero + 1;
    if (freedom >= n - 1)
        return INFINITY;
    return criterion_aicc(path->problem->logistic ? path->deviance : n * log(path->deviance / n), freedom,
                          (size_t)n);
}

static Status descend(Path *path, LassoFit *fit) {
    double lambda, least = INFINITY;
    TRY(start(path, &lambda));
    for (size_t step = 0, best_step = 0; step <= PATH_LENGTH; step++) {
        if (step > 0)
            TRY(solve(path, lambda *= PATH_RATIO));
        size_t nonzero = count_nonzero(&path->quadratic);
        double criterion = aicc(path, nonzero);
        if (step == 0 || criterion < least) {
            least = criterion;
            best_step = step;
            fit->intercept = path->quadratic.intercept;
            fit->nonzero = nonzero;
            fit->lambda = lambda / path->count;
            memcpy(fit->coefficients, path->quadratic.coefficients,
                   path->problem->rows.columns * sizeof(double));
        }
        if (lambda == 0 || path->deviance <= SATURATION * path->null_deviance ||
            (step >= best_step + PATIENCE && criterion > least + CLEAR_RISE))
            break;
    }
    return STATUS_OK;
}

Status lasso_fit(const Run *run, Arena *arena, const LassoProblem *problem, const bool *used, LassoFit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = problem->rows.rows, columns = problem->rows.columns;
    TRY(ALLOC(arena, fit->coefficients, columns));
    TRY(ALLOC(arena, fit->fitted, rows));
    Path path = {.run = run, .problem = problem, .used = used, .fitted = fit->fitted};
    TRY(quadratic_create(&scratch, problem, &path.quadratic));
    TRY(ALLOC(&scratch, path.probabilities, rows));
    TRY(ALLOC(&scratch, path.last_coefficients, columns));
    TRY(ALLOC(&scratch, path.rounded, columns));
    TRY(descend(&path, fit));
    fit->null_deviance = path.null_deviance;
    predict(&path, fit->intercept, fit->coefficients, fit->fitted);
    return STATUS_OK;
}

Status lasso_problem(Arena *arena, const Matrix *matrix, const double *targets, bool logistic,
                     LassoProblem *problem) {
    *problem = (LassoProblem){.rows = *matrix, .targets = targets, .logistic = logistic};
    return matrix_is_sparse(matrix) ? matrix_transpose(arena, matrix, &problem->columns) : STATUS_OK;
}

size_t lasso_memory(const Matrix *matrix) {
    size_t gram = matrix_is_sparse(matrix) ? 0 : matrix->columns * matrix->columns;
    return (4 * matrix->rows + 9 * matrix->columns) * sizeof(double) +
           gram * (sizeof(double) + sizeof(float));
}
