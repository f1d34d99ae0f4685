/* Whether clusters explain a field: a lasso on the clusters, against one on the raw features.
 *
 * regressors.c makes either matrix. cross_validation.c fits it once on all the rows and once without each
 * fold. Every fit chooses its own penalty by AICc, so the out-of-sample R squared is of rows that had no
 * part in that choice. */
#pragma once

#include "kindred/cluster/algorithm.h"

enum { REGRESSION_FOLDS = 5, REGRESSION_LEAST_DOCUMENTS = 2 * REGRESSION_FOLDS };

/* R squared is the share of the deviance that is explained, which for a linear fit is of the squares. */
typedef struct {
    size_t columns, nonzero;
    double intercept;
    double *coefficients; /* [columns] */
    double r2;
    double oos_r2; /* each row predicted by a path, and a choice on it, that did not see the row */
} Regression;

/* targets[regressors->rows] are finite, and 0 or 1 if logistic. Refuses too few rows, a constant target and a
 * class of one. The folds come from the run's seed and the targets, so two calls share them. */
Status regression_fit(const Run *run, Arena *arena, const Matrix *regressors, const double *targets,
                      bool logistic, Regression *regression);

/* A column for each of k clusters and a row for each of chosen[count], which index the assignments and have a
 * cluster: the weights if `weighted`, and otherwise a 1 for the cluster. */
Status regressors_from_clusters(Arena *arena, const Assignments *assignments, size_t k, bool weighted,
                                const uint32_t *chosen, size_t count, Matrix *regressors);

/* The raw features of rows[count] of `features`, which were made from `dataset`: term proportions, the
 * vector, or the dataset's columns other than `target`, with one for each level of a categorical field. */
Status regressors_from_features(Arena *arena, const Dataset *dataset, const Features *features,
                                const char *target, const uint32_t *rows, size_t count, Matrix *regressors);
