/* Dividing one cluster of a view into parts. A sample of it shapes the parts, and the rest are then placed in
 * batches, so that memory does not grow with its size beyond a few bytes a member. The view must have a fit,
 * and its snapshot's transaction must still be open. */
#pragma once

#include "kindred/cluster/subthemes.h"
#include "kindred/view/view.h"

/* The part that each of some documents is in. */
typedef struct {
    SequenceList sequences; /* ascending */
    int32_t *parts;         /* CLUSTER_NONE for one that has nothing in common with any */
    float *scores;          /* 0 to 1; 0.5 is an ordinary fit */
} Placements;

typedef struct {
    size_t k; /* parts are numbered from the largest down, by the sample */
    Placements members;
    Description description; /* clusters[k]: labels and terms that tell each part from the others */
} Division;

/* Divides the members that the view has taken and that are in `cluster`, which is an id, or the cluster count
 * for the unassigned. A `k` of 0 is chosen, and may be 1; a given one is lowered if they differ too little.
 * Nothing is cached. It takes up to a few seconds, and then about as long as predicting them. */
Status view_divide_cluster(View *view, const Run *run, Arena *arena, size_t cluster, size_t k,
                           Division *division);

/* The same, but as the cluster's list of sub-themes shows it. */
Status view_divide_as_listed(View *view, const Run *run, Arena *arena, size_t cluster, Division *division);

/* Their steps. */

typedef struct {
    Subthemes subthemes;
    Placements sample;
} Divider;

/* The taken members that are in the cluster and remain, in order of arrival. */
Status view_locate_cluster(View *view, Arena *arena, size_t cluster, MemberLocations *located);

/* How many documents shape the parts, at most. */
size_t divider_sample_size(const View *view);
Status divider_fit(View *view, const Run *run, Arena *arena, SequenceList sample, size_t k, Divider *divider);

/* Places all that are `wanted`, reading only those that `known` lacks. */
Status divider_place(View *view, const Run *run, Arena *arena, const Divider *divider,
                     const Placements *known, SequenceList wanted, Placements *placed);

/* From those of the sample that remain. Examples are places in the sample. */
Status divider_describe(View *view, const Run *run, Arena *arena, const Divider *divider,
                        Description *description);

/* As view_divide_cluster(), for any documents. */
Status view_divide_documents(View *view, const Run *run, Arena *arena, SequenceList documents, size_t k,
                             Division *division);
