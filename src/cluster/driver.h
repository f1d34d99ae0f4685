/* What the parts of the clustering driver share. */
#pragma once

#include "kindred/cluster/clustering.h"

/* numbering.c: drops empty clusters and numbers the rest by size; sets `sizes`. */
Status clustering_renumber(Arena *arena, const Features *features, Clustering *clustering);

/* measure.c: fills in the figures, and all that goes with them. */
Status clustering_measure(const Run *run, Arena *arena, const Features *features, bool angular,
                          size_t silhouette_sample, Clustering *clustering);

/* measure.c: the record of a measured clustering for which `k` was asked. Borrows nothing from it. */
Status clustering_trial(Arena *arena, const Clustering *clustering, size_t k, Trial *trial);

/* plan.c: the k to try first, ascending and distinct; or the one number 0, for the algorithm to pick. */
enum { MOST_KS = 256 };

typedef struct {
    size_t ks[MOST_KS], count;
    Criterion criterion;
    size_t drops_allowed; /* the search ends after this many worse k in a row; 0 tries them all */
    bool automatic;       /* the list is ours, not the user's */
    bool discounted;      /* so is the criterion, silhouette, which then goes by plan_merit() */
} Plan;

Plan clustering_plan(const ClusteringSpec *spec, const Shape *shape);

/* plan.c: the rows that a discount is reckoned from, and a silhouette less that discount. */
size_t plan_evidence(const Features *features);
double plan_merit(double silhouette, size_t k, size_t evidence);
