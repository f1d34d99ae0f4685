/* Linear and logistic lasso: the point of the regularisation path with the least AICc.
 *
 * It minimises deviance / 2 + lambda sum_j sd_j |beta_j| with a free intercept, so the columns' units and
 * origins, and a sparse matrix's shift, change nothing. The method is glmnet's (Friedman, Hastie and
 * Tibshirani 2010): coordinate descent down a path of lambdas, inside Newton steps if logistic. Unlike glmnet
 * it chooses by AICc, and stops the path once that has clearly turned. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Shared by any number of fits at once. */
typedef struct {
    Matrix rows;
    Matrix columns;        /* the transpose, if `rows` is sparse */
    const double *targets; /* [rows]; 0 or 1 if logistic */
    bool logistic;
} LassoProblem;

typedef struct {
    double intercept;
    double *coefficients; /* [columns] */
    size_t nonzero;
    double lambda;        /* for each row used, as in glmnet */
    double null_deviance; /* of the rows used, by the intercept alone */
    double *fitted;       /* [rows], used or not: the predicted value, or log odds */
} LassoFit;

Status lasso_problem(Arena *arena, const Matrix *matrix, const double *targets, bool logistic,
                     LassoProblem *problem);

/* Fits to the rows for which used[rows] is true, of which there must be some, and of both classes if
 * logistic. Runs on the calling thread. Sparse: O(stored) a sweep. Dense: O(rows columns^2) for the Gram
 * matrix, and then O(columns^2) a sweep. */
Status lasso_fit(const Run *run, Arena *arena, const LassoProblem *problem, const bool *used, LassoFit *fit);

/* Peak bytes of one lasso_fit(). */
size_t lasso_memory(const Matrix *matrix);

/* One row's squared error, or twice its negative log likelihood. */
double lasso_deviance(bool logistic, double target, double fitted);
