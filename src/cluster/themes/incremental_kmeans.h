/* Spherical k-means that is taken a step at a time: from given labels, with merges between the passes. The
 * moves are those of ../kmeans/hartigan.c, one row at a time by the exact change in the sum of the lengths of
 * the clusters' sums (Dhillon, Guan and Kogan, 2002). */
#pragma once

#include "kindred/base/random.h"
#include "kindred/linalg/matrix.h"

typedef struct {
    const Matrix *points; /* dense or sparse; unit rows, or zero */
    size_t k;
    int32_t *labels; /* [rows] */
    Matrix sums;     /* [columns][k, rounded up to lanes] */
    float *lengths;  /* [sums.columns]: of the sums */
} IncrementalKmeans;

/* Takes over labels[rows], each below k or negative for a row that the first pass is to place. */
Status incremental_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels,
                          IncrementalKmeans *kmeans);

/* The same from labels drawn at random. */
Status incremental_create_random(Arena *arena, const Matrix *points, size_t k, Random random,
                                 IncrementalKmeans *kmeans);

/* Passes over the rows until that gains little, at most `passes` times. O(passes stored k). If a row is not
 * placed or a cluster is empty, every row first joins its nearest cluster, and the farthest start the empty
 * ones. */
Status incremental_converge(const Run *run, IncrementalKmeans *kmeans, size_t passes);

/* Goes on to other `points`, with the same columns: each joins its nearest cluster, and then come up to
 * `passes`. Takes over labels[points->rows]. */
Status incremental_extend(const Run *run, IncrementalKmeans *kmeans, const Matrix *points, int32_t *labels,
                          size_t passes);

/* Merges the pairs that cost the objective least until `k` clusters are left. Every row must be placed. */
Status incremental_merge(const Run *run, IncrementalKmeans *kmeans, size_t k);

/* The mean cosine of a row with its cluster's sum. */
double incremental_objective(const IncrementalKmeans *kmeans);
