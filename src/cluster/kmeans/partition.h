/* The state that k-means improves: rows divided among k clusters, with each cluster's sum kept up to date. */
#pragma once

#include "kindred/base/random.h"
#include "kindred/cluster/kmeans.h"

typedef struct {
    const Matrix *matrix;
    size_t k;
    bool angular;
    int32_t *labels;  /* [rows] */
    float *distances; /* [rows], as of the last partition_assign() */

    uint32_t *sizes;
    double *sums;       /* dense rows: [k][columns]. Sparse rows keep theirs in the centres' table. */
    double *squares;    /* [stride], the squared norms of the sums */
    double row_squares; /* the sum of the rows' squared norms */

    /* As of the last partition_update_centers(), and read by many threads at once. */
    Centers centers;
    float *join_weights; /* [stride]: joining a cluster costs about this times the squared distance to it */
    bool *changed;       /* [k], since then */
    float *point;        /* [columns], working space */
} Partition;

Status partition_create(Arena *arena, const Matrix *matrix, size_t k, bool angular, Partition *partition);

/* Labels each row with its nearest centre, then gives each empty cluster the farthest row, if there is one
 * that is not on a centre already. Centres of clusters left empty become absent. */
Status partition_assign(const Run *run, Partition *partition, Centers *centers);

/* Makes the sums and the centres from the labels. */
Status partition_rebuild(const Run *run, Partition *partition);

/* Brings the centres up to the sums. */
void partition_update_centers(Partition *partition);

/* Moves the row if that lowers the objective. */
void partition_try_move(Partition *partition, size_t row, size_t target);

double partition_objective(const Partition *partition);

/* What the objective falls by if a row at this squared distance from its centre leaves the cluster. */
float partition_leave_gain(const Partition *partition, size_t cluster, float distance);

/* init.c: gives a blank partition its first clusters. */
Status partition_init(const Run *run, Partition *partition, KmeansInit init, Random *random);

/* hartigan.c: moves rows until few gain by it, or until there is no hope of an objective below `to_beat`. */
Status partition_hartigan(const Run *run, Partition *partition, const KmeansParams *params, double to_beat);

/* relocate_centers.c: takes centres from where they do least and splits other clusters with them. */
Status partition_relocate(const Run *run, Partition *partition, const KmeansParams *params, Random *random);

/* restarts.c: gives a blank partition the best of `params->restarts` starts. */
Status partition_best_restart(const Run *run, Partition *partition, const KmeansParams *params);

/* params.c: how many of the rows are searched for a good start. */
size_t kmeans_search_rows(const KmeansParams *params, const Shape *shape);

/* params.c: how many of the rows the centres converge on in the end. */
size_t kmeans_fitted_rows(const KmeansParams *params, const Shape *shape);

/* params.c: how many of the starts, at most, go on to have their centres relocated. */
size_t kmeans_finalists(size_t starts, const Shape *shape);
