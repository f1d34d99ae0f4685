/* A weighted least-squares lasso, solved by coordinate descent: the whole of a linear fit, or one Newton step
 * of a logistic one. The intercept is kept at its best by centring every column, which is done implicitly. */
#pragma once

#include "kindred/regression/lasso.h"

typedef struct {
    const LassoProblem *problem;
    double *weights;   /* [rows], 0 for those not used; set by the caller */
    double *residuals; /* [rows], weighted; set by the caller, and overwritten */
    double weight_sum, residual_sum;

    /* By column. */
    double *coefficients;
    double *spreads;            /* the penalty's factors; 0 shuts a column out */
    double *means, *curvatures; /* weighted: the mean, and the sum of squares about it */
    double *slopes;             /* the residuals' product with the centred column, when last taken */
    bool *working;

    uint32_t *working_set; /* the columns that descent visits */
    size_t working_count;
    double *gram; /* dense only: [columns][columns], weighted and centred */

    double intercept;
    double gain; /* the fall in the weighted sum of squares, over all steps so far */
} Quadratic;

Status quadratic_create(Arena *arena, const LassoProblem *problem, Quadratic *quadratic);

/* Call when the weights have changed, and then quadratic_take_residuals(). The first call, which needs the
 * weights to be equal, also sets the spreads. */
Status quadratic_take_weights(const Run *run, Quadratic *quadratic, bool first);
Status quadratic_take_residuals(const Run *run, Quadratic *quadratic);

/* Adds to the working set each column whose slope passes `lambda` times its spread, and says if any did.
 * With `refresh`, the slopes are taken anew. */
bool quadratic_admit(Quadratic *quadratic, double lambda, bool refresh);

/* Descends over the working set until no step gains more than `tolerance`. */
Status quadratic_solve(const Run *run, Quadratic *quadratic, double lambda, double tolerance);
