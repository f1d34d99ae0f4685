/* What the files of this folder share. clustering.h gives the order of the steps. */
#pragma once

#include "kindred/cluster/clustering.h"

/* renumber.c: drops empty clusters and numbers the rest by size; sets `sizes`. */
Status clustering_renumber(Arena *arena, const Features *features, Clustering *clustering);

/* fit_metrics.c: fills in the figures, and all that goes with them. */
Status clustering_measure(const Run *run, Arena *arena, const Features *features, bool angular,
                          size_t silhouette_sample, Clustering *clustering);

/* fit_metrics.c: the record of a measured clustering for which `k` was asked. Borrows nothing from it. */
Status clustering_trial(Arena *arena, const Clustering *clustering, size_t k, Trial *trial);

/* finish.c: sorts the trials, and marks the one of that k as chosen. */
void clustering_choose_trial(Clustering *clustering, size_t k);

/* Room for the longest list that a request may give, and for all that "auto" tries. */
enum { MOST_KS = 256 };

/* k_candidates.c: the k to try first, ascending and distinct; or just 0, for the algorithm to pick. */
typedef struct {
    size_t ks[MOST_KS], count;
    Criterion criterion;
    size_t drops_allowed; /* the search ends after this many worse k in a row; 0 tries them all */
    bool automatic;       /* the user gave no list of k */
    bool penalized;       /* fits are compared by penalized_silhouette() */
} KPlan;

KPlan clustering_plan(const ClusteringSpec *spec, const Shape *shape);

/* k_candidates.c: a silhouette less a penalty that grows with k and falls with the effective rows. */
size_t effective_rows(const Features *features);
double penalized_silhouette(double silhouette, size_t k, size_t rows);

/* clustering_tendency.c: true if the dense rows, in an order that is as good as random, are enough to judge
 * by and could well be one Gaussian or uniform cloud of any proportions. Linear in the rows, and otherwise
 * bounded. */
Status is_one_cloud(const Run *run, const Matrix *matrix, bool *one_cloud);

/* auto_tabular.c: if `k` is 0, the best by silhouette up to `max_k`. The state is that of kmeans or kmodes,
 * under "delegate.". */
Status tabular_fit(const Run *run, Arena *arena, const Features *features, size_t k, size_t max_k, Fit *fit);

Status tabular_predict(const Run *run, Arena *arena, const Bundle *state, const Features *features,
                       Assignments *assignments);

size_t tabular_memory(const Shape *shape);
