/* Truncated singular value decomposition of a dense, sparse or shifted sparse matrix. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Rounds of subspace iteration that match scikit-learn's TruncatedSVD. Fewer are quicker and rougher. */
enum { SVD_ITERATIONS = 5 };

typedef struct {
    /* Dense [matrix.columns][dimensions]: the right singular vectors, strongest first, each with its largest
     * entry positive. Those beyond the matrix's rank are zero. */
    Matrix components;
    float *singular_values; /* [dimensions] */
} Svd;

/* `dimensions` is at least 1. O(iterations (stored + (rows + columns) dimensions) dimensions). */
Status svd_fit(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions, size_t iterations,
               Svd *svd);

/* Dense `matrix` x `components`. A row's result does not depend on the other rows, to the bit. */
Status svd_project(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *components,
                   Matrix *projected);

/* Both of those, where the components are not wanted. */
Status svd_reduce(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions, size_t iterations,
                  Matrix *reduced);

/* Much as svd_reduce(), in a fraction of the time, for a sparse matrix with no shift, where only the angles
 * and distances between the rows matter: the axes span the strongest directions, but are not those
 * directions. `iterations` is at least 1. */
Status svd_reduce_unordered(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                            size_t dimensions, size_t iterations, Matrix *reduced);

/* Peak bytes of svd_fit(). */
size_t svd_memory(size_t rows, size_t columns, size_t stored, size_t dimensions);
