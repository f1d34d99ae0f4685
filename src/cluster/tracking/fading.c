/* Ends the themes that have run out of documents or of room. */
#include "refitting.h"

/* How many times larger a theme must be to displace one that users know, so that two do not take turns. */
static const float INCUMBENT_ADVANTAGE = 1.5F;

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
Status fade_empty(Refitting *refitting, size_t least, bool *changed) {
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

void crowd_out(Refitting *refitting) {
    const TrackingInput *input = refitting->partition.input;
    for (size_t live = count_clusters(input, refitting->tracking); live > input->max_k; live--) {
        int32_t weakest = find_weakest(refitting);
        if (weakest != CLUSTER_NONE)
            retire(refitting->tracking, (size_t)weakest, FATE_CROWDED_OUT, true);
    }
}

/* Beside a closed list, other themes only catch what fits none of it. */
void hide_found(const TrackingInput *input, Tracking *tracking) {
    for (size_t theme = 0; theme < tracking->k; theme++)
        if (tracking->fates[theme].kind == FATE_LIVE && !is_pinned(input, (int32_t)theme))
            retire(tracking, theme, FATE_CROWDED_OUT, false);
}
