/* Themes that are the copies of one text. */
#include "refitting.h"

/* Lists the texts whose copies are a theme: the known ones, and then `found`, whose tracks are the last. */
Status list_originals(Arena *arena, Refitting *refitting, const Matrix *found) {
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
Status separate_copies(Arena *arena, Refitting *refitting) {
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
                                MOST_NEW_ORIGINALS, &found));
    if (!found.rows)
        return STATUS_OK;
    tracking->k += found.rows;
    TRY(list_originals(arena, refitting, &found));
    TRY(assign_window(arena, refitting));
    for (size_t theme = first; theme < tracking->k; theme++) {
        size_t fresh = 0;
        for (size_t row = 0; row < rows; row++)
            fresh += tracking->assignments.labels[row] == (int32_t)theme && input->roles[row] == ROLE_FRESH;
        tracking->fates[theme] = (Fate){FATE_LIVE, CLUSTER_NONE, 2 * fresh > refitting->present[theme]};
    }
    return STATUS_OK;
}
