/* A row-major lower triangle is a column-major upper one, so LAPACK needs no transposed copy. */
#include "kindred/linalg/cholesky.h"

#include <cblas.h>
#include <lapacke.h>

void scatter_add(const double *rows, size_t count, size_t columns, double *scatter) {
    int size = (int)columns;
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, size, (int)count, 1, rows, size, 1, scatter, size);
}

bool cholesky_invert(double *covariance, size_t columns) {
    int size = (int)columns;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, covariance, size) == 0 &&
           LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, covariance, size) == 0;
}
