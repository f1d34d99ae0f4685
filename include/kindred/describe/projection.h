/* Two-dimensional maps of a few thousand rows. */
#pragma once

#include "kindred/features/features.h"

typedef struct {
    const char *method; /* "pca" or "neighbours" */
    Matrix points;      /* dense [rows][2] */
} Projection;

/* Numeric tables get their first two principal components. Anything else would be one blob that way, so it
 * gets a layout that keeps neighbours, and the members of each cluster, together. `labels` [rows] are below
 * k or negative. */
Status projection_make(const Run *run, Arena *arena, const Features *features, const int32_t *labels,
                       size_t k, Projection *projection);
