/* Covariance matrices, in double precision and row-major, of which only the lower triangle is used. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* scatter[columns][columns] += rows' * rows, for rows[count][columns]. */
void scatter_add(const double *rows, size_t count, size_t columns, double *scatter);

/* Replaces a covariance with the inverse of its Cholesky factor, which maps its Gaussian to the standard one.
 * False, leaving rubbish, if it is not positive definite. O(columns^3). */
bool cholesky_invert(double *covariance, size_t columns);
