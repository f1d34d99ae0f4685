/* Follows themes from one fit to the next. A refit is `auto` (src/cluster/themes) started from the last
 * partition. docs/internals/monitors.md gives the rules.
 *
 * 1. The window is embedded as for a model, and fresh documents join the nearest theme (sample.c).
 * 2. A group of documents that crowd together in time, and are unlike every theme, becomes a new one
 *    (new_themes.c).
 * 3. Spherical k-means runs from there, beside a fresh fit whose themes replace any that they clearly better
 *    (reshape.c).
 * 4. The themes are matched to the known ones by the documents that they share (identity.c).
 * 5. `auto`'s classifier learns them and assigns every document, which keeps its theme unless another is
 *    clearly better. Themes that have died out or exceed the limit are dropped (fading.c). */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "kindred/cluster/steering.h"

typedef enum {
    ROLE_SETTLED, /* the last fit saw it */
    ROLE_FRESH,   /* arrived since */
    ROLE_ANCHOR,  /* has left the window, and only says what its theme was about */
} RowRole;

typedef struct {
    bool pinned;     /* a user has edited it, so it keeps its documents, and is not merged or displaced */
    bool of_copies;  /* it is the copies of one text */
    int32_t cluster; /* themes that a user has merged have the same, and are pinned */
} KnownTheme;

typedef struct {
    const Features *features; /* whose documents are in order of arrival */
    const int64_t *times;     /* [rows] */
    const uint8_t *roles;     /* [rows] */
    const int32_t *labels;    /* [rows], below k or CLUSTER_NONE, which a fresh row has */
    size_t k;
    const KnownTheme *known; /* [k] */
    size_t max_k;            /* clusters; `proposed` is not held to it */
    size_t given_k;          /* the number of themes to keep up, new ones aside; 0 leaves it to the data */
    double usual_k;          /* the last refit's, or 0 */
    const Fit *proposed;     /* an algorithm's clusters, to take the place of the known themes; or NULL */
    Steering steering;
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
    Bundle state;
} Tracks;

typedef struct {
    size_t k;                /* the input's themes, then the new ones */
    Fate *fates;             /* [k] */
    Assignments assignments; /* anchors have no theme */
    Tracks tracks;
    double usual_k; /* the number of themes that fresh fits have been choosing */
    bool *steered;  /* [rows]: it was moved, or has followed one that was */
} Tracking;

/* Takes about as long as a fit by `auto`. */
Status tracking_refit(const Run *run, Arena *arena, const TrackingInput *input, Tracking *tracking);

/* Its peak bytes, for a shape whose k is the most that a fresh fit may find. */
size_t tracking_memory(const Shape *shape);

/* `settled` [features->documents] is each one's theme so far, or NULL. A row may fit no theme. Makes
 * followed[rows], or leaves it NULL: whether each has followed a move. */
Status tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                     const int32_t *settled, Assignments *assignments, bool **followed);

bool tracks_is_of_copies(const Tracks *tracks, size_t track);

/* As tracks.k (u64), and the state under "tracks.state.". The second borrows from the bundle. */
Status tracks_save(const Tracks *tracks, Bundle *bundle);
Status tracks_load(const Bundle *bundle, Tracks *tracks);
