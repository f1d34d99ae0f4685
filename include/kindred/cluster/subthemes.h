/* Divides the rows of one cluster into sub-themes: by `auto`'s method, but into as few as the rows support,
 * which may be one, and with no row left out for fitting poorly. */
#pragma once

#include "kindred/cluster/algorithm.h"

/* It assigns any row with the same columns, and borrows nothing. */
typedef struct {
    size_t k; /* at least 1; numbered from the largest down */
    const Algorithm *algorithm;
    void *params;
    Bundle state;
} Subthemes;

/* A `k` of 0 is chosen. There are fewer than `k` if the rows do not differ enough. */
Status subthemes_fit(const Run *run, Arena *arena, const Features *features, size_t k, Subthemes *subthemes);

/* For a `k` above 1. A row that has nothing in common with any gets CLUSTER_NONE. */
Status subthemes_assign(const Run *run, Arena *arena, const Subthemes *subthemes, const Features *features,
                        Assignments *assignments);
