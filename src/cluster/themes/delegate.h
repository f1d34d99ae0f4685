/* Tables and coordinates have no themes: they go to k-means or, with categories, to k-prototypes. */
#pragma once

#include "kindred/cluster/algorithm.h"

/* If `k` is 0, the best by silhouette up to `max_k`. The state is the delegate's, under "delegate.". */
Status delegate_fit(const Run *run, Arena *arena, const Features *features, size_t k, size_t max_k, Fit *fit);

Status delegate_predict(const Run *run, Arena *arena, const Bundle *state, const Features *features,
                        Assignments *assignments);

size_t delegate_memory(const Shape *shape);
