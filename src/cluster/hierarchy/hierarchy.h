/* Hierarchical clustering: a tree is built once, and cut at any k.
 *
 * linkage.c picks the method. Single linkage, which HDBSCAN also uses, is a minimum spanning tree. The
 * others merge by the nearest-neighbour chain (nn_chain.c), with costs from centres (ward_dense.c,
 * ward_sparse.c) or by Lance and Williams' formula (lance_williams.c). Heights are SciPy's, but rows of
 * distances are kept only where that is quicker. Many rows may first be reduced to micro-clusters. tree.c
 * stores and cuts the result, and a new row goes to the nearest mean or the nearest exemplar. */
#pragma once

#include "linkage.h"

typedef enum { METRIC_EUCLIDEAN, METRIC_COSINE } Metric;

#define METRIC_CHOICES CHOICES("euclidean", "cosine")

/* Cosine for text, and Euclidean for the rest, unless it is set. */
void metric_settle(int *metric, const Shape *shape);

/* The rows between which Euclidean distances are taken: for cosine, scaled to unit length. */
Status metric_space(const Run *run, Arena *arena, int metric, const Features *features, Matrix *space);
size_t metric_memory(int metric, const Shape *shape);

/* The most rows of this shape that may each be compared with all the others, given that many steps. */
size_t pairwise_row_limit(const Shape *shape, double steps);

/* Each algorithm's table names the members that it uses. */
typedef struct {
    int metric;
    int linkage;
    int64_t micro_clusters;
    int64_t leaves, restarts;
} HierarchyParams;

/* Cuts `fit->tree` into k clusters and fills in the rest of the fit. `index` is as for exemplars_learn(). */
Status hierarchy_finish(const Run *run, Arena *arena, const FitInput *input, const Matrix *space,
                        const PointIndex *index, Fit *fit);

/* By the nearest row under single linkage, and otherwise by the nearest mean. */
Status hierarchy_predict(const Run *run, Arena *arena, const void *params, const Bundle *state,
                         const Features *features, Assignments *assignments);

typedef struct {
    Matrix means; /* one for each cluster that has rows; sparse if the rows are */
    uint32_t *sizes;
    uint32_t *row_clusters;
} MicroClusters;

/* micro_clusters.c: at most `count` of them, by a quick k-means; `angular` is as for kmeans_fit(). */
Status micro_clusters_find(const Run *run, Arena *arena, const Matrix *matrix, size_t count, bool angular,
                           MicroClusters *micro);

/* exemplars.c: stores the rows of `space` with the fit's labels and scores. `index`, which may be NULL, holds
 * all of them and lasts as long as the fit. A new row's score is its exemplar's, halved at its cluster's
 * radius. */
Status exemplars_learn(const Run *run, Arena *arena, const Matrix *space, const PointIndex *index,
                       const float *radii, Fit *fit);

/* If `bounded`, a row beyond the radius is noise. So is one whose exemplar is. */
Status exemplars_assign(const Run *run, Arena *arena, const Bundle *state, const Matrix *space, bool bounded,
                        Assignments *assignments);
