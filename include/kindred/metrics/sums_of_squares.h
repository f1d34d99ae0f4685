/* Sums of squares about the clusters' means.
 *
 * Each header of this folder is one measure, and none knows how the clusters were found. Sums of squares,
 * silhouettes and information criteria judge them by their geometry, agreement by known labels, and
 * coherence by their top terms. */
#pragma once

#include "kindred/linalg/matrix.h"

typedef struct {
    size_t rows;        /* those with a cluster */
    uint32_t *sizes;    /* [k] */
    double *cluster_ss; /* [k] */
    Matrix means;       /* [k][columns], sparse if the rows are; unshifted; zero for an empty cluster */
    double within_ss;
    double between_ss_ratio; /* NAN when all rows are the same */
} Scatter;

/* Rows with a negative label are left out. O(stored + k * columns). */
Status scatter_measure(const Run *run, Arena *arena, const Matrix *matrix, const int32_t *labels, size_t k,
                       Scatter *scatter);
