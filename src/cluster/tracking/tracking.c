/* One refit: discovery, while the fresh documents have not yet pulled any centre their way; a few passes of
 * spherical k-means in which settled documents are slow to move; then merging, fading and keeping to the
 * limit. */
#include "tracker.h"

enum { PASSES = 2, LEAST_LOOSENED = 10 };

/* Gaps in spreads, both ways: for themes that users know, for those that they have not seen yet, and for an
 * algorithm's clusters while they are more than so few documents can be trusted to show. */
static const float ALIKE = 1, ALIKE_AT_BIRTH = 1.8F, ALIKE_IN_A_CROWD = 3.4F;

/* How many times larger a theme must be to displace one that users know, so that two do not take turns. */
static const float TENURE = 1.5F;

static Status settle(Tracker *tracker, size_t passes) {
    for (size_t pass = 0; pass < passes; pass++) {
        TRY(tracker_choose(tracker));
        memcpy(tracker->members, tracker->choices, tracker->points.rows * sizeof *tracker->members);
        TRY(tracker_learn(tracker));
    }
    return STATUS_OK;
}

static void relabel(Tracker *tracker, size_t from, int32_t to) {
    for (size_t row = 0; row < tracker->points.rows; row++) {
        if (tracker->members[row] == (int32_t)from)
            tracker->members[row] = to;
        if (tracker->settled[row] == (int32_t)from)
            tracker->settled[row] = to;
    }
    for (size_t theme = 0; theme < tracker->tracks.k; theme++)
        if (tracker->fates[theme].related == (int32_t)from)
            tracker->fates[theme].related = (int32_t)theme == to ? CLUSTER_NONE : to;
}

static bool is_known(const Tracker *tracker, size_t theme) {
    return theme < tracker->input->k;
}

static bool is_pinned(const Tracker *tracker, size_t theme) {
    return theme < tracker->input->k && tracker->input->pinned[theme];
}

/* An algorithm's clusters go through one pass with no loyalty. Otherwise the documents to come would be
 * shared out by another rule than these were, and that would look like a change. */
static void loosen(Tracker *tracker) {
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->settled[row] != CLUSTER_NONE &&
            tracker->sizes[tracker->settled[row]] >= LEAST_LOOSENED &&
            !is_pinned(tracker, (size_t)tracker->settled[row]))
            tracker->settled[row] = CLUSTER_NONE;
}

/* Of two themes, the one that users know best stays, and then the larger. */
static uint64_t standing(const Tracker *tracker, size_t theme) {
    return (uint64_t)(is_known(tracker, theme) + is_pinned(tracker, theme)) << 32 | tracker->sizes[theme];
}

static float merging_gap(const Tracker *tracker, bool crowded, size_t gone, size_t kept) {
    if (tracker->input->proposed && crowded && tracker->fates[kept].kind != FATE_DORMANT)
        return ALIKE_IN_A_CROWD;
    bool told_apart = is_known(tracker, gone) || (is_known(tracker, kept) && !tracker->input->proposed);
    return told_apart ? ALIKE : ALIKE_AT_BIRTH;
}

static bool find_alike(const Tracker *tracker, size_t *gone, size_t *kept) {
    size_t live = tracker_live_count(tracker);
    bool crowded = 4 * live * live > tracker->points.rows;
    float closest = 0;
    for (size_t a = 0; a < tracker->tracks.k; a++)
        for (size_t b = 0; tracker->sizes[a] && !is_pinned(tracker, a) && b < tracker->tracks.k; b++) {
            if (a == b || !tracker->sizes[b] || standing(tracker, a) > standing(tracker, b))
                continue;
            /* Under a fixed k, only a dormant theme that has been found again is joined to its past. */
            if (tracker->input->fixed_k && (is_known(tracker, a) || tracker->fates[b].kind != FATE_DORMANT))
                continue;
            /* What is left of two themes may have no spread to measure a gap in. */
            if (is_known(tracker, a) && tracker->affinities[a * tracker->tracks.k + b] <= 0)
                continue;
            float gap = fmaxf(tracker_gap(tracker, a, b), tracker_gap(tracker, b, a));
            float margin = gap - merging_gap(tracker, crowded, a, b);
            if (margin < closest) {
                closest = margin;
                *gone = a;
                *kept = b;
            }
        }
    return closest < 0;
}

static Status merge_alike(Tracker *tracker) {
    size_t gone = 0, kept = 0;
    while (find_alike(tracker, &gone, &kept)) {
        relabel(tracker, gone, (int32_t)kept);
        tracker->fates[gone] = (Fate){FATE_MERGED, (int32_t)kept, !tracker->input->young};
        TRY(tracker_learn(tracker));
    }
    return STATUS_OK;
}

/* Each theme's members in the window. */
static Status count_present(Arena *arena, const Tracker *tracker, uint32_t **present) {
    TRY(ALLOC(arena, *present, tracker->tracks.k));
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->members[row] != CLUSTER_NONE && tracker->input->roles[row] != ROLE_ANCHOR)
            (*present)[tracker->members[row]]++;
    return STATUS_OK;
}

/* What was merged into the theme fades with it. */
static void retire(Tracker *tracker, size_t theme, FateKind kind) {
    tracker->fates[theme] = (Fate){kind, CLUSTER_NONE, !tracker->input->young};
    for (Fate *fate = tracker->fates; fate < tracker->fates + tracker->tracks.k; fate++)
        if (fate->related == (int32_t)theme) {
            fate->related = CLUSTER_NONE;
            fate->kind = fate->kind == FATE_MERGED ? FATE_FADED : fate->kind;
        }
}

static Status fade_empty(Tracker *tracker, size_t least) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *present;
    bool changed = false;
    TRY(count_present(&scratch, tracker, &present));
    for (size_t theme = 0; theme < tracker->tracks.k; theme++) {
        if (is_pinned(tracker, theme))
            tracker->fates[theme].kind = present[theme] >= least ? FATE_LIVE : FATE_DORMANT;
        if (present[theme] >= least || tracker->fates[theme].kind != FATE_LIVE)
            continue;
        retire(tracker, theme, FATE_FADED);
        relabel(tracker, theme, CLUSTER_NONE);
        changed = true;
    }
    return changed ? tracker_learn(tracker) : STATUS_OK;
}

/* Of the live ones that no user has had a say in; CLUSTER_NONE if there is none. */
static int32_t find_weakest(const Tracker *tracker, const uint32_t *present) {
    int32_t weakest = CLUSTER_NONE;
    float least = INFINITY;
    for (size_t theme = 0; theme < tracker->tracks.k; theme++) {
        float strength = (float)present[theme] * (is_known(tracker, theme) ? TENURE : 1);
        if (tracker->fates[theme].kind == FATE_LIVE && !is_pinned(tracker, theme) && strength < least) {
            weakest = (int32_t)theme;
            least = strength;
        }
    }
    return weakest;
}

static Status crowd_out(Tracker *tracker) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *present;
    TRY(count_present(&scratch, tracker, &present));
    for (size_t live = tracker_cluster_count(tracker); live > tracker->input->max_k; live--) {
        int32_t weakest = find_weakest(tracker, present);
        if (weakest != CLUSTER_NONE)
            retire(tracker, (size_t)weakest, FATE_CROWDED_OUT);
    }
    return STATUS_OK;
}

static Status export_centers(Arena *arena, const Tracker *tracker, Matrix *centers) {
    const Matrix *sums = &tracker->tracks.centers;
    TRY((matrix_is_sparse(&tracker->points) ? matrix_sparsify : matrix_copy)(arena, sums, centers));
    for (size_t at = 0; at < matrix_stored(centers); at++) {
        size_t theme = centers->indices ? centers->indices[at] : at % centers->columns;
        centers->values[at] = cosine_with_sum(centers->values[at], tracker->squares[theme], 0, 0);
    }
    return STATUS_OK;
}

/* Every member stays where it is, so that no theme is left empty, and the others take their choice. */
static Status finish(Arena *arena, Tracker *tracker, Tracking *tracking) {
    size_t rows = tracker->points.rows, k = tracker->tracks.k;
    Assignments *assignments = &tracking->assignments;
    *tracking = (Tracking){k, .tracks.k = k};
    TRY(tracker_choose(tracker));
    TRY(COPY(arena, tracking->fates, tracker->fates, k));
    TRY(COPY(arena, tracking->tracks.typical, tracker->tracks.typical, k));
    TRY(COPY(arena, tracking->tracks.spread, tracker->tracks.spread, k));
    TRY(COPY(arena, tracking->tracks.floor, tracker->tracks.floor, k));
    TRY(ALLOC(arena, assignments->labels, rows));
    TRY(ALLOC(arena, assignments->scores, rows));
    for (size_t row = 0; row < rows; row++) {
        int32_t theme = tracker->members[row] == CLUSTER_NONE ? tracker->choices[row] : tracker->members[row];
        if (theme != CLUSTER_NONE && tracker->fates[theme].kind == FATE_CROWDED_OUT)
            theme = CLUSTER_NONE;
        assignments->labels[row] = tracker->input->roles[row] == ROLE_ANCHOR ? CLUSTER_NONE : theme;
        if (theme != CLUSTER_NONE)
            assignments->scores[row] =
                tracks_score(&tracker->tracks, (size_t)theme, tracker_fit(tracker, row, (size_t)theme));
    }
    return export_centers(arena, tracker, &tracking->tracks.centers);
}

Status tracking_refit(const Run *run, Arena *arena, const TrackingInput *input, Tracking *tracking) {
    SCOPED(arena_free) Arena scratch = {0};
    Tracker tracker;
    bool as_given = input->proposed && input->fixed_k;
    TRY(tracker_create(run, &scratch, input, &tracker));
    TRY(tracker_learn(&tracker));
    if (input->proposed)
        loosen(&tracker);
    else
        TRY(tracker_discover(&tracker));
    TRY(settle(&tracker, input->proposed ? 1 : PASSES));
    TRY(merge_alike(&tracker));
    TRY(fade_empty(&tracker,
                   as_given || tracker.points.rows < 10 * TRACKING_LEAST_LIVE ? 1 : TRACKING_LEAST_LIVE));
    if (!input->proposed)
        TRY(crowd_out(&tracker));
    return finish(arena, &tracker, tracking);
}
