/* K-means on dense or sparse rows: the least sum of squared distances to k centres, which by angle are
 * held to unit length.
 *
 * 1. Several starts are made on a sample, by greedy k-means++ or at random (init.c, restarts.c).
 * 2. Rows move one at a time, by Hartigan's rule and not Lloyd's, which stops at more and worse minima
 *    (hartigan.c).
 * 3. The best starts have centres moved from where they do least to where a split gains most
 *    (relocate_centers.c).
 * 4. The winner converges on larger and larger samples, and last on all the rows (fit.c). With least effort
 *    it stops at a sample, and the other rows only join their nearest centres. */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/linalg/centers.h"

typedef enum {
    KMEANS_INIT_SPREAD,    /* greedy k-means++ */
    KMEANS_INIT_RANDOM,    /* k rows at random */
    KMEANS_INIT_PARTITION, /* each row to a cluster at random */
} KmeansInit;

typedef enum { KMEANS_EFFORT_NORMAL, KMEANS_EFFORT_LEAST } KmeansEffort;

typedef struct {
    int64_t restarts;
    int64_t max_iterations; /* passes over the rows, each time that they are left to settle */
    double tolerance;       /* they have settled when a pass gains less than this share of the objective */
    int init;
    int64_t patience; /* failed tries at relocating centres before giving up; 0 makes none */
    int effort;
} KmeansParams;

extern const Option kmeans_options[];

/* Everything left to the size of the data. */
KmeansParams kmeans_defaults(void);

/* One start, no relocating and a loose tolerance: for micro-clusters, and to start other methods. */
KmeansParams kmeans_quick(void);

typedef struct {
    int32_t *labels;  /* [rows], each row's nearest centre; with few distinct rows some clusters are empty */
    float *distances; /* [rows], squared, to that centre */
    Centers centers;  /* k of them, of unit length if angular */
    double objective; /* the sum of `distances` */
} Kmeans;

/* Needs a row and k >= 1. If `angular`, the rows must be of unit length or zero (matrix_unit_rows).
 * Unset parameters are settled from the size. Draws on the run's seed. */
Status kmeans_fit(const Run *run, Arena *arena, const Matrix *matrix, size_t k, bool angular,
                  const KmeansParams *params, Kmeans *kmeans);

/* These two have the signatures that an Algorithm wants; `params` is a KmeansParams. */
void kmeans_fill_defaults(void *params, const Shape *shape);
size_t kmeans_memory(const void *params, const Shape *shape);

/* For any algorithm that assigns new rows to the nearest mean. A row's score is its cosine with the centre if
 * angular, and otherwise 1 / (1 + its squared distance over the fit's mean squared distance).
 *
 * The state is the Centers "nearest" and "nearest.spread" (f32[1]: that mean, or -1 if angular). */

/* Fills in k, scores and state from a k-means, and takes its labels. */
Status centroids_from_kmeans(Arena *arena, const Kmeans *kmeans, size_t rows, bool angular, Fit *fit);

/* Fills in scores and state from the k and labels that `fit` has. Rows need not be of unit length. */
Status centroids_from_labels(const Run *run, Arena *arena, const Matrix *matrix, bool angular, Fit *fit);
size_t centroids_memory(const Shape *shape);

/* An Algorithm's `predict`: labels and scores. Rows need not be of unit length. */
Status centroids_predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                         const Features *features, Assignments *assignments);
