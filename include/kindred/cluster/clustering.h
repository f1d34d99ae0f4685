/* From features to finished clusters, by any algorithm of algorithm.h.
 *
 * 1. A request that cannot work, or would outgrow its memory, is refused (fit_checks.c).
 * 2. The values of k to try are listed: the user's, or a grid for "auto" (k_candidates.c).
 * 3. Each is fitted and the best by the criterion is kept. "auto" then bisects the gaps beside the best,
 *    except by Bayes factor (sweep.c).
 * 4. Each fit loses its empty clusters, is numbered from the largest down (renumber.c) and is measured
 *    (fit_metrics.c). */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/metrics/silhouette.h"

/* The API's names, by Criterion; ends with NULL. */
extern const char *const criterion_names[];

typedef struct {
    const Algorithm *algorithm;
    void *params;             /* clustering_fit() settles them in place */
    const size_t *ks;         /* one, or several to choose from, in any order */
    size_t k_count;           /* 0 is "auto", and is right for an algorithm that takes no k */
    int criterion;            /* a Criterion, or OPTION_UNSET for the algorithm's default */
    size_t silhouette_sample; /* SILHOUETTE_DEFAULT_SAMPLE, SILHOUETTE_ALL or any number; 0 measures none */
    const Column *groups;     /* as in FitInput */
    size_t most_k;            /* caps the k that "auto" tries in a sweep; 0 does not */
    Guides guides;            /* only `given` and `closed` are needed before the fit */
} ClusteringSpec;

typedef struct {
    /* Only a given cluster can be empty, and all that goes by cluster is in the public numbering. There is at
     * least one Trial, in order of k. The state gains "clustering.numbers" (i32: the public number of each of
     * the algorithm's clusters, or CLUSTER_NONE). k is 0 if no row has a cluster. */
    Fit fit;
    int criterion;       /* the Criterion that chose among the trials, or OPTION_UNSET if none did */
    size_t chosen_trial; /* index into fit.trials */

    uint32_t *sizes;             /* [k] */
    double *cluster_within_ss;   /* [k]; NAN where there is no geometry */
    double *cluster_silhouettes; /* [k]; NAN where undefined, or where the sample missed the cluster */
    Matrix centers;              /* the means in the space that was clustered, as in Scatter */
    double *field_centers;       /* fields only: [k][features.matrix.columns], in the fields' own units */
    Silhouettes silhouettes;     /* `rows` are the features' */
} Clustering;

/* The exact size of some features, with a k of 0. */
Shape shape_of(const Features *features);

/* Refuses a source, a k or a criterion that the algorithm does not take, a k above the rows, and work beyond
 * the memory budget (0 is no limit). For use before queueing, with an estimate; shape->k is ignored. */
Status clustering_check(const ClusteringSpec *spec, const Shape *shape, size_t memory_budget);

/* Its checks of k and the criterion alone. */
Status clustering_check_choice(const ClusteringSpec *spec, size_t rows);

/* Peak bytes beyond the features, one fit at a time. A sweep runs more at once only within the budget. */
size_t clustering_memory(const ClusteringSpec *spec, const Shape *shape);

/* Checks again, with the exact shape. Warnings go to the run. The result may point into `features`. */
Status clustering_fit(const Run *run, Arena *arena, const ClusteringSpec *spec, const Features *features,
                      Clustering *clustering);

/* A Fit as an algorithm receives it: zeroed, with every figure NAN and its state in `arena`. */
Fit fit_blank(Arena *arena);

/* Finishes a Fit that was made some other way, such as by cutting a tree. Its arrays are changed in place. */
Status clustering_finish(const Run *run, Arena *arena, const Features *features, const Fit *fit, bool angular,
                         size_t silhouette_sample, Clustering *clustering);

/* In the public numbering, from a finished fit's state; weights are [rows][public k]. A row that falls to a
 * cluster that was dropped goes to its heaviest kept one, or without weights to none. */
Status clustering_predict(const Run *run, Arena *arena, const Algorithm *algorithm, const void *params,
                          const Bundle *state, const Features *features, Assignments *assignments);
