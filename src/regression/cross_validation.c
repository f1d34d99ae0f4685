#include "kindred/regression/regression.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/regression/lasso.h"

#include <math.h>

/* Fit 0 uses every row, and fit f leaves out fold f. */
enum { FITS = REGRESSION_FOLDS + 1 };

typedef struct {
    const Run *run;
    LassoProblem problem;
    uint8_t *folds; /* [rows], from 1 */
    Regression *regression;
    double deviances[FITS]; /* of the rows left out; for fit 0, of all */
    double null_deviance;
    atomic_uint finished;
} Validation;

static Status check_targets(const double *targets, size_t rows, bool logistic) {
    if (rows < REGRESSION_LEAST_DOCUMENTS)
        return FAIL_FIELD(STATUS_INVALID, "too_few_documents", "target",
                          "%zu documents have both a cluster and the target; a regression needs at least %d.",
                          rows, REGRESSION_LEAST_DOCUMENTS);
    size_t positives = 0, different = 0;
    for (size_t row = 0; row < rows; row++) {
        positives += targets[row] > 0;
        different += targets[row] != targets[0];
    }
    if (logistic && min_size(positives, rows - positives) < 2)
        return FAIL_FIELD(STATUS_INVALID, "class_too_small", "positive",
                          "%zu documents are in the positive class and %zu are not; a logistic regression "
                          "needs at least two of each.",
                          positives, rows - positives);
    if (different == 0)
        return FAIL_FIELD(STATUS_INVALID, "constant_target", "target",
                          "The target is %g in every document; choose a field that varies.", targets[0]);
    return STATUS_OK;
}

/* Each class is dealt out in turn, so that every fit sees both. */
static Status deal_folds(const Run *run, Arena *arena, const LassoProblem *problem, uint8_t **folds) {
    size_t rows = problem->rows.rows, dealt[2] = {0};
    uint32_t *order;
    TRY(all_rows(arena, rows, &order));
    TRY(ALLOC(arena, *folds, rows));
    Random random = random_stream(run->seed, 0);
    random_shuffle(&random, order, rows);
    for (size_t i = 0; i < rows; i++) {
        bool positive = problem->logistic && problem->targets[order[i]] > 0;
        (*folds)[order[i]] = (uint8_t)(1 + dealt[positive]++ % REGRESSION_FOLDS);
    }
    return STATUS_OK;
}

/* The deviance of the rows that were used, or of the others. Predictions are held to the range of the fitted
 * values: one short document, all of it a rare term, could otherwise outweigh every other. */
static double score(const LassoProblem *problem, const bool *used, bool of_used, const double *fitted) {
    double least = INFINITY, most = -INFINITY, deviance = 0;
    for (size_t row = 0; row < problem->rows.rows; row++)
        if (used[row]) {
            least = fmin(least, fitted[row]);
            most = fmax(most, fitted[row]);
        }
    for (size_t row = 0; row < problem->rows.rows; row++)
        if (used[row] == of_used)
            deviance += lasso_deviance(problem->logistic, problem->targets[row],
                                       fmin(fmax(fitted[row], least), most));
    return deviance;
}

static Status fit_without_fold(Validation *validation, size_t fold) {
    SCOPED(arena_free) Arena scratch = {0};
    const LassoProblem *problem = &validation->problem;
    bool *used;
    TRY(ALLOC(&scratch, used, problem->rows.rows));
    for (size_t row = 0; row < problem->rows.rows; row++)
        used[row] = validation->folds[row] != fold;
    LassoFit fit;
    TRY(lasso_fit(validation->run, &scratch, problem, used, &fit));
    validation->deviances[fold] = score(problem, used, fold == 0, fit.fitted);
    if (fold == 0) {
        validation->null_deviance = fit.null_deviance;
        validation->regression->intercept = fit.intercept;
        validation->regression->nonzero = fit.nonzero;
        memcpy(validation->regression->coefficients, fit.coefficients,
               problem->rows.columns * sizeof(double));
    }
    run_progress(validation->run, (double)(atomic_fetch_add(&validation->finished, 1) + 1) / FITS);
    return STATUS_OK;
}

static Status fit_folds(void *context, Chunk chunk) {
    for (size_t fold = chunk.begin; fold < chunk.end; fold++)
        TRY(fit_without_fold(context, fold));
    return STATUS_OK;
}

/* A copy in units of the largest, whose squares then neither overflow nor vanish. */
static Status scale_targets(Arena *arena, const double *targets, size_t rows, double **scaled, double *unit) {
    TRY(ALLOC(arena, *scaled, rows));
    *unit = 0;
    for (size_t row = 0; row < rows; row++)
        *unit = fmax(*unit, fabs(targets[row]));
    for (size_t row = 0; row < rows; row++)
        (*scaled)[row] = targets[row] / *unit;
    return STATUS_OK;
}

Status regression_fit(const Run *run, Arena *arena, const Matrix *regressors, const double *targets,
                      bool logistic, Regression *regression) {
    SCOPED(arena_free) Arena scratch = {0};
    TRY(check_targets(targets, regressors->rows, logistic));
    *regression = (Regression){.columns = regressors->columns};
    TRY(ALLOC(arena, regression->coefficients, regressors->columns));
    double *scaled, unit;
    TRY(scale_targets(&scratch, targets, regressors->rows, &scaled, &unit));
    Validation validation = {.run = run, .regression = regression};
    TRY(lasso_problem(&scratch, regressors, scaled, logistic, &validation.problem));
    TRY(deal_folds(run, &scratch, &validation.problem, &validation.folds));

    /* As many fits run at once as take half of the budget. */
    size_t affordable = run->memory_budget ? run->memory_budget / 2 / lasso_memory(regressors) : FITS;
    TRY(parallel_for(run, FITS, chunk_count(FITS, max_size(affordable, 1)), fit_folds, &validation));

    double null = validation.null_deviance, unseen = 0;
    for (size_t fold = 1; fold < FITS; fold++)
        unseen += validation.deviances[fold];
    regression->r2 = 1 - validation.deviances[0] / null;
    regression->oos_r2 = 1 - unseen / null;
    regression->intercept *= unit;
    for (size_t j = 0; j < regressors->columns; j++)
        regression->coefficients[j] *= unit;
    return STATUS_OK;
}
