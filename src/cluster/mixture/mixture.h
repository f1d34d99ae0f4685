/* A mixture of Gaussians, fitted by EM to maximise the likelihood of the rows.
 *
 * The E step shares each row among the components by their densities, and the M step takes their weights,
 * means and covariances from those shares. A covariance is kept as its inverse Cholesky factor, so a
 * density needs no solve. Unlike the textbook's, the M step skips rows that barely belong to a component,
 * and adds a floor to each variance. Starts and stopping are in ../algorithms/gmm.c. */
#pragma once

#include "kindred/linalg/simd_panels.h"

/* The numbers are stored. */
typedef enum { COVARIANCE_SPHERICAL, COVARIANCE_DIAGONAL, COVARIANCE_FULL } Covariance;

/* A full whitener's rows and columns are padded with zeros to a multiple of this. */
enum { WHITENER_TILE = 4 };

typedef struct {
    Covariance covariance;
    size_t k, columns;
    float *means; /* [k][columns] */
    /* [k][whitener_size]. Full: the inverse of the covariance's lower Cholesky factor. Otherwise one over
     * each column's standard deviation. */
    float *whiteners;
    float *log_peaks; /* [k]: the log of the weight times the density at the mean; -infinity if it is empty */
} Mixture;

static inline size_t whitener_width(size_t columns) {
    return (columns + WHITENER_TILE - 1) / WHITENER_TILE * WHITENER_TILE;
}

static inline size_t whitener_size(Covariance covariance, size_t columns) {
    return covariance == COVARIANCE_FULL ? whitener_width(columns) * whitener_width(columns) : columns;
}

typedef struct {
    Panels weights; /* [rows][k]: how much of each row belongs to each component */
    float *peaks;   /* [rows]: the greatest log of a component's weight times its density */
    double log_likelihood;
} Memberships;

Status memberships_create(Arena *arena, size_t rows, size_t k, Memberships *memberships);

/* The E step. A row's weights do not depend on the other rows. */
Status mixture_expect(const Run *run, const Mixture *mixture, const Panels *rows, Memberships *memberships);

/* The M step. The old means must be near the new, as they are the origins of its sums. floors[columns] are
 * added to the variances. */
Status mixture_maximize(const Run *run, const Matrix *rows, const Panels *weights, const double *floors,
                        Mixture *mixture);
