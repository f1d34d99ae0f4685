/* The documents that are shown with a cluster. */
#pragma once

#include "kindred/view/view.h"

/* As much of a text as is shown. */
Str example_excerpt(Str text);

/* Adds that as `text`, and `truncated` if there is more. */
void example_add_excerpt(cJSON *example, Str text);

/* A document that is gone has an absent id. */
typedef Status (*DocumentFinder)(void *context, Str id, Arena *arena, Document *found);

/* Adds to the cluster's `examples` the first few of a summary's `stored` ones that are found. */
Status examples_add_stored(cJSON *cluster, const cJSON *stored, DocumentFinder find, void *context);

/* The same from the corpus. Under a filter, only those that pass and are still in the cluster, and then its
 * most typical others. */
Status examples_add(cJSON *cluster, View *view, size_t id, const cJSON *stored, const ClusterCounts *counts);
