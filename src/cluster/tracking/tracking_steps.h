/* What the steps of a refit share. A member is always compared with its theme less itself. */
#pragma once

#include "kindred/base/random.h"
#include "kindred/cluster/tracking.h"

#include <math.h>

/* A document fits a theme by how many spreads its cosine falls short of the members' typical one. */
static const float POOR_FIT = 2; /* from here on it may seed a new theme */

static inline float shortfall(const Tracks *tracks, size_t theme, float cosine) {
    return (tracks->typical[theme] - cosine) / tracks->spread[theme];
}

/* Unrelated texts are at right angles, which sets their scale. Embeddings have only their own scatter. */
static inline float spread_of(bool sparse, float typical, float variance) {
    float spread = sparse ? typical / 4 : fmaxf(sqrtf(fmaxf(variance, 0)), (1 - typical) / 8);
    return fmaxf(spread, 1e-4F);
}

/* assign.c: unit rows. Terms are weighed by sublinear TF-IDF, and unknown ones count towards the length: a
 * document of mostly unknown words must not pass for a good fit by the one word that it shares. An
 * encoder's vector follows the terms. */
Status tracks_points(const Run *run, Arena *arena, const Features *features, Matrix *points);

/* The theme for a document with these cosines[k], or CLUSTER_NONE. `settled` is its theme so far, or none.
 * `priors` [k] are added to the cosines of those that it fits, or are NULL. */
int32_t tracks_choose(const Tracks *tracks, const float *cosines, const float *priors, int32_t settled);

/* 0.5 is an ordinary fit. */
static inline float tracks_score(const Tracks *tracks, size_t theme, float cosine) {
    return cosine > 0 ? cosine / (cosine + fmaxf(tracks->typical[theme], 0)) : 0;
}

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
    int32_t *settled;   /* the one that it keeps unless another is clearly better */
    int32_t *choices;   /* the one that it would take */
    float *fits;        /* its cosine with that or, without one, with the nearest */

    /* By theme. */
    Fate *fates;
    float *squares;    /* of the sums' lengths */
    uint32_t *sizes;   /* members */
    float *affinities; /* [k][k]: the mean cosine of the first's members with the second */
} ThemeState;

static inline bool is_pinned(const ThemeState *state, size_t theme) {
    return theme < state->input->k && state->input->pinned[theme];
}

/* From a row's product with a sum, of which the row makes up `weight` times itself. */
static inline float cosine_with_sum(float product, float square, float weight, float row_square) {
    float rest = square - weight * (2 * product - weight * row_square);
    return rest > 1e-3F ? (product - weight * row_square) / sqrtf(rest) : 0;
}

/* Fills squares[sums->columns]. */
void column_squared_norms(const Matrix *sums, float *squares);

Status theme_state_create(const Run *run, Arena *arena, const TrackingInput *input, ThemeState *state);

Status match_proposed_clusters(ThemeState *state);

/* change_point.c: the document at which rows[count] became common, or 0 if their share never rose. */
Status find_change_point(const Features *features, const uint32_t *rows, size_t count, size_t *onset);

/* Recomputes the centres, sizes, spreads and affinities from `members`. */
Status theme_state_update(ThemeState *state);

/* Sets `choices` and `fits`. */
Status theme_state_choose(ThemeState *state);

/* In spreads: how far the members of one theme fall short of fitting another. */
static inline float theme_state_gap(const ThemeState *state, size_t from, size_t to) {
    return shortfall(&state->tracks, to, state->affinities[from * state->tracks.k + to]);
}

/* The cosine of one row with one theme. */
float theme_state_cosine(const ThemeState *state, size_t row, size_t theme);

size_t theme_state_live_count(const ThemeState *state);

/* The same, but themes that a user has merged count once. */
size_t theme_state_cluster_count(const ThemeState *state);

/* new_themes.c: adds the themes that stand apart from those that there are. The state is up to date before
 * and after. */
Status find_new_themes(ThemeState *state);

enum { CANDIDATE_COUNT = 32 };

/* Groups of documents that would fit each other clearly better than they fit their themes. They may overlap.
 */
typedef struct {
    uint32_t *memberships;        /* [rows]: a bit for each candidate */
    float gains[CANDIDATE_COUNT]; /* in squared cosines */
} Candidates;

/* new_theme_candidates.c: needs the state's `choices`. */
Status candidates_grow(const ThemeState *state, Arena *arena, Random *random, Candidates *candidates);
