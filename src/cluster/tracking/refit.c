/* One refit, in the order that tracking.h gives. */
#include "refitting.h"

/* With fewer rows than this, one document keeps a theme alive. */
enum { FEW_ROWS = 10 * TRACKING_LEAST_LIVE };

static Status find_themes(Partition *partition, Tracking *tracking) {
    const Fit *proposed = partition->input->proposed;
    const Guides *guides = &partition->input->steering.guides;
    if (guides_start_afresh(partition->input)) {
        tracking->usual_k = proposed ? (double)proposed->k : 0;
    } else if (proposed || partition->repeats.count) {
        TRY(adopt_proposal(partition));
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
    size_t most = input->k + partition->capacity + MOST_NEW_ORIGINALS;
    TRY(ALLOC(arena, tracking->fates, most));
    TRY(ALLOC(&scratch, refitting.present, most));
    TRY(ALLOC(&scratch, refitting.settled, rows));
    TRY(guide_rules_make(arena, &input->steering.guides, &refitting.rule.guides));
    refitting.rule.guides.closed = false; /* hide_found() sees to that, and spares the pinned themes */
    refitting.rule.revised = input->steering.revised;
    TRY(find_themes(partition, tracking));
    TRY(list_originals(arena, &refitting, &(Matrix){0}));
    TRY(learn_and_assign(arena, &refitting));

    bool takes_any = (input->proposed && input->given_k) || rows < FEW_ROWS, changed;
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
