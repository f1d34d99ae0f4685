/* How well a document fits a theme: how many spreads its cosine falls short of the members' typical one. */
#pragma once

#include "kindred/cluster/tracking.h"

#include <math.h>

static const float POOR_FIT = 2; /* from here on it may seed a new theme */

static inline float shortfall(const Tracks *tracks, size_t theme, float cosine) {
    return (tracks->typical[theme] - cosine) / tracks->spread[theme];
}

/* Unrelated texts are at right angles, which sets their scale. Embeddings have only their own scatter. */
static inline float spread_of(bool sparse, float typical, float variance) {
    float spread = sparse ? typical / 4 : fmaxf(sqrtf(fmaxf(variance, 0)), (1 - typical) / 8);
    return fmaxf(spread, 1e-4F);
}

/* Unit rows. Terms are weighed by sublinear TF-IDF, and unknown ones count towards the length: a document of
 * mostly unknown words must not pass for a good fit by the one word that it shares. */
Status tracks_points(const Run *run, Arena *arena, const Features *features, Matrix *points);

/* The theme for a document with these cosines[k], or CLUSTER_NONE. `settled` is its theme so far, or none.
 * `favours` [k] are added to the cosines of those that it fits, or are NULL. */
int32_t tracks_choose(const Tracks *tracks, const float *cosines, const float *favours, int32_t settled);

/* 0.5 is an ordinary fit. */
static inline float tracks_score(const Tracks *tracks, size_t theme, float cosine) {
    return cosine > 0 ? cosine / (cosine + fmaxf(tracks->typical[theme], 0)) : 0;
}
