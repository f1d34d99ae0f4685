/* Gives every row of the window its theme, keeping to what users have pinned and moved. */
#include "refitting.h"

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

Status assign_window(Arena *arena, Refitting *refitting) {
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

Status learn_and_assign(Arena *arena, Refitting *refitting) {
    const Partition *partition = &refitting->partition;
    const Guides *guides = &partition->input->steering.guides;
    size_t k = refitting->tracking->k;
    Themes *themes = &refitting->rule.themes;
    TRY(guides->count ? guided_learn(partition->run, arena, &partition->data, &partition->space, guides,
                                     partition->labels, k, themes)
                      : themes_learn(partition->run, arena, &partition->data, &partition->space,
                                     partition->labels, k, themes));
    return assign_window(arena, refitting);
}
