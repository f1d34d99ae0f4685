/* The themes while a refit works on them. A member is always compared with its theme less itself. */
#pragma once

#include "fit_rule.h"

typedef struct {
    const Run *run;
    const TrackingInput *input;
    Matrix points;   /* from tracks_points() */
    Tracks tracks;   /* with sums in place of centres, dense and rounded up to lanes */
    size_t capacity; /* the most themes that there is room for */

    /* By row. */
    float *row_squares; /* of its length */
    float *weights;     /* in a centre */
    int32_t *members;   /* the theme that it is a part of */
    int32_t *settled;   /* the one that it is loyal to */
    int32_t *choices;   /* the one that it would take */
    float *fits;        /* its cosine with that or, without one, with the nearest */

    /* By theme. */
    Fate *fates;
    float *squares;    /* of the sums' lengths */
    uint32_t *sizes;   /* members */
    float *affinities; /* [k][k]: the mean cosine of the first's members with the second */
} Tracker;

/* From a row's product with a sum, of which the row makes up `weight` times itself. */
static inline float cosine_with_sum(float product, float square, float weight, float row_square) {
    float rest = square - weight * (2 * product - weight * row_square);
    return rest > 1e-3F ? (product - weight * row_square) / sqrtf(rest) : 0;
}

/* Fills squares[sums->columns]. */
void tracker_measure_sums(const Matrix *sums, float *squares);

Status tracker_create(const Run *run, Arena *arena, const TrackingInput *input, Tracker *tracker);

Status tracker_inherit(Tracker *tracker);

/* The document from which on rows[count] are there, or 0 if they were there all along. */
Status novelty_find_onset(const Features *features, const uint32_t *rows, size_t count, size_t *onset);

/* From `members` to all that goes by theme. */
Status tracker_learn(Tracker *tracker);

/* Sets `choices` and `fits`. */
Status tracker_choose(Tracker *tracker);

/* In spreads: how far the members of one theme fall short of fitting another. */
static inline float tracker_gap(const Tracker *tracker, size_t from, size_t to) {
    return shortfall(&tracker->tracks, to, tracker->affinities[from * tracker->tracks.k + to]);
}

/* The cosine of one row with one theme. */
float tracker_fit(const Tracker *tracker, size_t row, size_t theme);

size_t tracker_live_count(const Tracker *tracker);

/* The same, but themes that a user has merged count once. */
size_t tracker_cluster_count(const Tracker *tracker);

/* Adds the themes that stand apart from those that there are. Needs what was learnt, and leaves it so. */
Status tracker_discover(Tracker *tracker);
