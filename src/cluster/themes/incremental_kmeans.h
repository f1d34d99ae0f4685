/* Spherical k-means that moves one row at a time, by the exact change in the sum of the lengths of the
 * clusters' sums (Dhillon, Guan and Kogan, 2002). It goes on where batch iterations stall, and fills an empty
 * cluster at the first chance. One partition is worked on by one thread. */
#pragma once

#include "kindred/base/random.h"
#include "kindred/linalg/matrix.h"

typedef struct {
    const Matrix *points; /* dense or sparse; unit rows, or zero */
    size_t k;
    int32_t *labels;      /* [rows] */
    Matrix sums;          /* [columns][k, rounded up to lanes] */
    float *squares;       /* [sums.columns]: each sum's squared length */
    float *lengths;       /* and its length */
    float *dots, *gains;  /* [sums.columns], scratch */
    float *point_squares; /* [rows] */
    uint8_t *rests;       /* [rows]: the passes that a row which is safely placed will sit out */
} IncrementalKmeans;

/* Takes over labels[rows], each below k or negative for a row that the first pass is to place. */
Status incremental_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels,
                          IncrementalKmeans *kmeans);

/* The same from labels drawn at random. */
Status incremental_create_random(Arena *arena, const Matrix *points, size_t k, Random random,
                                 IncrementalKmeans *kmeans);

/* Passes over the rows until hardly any move, at most `passes` times. O(passes stored k). */
Status incremental_converge(const Run *run, IncrementalKmeans *kmeans, size_t passes);

/* Merges the pairs that cost the objective least until `k` clusters are left. Every row must be placed. */
Status incremental_merge(const Run *run, IncrementalKmeans *kmeans, size_t k);

/* The mean cosine of a row with its cluster's sum. */
double incremental_objective(const IncrementalKmeans *kmeans);
