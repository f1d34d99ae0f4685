/* Follows themes from one fit to the next. Documents are compared by angle, and differences are counted in
 * spreads: the scale of the cosines of a theme's members. docs/internals/monitors.md gives the rules.
 *
 * 1. A refit starts from the last partition, or from an algorithm's clusters matched to it
 *    (match_clusters.c).
 * 2. From the last partition, new themes are grown out of documents that fit poorly (new_themes.c). One is
 *    news if its documents crowd at the end of the stream (change_point.c).
 * 3. A pass or two of spherical k-means follows, in which a document keeps its theme unless another is
 *    clearly better.
 * 4. Themes that have become alike are merged, and those that have died out or exceed the limit are
 *    dropped (refit.c). */
#pragma once

#include "kindred/cluster/algorithm.h"

typedef enum {
    ROLE_SETTLED, /* the last fit saw it; it keeps its theme unless another is clearly better */
    ROLE_FRESH,   /* arrived since */
    ROLE_ANCHOR,  /* has left the window, and only says what its theme was about */
} RowRole;

typedef struct {
    const Features *features; /* whose documents are in order of arrival */
    size_t k;
    const int32_t *labels;   /* [rows], below k or CLUSTER_NONE; those of fresh rows are ignored */
    const uint8_t *roles;    /* [rows] */
    const bool *pinned;      /* [k]: a user has edited it, so it is not merged, divided or displaced */
    const int32_t *clusters; /* [k]: themes that a user has merged have the same, and are pinned */
    size_t max_k;            /* clusters; `proposed` is not held to it */
    bool fixed_k;            /* nothing is merged, and only a theme that is new is added */
    const Fit *proposed; /* an algorithm's clusters, to start from in place of the known themes; or NULL */
    bool young;          /* the known themes came from few documents, so changes to them are to be expected */
    bool reshaping;      /* `proposed` is by other settings, and only what has just arrived is news */
} TrackingInput;

/* The fewest documents in the window that keep a theme alive. */
enum { TRACKING_LEAST_LIVE = 3 };

typedef enum {
    FATE_LIVE,
    FATE_MERGED,
    FATE_FADED,
    FATE_CROWDED_OUT, /* its documents have no theme, but it keeps its track so that no other takes them */
    FATE_DORMANT, /* pinned, and with too few documents in the window; it keeps its track for when they return
                   */
} FateKind;

typedef struct {
    FateKind kind;
    int32_t related; /* the live theme that it was merged into, or the one that it was split from, or none */
    bool notable;    /* the documents changed; otherwise more of the same only gave a better view of them */
} Fate;

static inline bool fate_keeps_id(Fate fate) {
    return fate.kind == FATE_LIVE || fate.kind == FATE_DORMANT;
}

/* All that is needed to assign a document. */
typedef struct {
    size_t k;
    Matrix centers;          /* [columns][k or more], unit columns; sparse for sparse features */
    float *typical, *spread; /* [k]: of the members' cosines with the centre; a spread of 0 is no theme */
    float *floor;            /* [k]: the cosine that a document must exceed to fit */
} Tracks;

typedef struct {
    size_t k;                /* the input's themes, then the new ones */
    Fate *fates;             /* [k] */
    Assignments assignments; /* anchors have no theme */
    Tracks tracks;
} Tracking;

/* O(stored k) for each of a bounded number of passes. */
Status tracking_refit(const Run *run, Arena *arena, const TrackingInput *input, Tracking *tracking);

/* `settled` [features->documents] is each one's theme so far, or NULL. A row may fit no theme. */
Status tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                     const int32_t *settled, Assignments *assignments);

/* As tracks.k (u64), tracks.typical, tracks.spread and tracks.floor (f32) and the matrix tracks.centers. */
Status tracks_save(const Tracks *tracks, Bundle *bundle);
Status tracks_load(const Bundle *bundle, Tracks *tracks);
