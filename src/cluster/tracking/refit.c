/* One refit, in the order that tracking.h gives. */
#include "tracking_steps.h"

/* How many times larger a theme must be to displace one that users know, so that two do not take turns. */
static const float INCUMBENT_ADVANTAGE = 1.5F;

enum { MOST_NEW_STORMS = 8 };

typedef struct {
    Partition partition;
    Tracking *tracking;
    TrackRule rule;
    int32_t *settled;  /* [features.rows]: the theme that each keeps unless another is clearly better */
    uint32_t *present; /* by theme: its documents in the window */
} Refitting;

static bool is_pinned(const TrackingInput *input, int32_t theme) {
    return theme >= 0 && (size_t)theme < input->k && input->known[theme].pinned;
}

static Status adopt_proposal(Arena *arena, Partition *partition) {
    const Fit *proposed = partition->input->proposed;
    int32_t *clusters;
    TRY(ALLOC(arena, clusters, partition->rows));
    for (size_t place = 0; place < partition->rows; place++) {
        /* An anchor has no cluster, but its copies may. */
        size_t first = partition->space.sample.rows[place], row = first;
        while (proposed
                   ? proposed->assignments.labels[row] < 0 && row + 1 < partition->input->features->rows &&
                         is_copy(&partition->data, first, row + 1)
                   : false)
            row++;
        clusters[place] = proposed ? proposed->assignments.labels[row] : (int32_t)place;
    }
    return adopt_clusters(partition, clusters, proposed ? proposed->k : partition->rows);
}

/* Lists the texts whose copies are a theme: the known ones, and then `found`, whose tracks are the last. */
static Status list_originals(Arena *arena, Refitting *refitting, const Matrix *found) {
    const TrackingInput *input = refitting->partition.input;
    const Matrix *counts = &refitting->partition.data.counts;
    TrackRule *rule = &refitting->rule;
    uint32_t *rows;
    bool *listed;
    size_t count = 0;
    TRY(ALLOC(arena, rows, input->k + found->rows));
    TRY(ALLOC(arena, listed, input->k));
    TRY(ALLOC(arena, rule->original_tracks, input->k + found->rows));
    for (uint32_t row = 0; row < counts->rows; row++) {
        int32_t theme = input->labels[row];
        if (theme >= 0 && input->known[theme].of_copies && !listed[theme] &&
            fate_keeps_id(refitting->tracking->fates[theme])) {
            listed[theme] = true;
            rule->original_tracks[count] = theme;
            rows[count++] = row;
        }
    }
    for (size_t i = 0; i < found->rows; i++) {
        uint32_t row = 0;
        while (!entries_are_equal(sparse_entries(counts, row), sparse_entries(found, i)))
            row++;
        rule->original_tracks[count] = (int32_t)(refitting->tracking->k - found->rows + i);
        rows[count++] = row;
    }
    return count ? matrix_select(arena, counts, rows, count, &rule->originals) : STATUS_OK;
}

/* A pinned theme keeps its rows from all but the given ones, and those keep only the rows that they name. */
static int32_t pinned_theme(const TrackingInput *input, size_t row, int32_t label) {
    const Guides *guides = &input->steering.guides;
    int32_t had = input->labels[row], given = (int32_t)guides->given;
    if (guides->fixed && guides->fixed[row] >= 0)
        return guides->fixed[row];
    return had >= given && is_pinned(input, had) && (label < 0 || label >= given) ? had : label;
}

static Status follow_moves(Arena *arena, Refitting *refitting) {
    const Partition *partition = &refitting->partition;
    const Steering *steering = &partition->input->steering;
    Tracking *tracking = refitting->tracking;
    Assignments *assignments = &tracking->assignments;
    size_t rows = partition->input->features->rows;
    for (size_t row = 0; row < rows; row++)
        assignments->labels[row] = pinned_theme(partition->input, row, assignments->labels[row]);
    TRY(corrections_learn(arena, &refitting->rule.themes, &partition->data, steering->moves,
                          assignments->labels, &refitting->rule.corrections));
    TRY(track_rule_follow_moves(partition->run, arena, &refitting->rule, &partition->data, assignments,
                                &tracking->steered));
    for (size_t row = 0; row < rows; row++) {
        bool is_named = steering->guides.fixed && steering->guides.fixed[row] >= 0;
        if (!is_named && !steering->moves[row].is_moved)
            continue;
        int32_t theme = is_named ? steering->guides.fixed[row] : steering->moves[row].theme;
        assignments->scores[row] =
            theme == assignments->labels[row] ? assignments->scores[row] : PLACED_SCORE;
        assignments->labels[row] = theme;
        tracking->steered[row] = true;
    }
    return STATUS_OK;
}

static Status assign(Arena *arena, Refitting *refitting) {
    const Partition *partition = &refitting->partition;
    const TrackingInput *input = partition->input;
    Tracking *tracking = refitting->tracking;
    size_t rows = input->features->rows;
    bool *taught;
    TRY(ALLOC(arena, taught, tracking->k));
    for (size_t row = 0; row < partition->rows; row++)
        if (partition->labels[row] >= 0)
            taught[partition->labels[row]] = true;
    for (size_t row = 0; row < rows; row++) {
        int32_t theme = input->labels[row];
        if (theme >= 0 && tracking->fates[theme].kind == FATE_MERGED)
            theme = tracking->fates[theme].related;
        refitting->settled[row] = theme >= 0 && taught[theme] && !input->proposed ? theme : CLUSTER_NONE;
    }
    for (size_t row = 0; input->proposed && !input->steering.guides.count && row < partition->rows; row++)
        refitting->settled[partition->space.sample.rows[row]] = partition->labels[row];
    Assignments *assignments = &tracking->assignments;
    TRY(track_rule_assign(partition->run, arena, &refitting->rule, &partition->data, refitting->settled,
                          assignments));
    TRY(follow_moves(arena, refitting));
    memset(refitting->present, 0, tracking->k * sizeof *refitting->present);
    for (size_t row = 0; row < rows; row++) {
        int32_t *label = &assignments->labels[row];
        *label = input->roles[row] == ROLE_ANCHOR ? CLUSTER_NONE : *label;
        if (*label >= 0)
            refitting->present[*label]++;
    }
    return STATUS_OK;
}

static Status learn_and_assign(Arena *arena, Refitting *refitting) {
    const Partition *partition = &refitting->partition;
    const Guides *guides = &partition->input->steering.guides;
    size_t k = refitting->tracking->k;
    Themes *themes = &refitting->rule.themes;
    TRY(guides->count ? guided_learn(partition->run, arena, &partition->data, &partition->space, guides,
                                     partition->labels, k, themes)
                      : themes_learn(partition->run, arena, &partition->data, &partition->space,
                                     partition->labels, k, themes));
    return assign(arena, refitting);
}

/* What was merged into the theme fades with it. */
static void retire(Tracking *tracking, size_t theme, FateKind kind, bool notable) {
    tracking->fates[theme] = (Fate){kind, CLUSTER_NONE, notable};
    for (Fate *fate = tracking->fates; fate < tracking->fates + tracking->k; fate++)
        if (fate->related == (int32_t)theme) {
            fate->related = CLUSTER_NONE;
            fate->kind = fate->kind == FATE_MERGED ? FATE_FADED : fate->kind;
        }
}

/* Fading is news where the theme's documents have gone, and not where they have only moved. */
static Status fade_empty(Refitting *refitting, size_t least, bool *changed) {
    SCOPED(arena_free) Arena scratch = {0};
    Partition *partition = &refitting->partition;
    const TrackingInput *input = partition->input;
    Tracking *tracking = refitting->tracking;
    uint32_t *remaining;
    TRY(ALLOC(&scratch, remaining, tracking->k));
    for (size_t row = 0; row < input->features->rows; row++)
        if (input->labels[row] >= 0 && input->roles[row] != ROLE_ANCHOR)
            remaining[input->labels[row]]++;
    *changed = false;
    for (size_t theme = 0; theme < tracking->k; theme++) {
        Fate *fate = &tracking->fates[theme];
        bool ran_out = theme < input->k && remaining[theme] < TRACKING_LEAST_LIVE;
        if (is_pinned(input, (int32_t)theme)) {
            *fate = (Fate){refitting->present[theme] >= least ? FATE_LIVE : FATE_DORMANT, CLUSTER_NONE, true};
        } else if (fate->kind == FATE_FADED ||
                   (fate->kind == FATE_LIVE && refitting->present[theme] < least)) {
            *changed |= fate->kind == FATE_LIVE;
            retire(tracking, theme, FATE_FADED, ran_out);
        }
    }
    for (int32_t *label = partition->labels; label < partition->labels + partition->rows; label++)
        *label = *label >= 0 && tracking->fates[*label].kind == FATE_FADED ? CLUSTER_NONE : *label;
    return STATUS_OK;
}

/* Themes that a user has merged count once. */
static size_t count_clusters(const TrackingInput *input, const Tracking *tracking) {
    size_t count = 0;
    for (size_t theme = 0; theme < tracking->k; theme++) {
        bool counts = tracking->fates[theme].kind == FATE_LIVE;
        for (size_t other = 0; counts && theme < input->k && other < theme; other++)
            counts = tracking->fates[other].kind != FATE_LIVE ||
                     input->known[other].cluster != input->known[theme].cluster;
        count += counts;
    }
    return count;
}

/* Of the live ones that no user has edited; CLUSTER_NONE if there is none. */
static int32_t find_weakest(const Refitting *refitting) {
    const TrackingInput *input = refitting->partition.input;
    int32_t weakest = CLUSTER_NONE;
    float least = INFINITY;
    for (size_t theme = 0; theme < refitting->tracking->k; theme++) {
        float strength = (float)refitting->present[theme] * (theme < input->k ? INCUMBENT_ADVANTAGE : 1);
        if (refitting->tracking->fates[theme].kind == FATE_LIVE && !is_pinned(input, (int32_t)theme) &&
            strength < least) {
            weakest = (int32_t)theme;
            least = strength;
        }
    }
    return weakest;
}

static void crowd_out(Refitting *refitting) {
    const TrackingInput *input = refitting->partition.input;
    for (size_t live = count_clusters(input, refitting->tracking); live > input->max_k; live--) {
        int32_t weakest = find_weakest(refitting);
        if (weakest != CLUSTER_NONE)
            retire(refitting->tracking, (size_t)weakest, FATE_CROWDED_OUT, true);
    }
}

/* Beside a closed list, other themes only catch what fits none of it. */
static void hide_found(const TrackingInput *input, Tracking *tracking) {
    for (size_t theme = 0; theme < tracking->k; theme++)
        if (tracking->fates[theme].kind == FATE_LIVE && !is_pinned(input, (int32_t)theme))
            retire(tracking, theme, FATE_CROWDED_OUT, false);
}

/* The classifier learns a stray text as part of whichever theme it fell into, and then puts all of its copies
 * there. Takes them out of labels[features.rows]. */
static Status unlabel_strays(const Partition *partition, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    int32_t *nearest;
    float *fits;
    TRY(ALLOC(&scratch, nearest, partition->rows));
    TRY(ALLOC(&scratch, fits, partition->rows));
    TRY(profiles_create(&scratch, partition, partition->labels, k, &profiles));
    TRY(profiles_find_nearest(partition->run, &profiles, nearest, fits));
    for (size_t place = 0; place < partition->rows; place++) {
        size_t first = partition->space.sample.rows[place], end = partition->input->features->rows;
        int32_t theme = partition->labels[place];
        if ((theme >= 0 && profiles.sizes[theme] <= TRACKING_LEAST_LIVE) ||
            (nearest[place] >= 0 && profiles_admit(&profiles, (size_t)nearest[place], fits[place])))
            continue;
        for (size_t row = first; row < end && is_copy(&partition->data, first, row); row++)
            labels[row] = CLUSTER_NONE;
    }
    return STATUS_OK;
}

/* As in a model, copies that swamp a theme or fit none get their own. They are news if most are fresh. */
static Status separate_copies(Arena *arena, Refitting *refitting) {
    const Partition *partition = &refitting->partition;
    const TrackingInput *input = partition->input;
    Tracking *tracking = refitting->tracking;
    size_t rows = input->features->rows, first = tracking->k;
    if (!partition->data.from_text || !partition->data.counts.columns || partition->repeats.count ||
        input->given_k || input->steering.guides.closed)
        return STATUS_OK;
    Matrix found;
    int32_t *labels;
    bool *exempt;
    TRY(COPY(arena, labels, tracking->assignments.labels, rows));
    TRY(ALLOC(arena, exempt, rows));
    for (size_t row = 0; row < rows; row++)
        exempt[row] = input->roles[row] == ROLE_ANCHOR || tracking->steered[row] ||
                      is_pinned(input, labels[row]) ||
                      ((size_t)labels[row] < input->k && input->known[labels[row]].of_copies);
    TRY(unlabel_strays(partition, first, labels));
    TRY(duplicate_clusters_find(partition->run, arena, &partition->data.counts, labels, exempt, first,
                                MOST_NEW_STORMS, &found));
    if (!found.rows)
        return STATUS_OK;
    tracking->k += found.rows;
    TRY(list_originals(arena, refitting, &found));
    TRY(assign(arena, refitting));
    for (size_t theme = first; theme < tracking->k; theme++) {
        size_t fresh = 0;
        for (size_t row = 0; row < rows; row++)
            fresh += tracking->assignments.labels[row] == (int32_t)theme && input->roles[row] == ROLE_FRESH;
        tracking->fates[theme] = (Fate){FATE_LIVE, CLUSTER_NONE, 2 * fresh > refitting->present[theme]};
    }
    return STATUS_OK;
}

static Status find_themes(Arena *arena, Partition *partition, Tracking *tracking) {
    const Fit *proposed = partition->input->proposed;
    const Guides *guides = &partition->input->steering.guides;
    if (guides_start_afresh(partition->input)) {
        tracking->usual_k = proposed ? (double)proposed->k : 0;
    } else if (proposed || partition->repeats.count) {
        TRY(adopt_proposal(arena, partition));
        tracking->usual_k = (double)(proposed ? proposed->k : partition->repeats.count);
    } else {
        TRY(find_new_themes(partition));
        TRY(reshape(partition, &tracking->usual_k));
    }
    if (guides->count)
        TRY(follow_guides(partition));
    return match_themes(partition, tracking);
}

Status tracking_refit(const Run *run, Arena *arena, const TrackingInput *input, Tracking *tracking) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = input->features->rows;
    Refitting refitting = {.tracking = tracking};
    Partition *partition = &refitting.partition;
    *tracking = (Tracking){.usual_k = input->usual_k, .tracks.state.arena = arena};
    TRY(embed_sample(run, &scratch, input, partition));
    size_t most = input->k + partition->capacity + MOST_NEW_STORMS;
    TRY(ALLOC(arena, tracking->fates, most));
    TRY(ALLOC(&scratch, refitting.present, most));
    TRY(ALLOC(&scratch, refitting.settled, rows));
    TRY(guide_rules_make(arena, &input->steering.guides, &refitting.rule.guides));
    refitting.rule.guides.closed = false; /* hide_found() sees to that, and spares the pinned themes */
    refitting.rule.revised = input->steering.revised;
    TRY(find_themes(&scratch, partition, tracking));
    TRY(list_originals(arena, &refitting, &(Matrix){0}));
    TRY(learn_and_assign(arena, &refitting));

    bool takes_any = (input->proposed && input->given_k) || rows < 10 * TRACKING_LEAST_LIVE, changed;
    TRY(fade_empty(&refitting, takes_any ? 1 : TRACKING_LEAST_LIVE, &changed));
    if (changed) {
        refitting.rule.originals.rows = 0;
        TRY(list_originals(arena, &refitting, &(Matrix){0}));
        TRY(learn_and_assign(arena, &refitting));
    }
    TRY(separate_copies(arena, &refitting));
    TRY(fade_empty(&refitting, 1, &changed));
    if (input->steering.guides.closed)
        hide_found(input, tracking);
    if (!input->proposed)
        crowd_out(&refitting);
    Assignments *assignments = &tracking->assignments;
    for (size_t row = 0; row < rows; row++) {
        int32_t *label = &assignments->labels[row];
        *label = *label >= 0 && tracking->fates[*label].kind == FATE_LIVE ? *label : CLUSTER_NONE;
        assignments->reasons[row] = *label >= 0                 ? REASON_NONE
                                    : assignments->reasons[row] ? assignments->reasons[row]
                                                                : REASON_POOR_FIT;
    }
    tracking->tracks.k = tracking->k;
    return track_rule_save(&refitting.rule, &partition->data, &tracking->tracks.state);
}

size_t tracking_memory(const Shape *shape) {
    return shape->given ? guided_fit_memory(shape) : themes_fit_memory(shape);
}
