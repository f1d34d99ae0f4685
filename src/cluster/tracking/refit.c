/* One refit, in the order that tracking.h gives. New themes are sought first, before the fresh documents
 * have pulled any centre their way. */
#include "tracking_steps.h"

enum { PASSES = 2, LEAST_RELEASED = 10 };

/* Gaps in spreads, both ways: for themes that users know, for those that they have not seen yet, and for an
 * algorithm's clusters while they are more than so few documents can be trusted to show. */
static const float ALIKE = 1, ALIKE_AT_BIRTH = 1.8F, ALIKE_IN_A_CROWD = 3.4F;

/* How many times larger a theme must be to displace one that users know, so that two do not take turns. */
static const float INCUMBENT_ADVANTAGE = 1.5F;

static Status converge(ThemeState *state, size_t passes) {
    for (size_t pass = 0; pass < passes; pass++) {
        TRY(theme_state_choose(state));
        memcpy(state->members, state->choices, state->points.rows * sizeof *state->members);
        TRY(theme_state_update(state));
    }
    return STATUS_OK;
}

static void relabel(ThemeState *state, size_t from, int32_t to) {
    for (size_t row = 0; row < state->points.rows; row++) {
        if (state->members[row] == (int32_t)from)
            state->members[row] = to;
        if (state->settled[row] == (int32_t)from)
            state->settled[row] = to;
    }
    for (size_t theme = 0; theme < state->tracks.k; theme++)
        if (state->fates[theme].related == (int32_t)from)
            state->fates[theme].related = (int32_t)theme == to ? CLUSTER_NONE : to;
}

static bool is_known(const ThemeState *state, size_t theme) {
    return theme < state->input->k;
}

/* An algorithm's clusters go through one pass without hysteresis. Otherwise the documents to come would be
 * shared out by another rule than these were, and that would look like a change. */
static void release_settled(ThemeState *state) {
    for (size_t row = 0; row < state->points.rows; row++)
        if (state->settled[row] != CLUSTER_NONE && state->sizes[state->settled[row]] >= LEAST_RELEASED &&
            !is_pinned(state, (size_t)state->settled[row]))
            state->settled[row] = CLUSTER_NONE;
}

/* Of two themes, the one that users know best stays, and then the larger. */
static uint64_t standing(const ThemeState *state, size_t theme) {
    return (uint64_t)(is_known(state, theme) + is_pinned(state, theme)) << 32 | state->sizes[theme];
}

static float merging_gap(const ThemeState *state, bool crowded, size_t gone, size_t kept) {
    if (state->input->proposed && crowded && state->fates[kept].kind != FATE_DORMANT)
        return ALIKE_IN_A_CROWD;
    bool told_apart = is_known(state, gone) || (is_known(state, kept) && !state->input->proposed);
    return told_apart ? ALIKE : ALIKE_AT_BIRTH;
}

static bool find_alike(const ThemeState *state, size_t *gone, size_t *kept) {
    size_t live = theme_state_live_count(state);
    bool crowded = 4 * live * live > state->points.rows;
    float closest = 0;
    for (size_t a = 0; a < state->tracks.k; a++)
        for (size_t b = 0; state->sizes[a] && !is_pinned(state, a) && b < state->tracks.k; b++) {
            if (a == b || !state->sizes[b] || standing(state, a) > standing(state, b))
                continue;
            /* Under a fixed k, only a dormant theme that has been found again is joined to its past. */
            if (state->input->fixed_k && (is_known(state, a) || state->fates[b].kind != FATE_DORMANT))
                continue;
            /* What is left of two themes may have no spread to measure a gap in. */
            if (is_known(state, a) && state->affinities[a * state->tracks.k + b] <= 0)
                continue;
            float gap = fmaxf(theme_state_gap(state, a, b), theme_state_gap(state, b, a));
            float margin = gap - merging_gap(state, crowded, a, b);
            if (margin < closest) {
                closest = margin;
                *gone = a;
                *kept = b;
            }
        }
    return closest < 0;
}

static Status merge_alike(ThemeState *state) {
    size_t gone = 0, kept = 0;
    while (find_alike(state, &gone, &kept)) {
        relabel(state, gone, (int32_t)kept);
        state->fates[gone] = (Fate){FATE_MERGED, (int32_t)kept, !state->input->young};
        TRY(theme_state_update(state));
    }
    return STATUS_OK;
}

/* Each theme's members in the window. */
static Status count_present(Arena *arena, const ThemeState *state, uint32_t **present) {
    TRY(ALLOC(arena, *present, state->tracks.k));
    for (size_t row = 0; row < state->points.rows; row++)
        if (state->members[row] != CLUSTER_NONE && state->input->roles[row] != ROLE_ANCHOR)
            (*present)[state->members[row]]++;
    return STATUS_OK;
}

/* What was merged into the theme fades with it. */
static void retire(ThemeState *state, size_t theme, FateKind kind) {
    state->fates[theme] = (Fate){kind, CLUSTER_NONE, !state->input->young};
    for (Fate *fate = state->fates; fate < state->fates + state->tracks.k; fate++)
        if (fate->related == (int32_t)theme) {
            fate->related = CLUSTER_NONE;
            fate->kind = fate->kind == FATE_MERGED ? FATE_FADED : fate->kind;
        }
}

static Status fade_empty(ThemeState *state, size_t least) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *present;
    bool changed = false;
    TRY(count_present(&scratch, state, &present));
    for (size_t theme = 0; theme < state->tracks.k; theme++) {
        if (is_pinned(state, theme))
            state->fates[theme].kind = present[theme] >= least ? FATE_LIVE : FATE_DORMANT;
        if (present[theme] >= least || state->fates[theme].kind != FATE_LIVE)
            continue;
        retire(state, theme, FATE_FADED);
        relabel(state, theme, CLUSTER_NONE);
        changed = true;
    }
    return changed ? theme_state_update(state) : STATUS_OK;
}

/* Of the live ones that no user has edited; CLUSTER_NONE if there is none. */
static int32_t find_weakest(const ThemeState *state, const uint32_t *present) {
    int32_t weakest = CLUSTER_NONE;
    float least = INFINITY;
    for (size_t theme = 0; theme < state->tracks.k; theme++) {
        float strength = (float)present[theme] * (is_known(state, theme) ? INCUMBENT_ADVANTAGE : 1);
        if (state->fates[theme].kind == FATE_LIVE && !is_pinned(state, theme) && strength < least) {
            weakest = (int32_t)theme;
            least = strength;
        }
    }
    return weakest;
}

static Status crowd_out(ThemeState *state) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *present;
    TRY(count_present(&scratch, state, &present));
    for (size_t live = theme_state_cluster_count(state); live > state->input->max_k; live--) {
        int32_t weakest = find_weakest(state, present);
        if (weakest != CLUSTER_NONE)
            retire(state, (size_t)weakest, FATE_CROWDED_OUT);
    }
    return STATUS_OK;
}

static Status export_centers(Arena *arena, const ThemeState *state, Matrix *centers) {
    const Matrix *sums = &state->tracks.centers;
    TRY((matrix_is_sparse(&state->points) ? matrix_sparsify : matrix_copy)(arena, sums, centers));
    for (size_t at = 0; at < matrix_stored(centers); at++) {
        size_t theme = centers->indices ? centers->indices[at] : at % centers->columns;
        centers->values[at] = cosine_with_sum(centers->values[at], state->squares[theme], 0, 0);
    }
    return STATUS_OK;
}

/* Every member stays where it is, so that no theme is left empty, and the others take their choice. */
static Status finish(Arena *arena, ThemeState *state, Tracking *tracking) {
    size_t rows = state->points.rows, k = state->tracks.k;
    Assignments *assignments = &tracking->assignments;
    *tracking = (Tracking){k, .tracks.k = k};
    TRY(theme_state_choose(state));
    TRY(COPY(arena, tracking->fates, state->fates, k));
    TRY(COPY(arena, tracking->tracks.typical, state->tracks.typical, k));
    TRY(COPY(arena, tracking->tracks.spread, state->tracks.spread, k));
    TRY(COPY(arena, tracking->tracks.floor, state->tracks.floor, k));
    TRY(ALLOC(arena, assignments->labels, rows));
    TRY(ALLOC(arena, assignments->scores, rows));
    for (size_t row = 0; row < rows; row++) {
        int32_t theme = state->members[row] == CLUSTER_NONE ? state->choices[row] : state->members[row];
        if (theme != CLUSTER_NONE && state->fates[theme].kind == FATE_CROWDED_OUT)
            theme = CLUSTER_NONE;
        assignments->labels[row] = state->input->roles[row] == ROLE_ANCHOR ? CLUSTER_NONE : theme;
        if (theme != CLUSTER_NONE)
            assignments->scores[row] =
                tracks_score(&state->tracks, (size_t)theme, theme_state_cosine(state, row, (size_t)theme));
    }
    return export_centers(arena, state, &tracking->tracks.centers);
}

Status tracking_refit(const Run *run, Arena *arena, const TrackingInput *input, Tracking *tracking) {
    SCOPED(arena_free) Arena scratch = {0};
    ThemeState state;
    bool as_given = input->proposed && input->fixed_k;
    TRY(theme_state_create(run, &scratch, input, &state));
    TRY(theme_state_update(&state));
    if (input->proposed)
        release_settled(&state);
    else
        TRY(find_new_themes(&state));
    TRY(converge(&state, input->proposed ? 1 : PASSES));
    TRY(merge_alike(&state));
    TRY(fade_empty(&state,
                   as_given || state.points.rows < 10 * TRACKING_LEAST_LIVE ? 1 : TRACKING_LEAST_LIVE));
    if (!input->proposed)
        TRY(crowd_out(&state));
    return finish(arena, &state, tracking);
}
