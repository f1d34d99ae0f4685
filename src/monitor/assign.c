#include "assign.h"

#include "kindred/base/numbers.h"

enum { DOCUMENTS_AT_ONCE = 16384 };

Status entries_load(const Run *run, Transaction *read, const Corpus *corpus, EntryList entries,
                    const DatasetParts *parts, Arena *arena, Dataset *dataset, uint32_t **places) {
    SCOPED(arena_free) Arena scratch = {0};
    SequenceList among = {.count = entries.count};
    TRY(ALLOC(&scratch, among.items, entries.count));
    for (size_t i = 0; i < entries.count; i++)
        among.items[i] = entries.items[i].sequence;
    /* So that assigning an upload does not list the blocks before it. */
    Scan scan = {.after = entries.items[0].sequence - 1, .date_by_arrival = true, .run = run};
    return documents_load_among(read, corpus, &scan, among, parts, arena, dataset, places);
}

Status assigner_of(Model *model, Assigner *assigner) {
    const Predictor *predictor;
    TRY(model_predictor(model, &predictor));
    assigner->vectorizer = predictor->vectorizer;
    return MODEL_PART(model, PART_TRACKS, assigner->tracks);
}

Status assigner_assign(const Run *run, Arena *arena, const Assigner *assigner, const Dataset *dataset,
                       const int32_t *settled, Members *assigned) {
    SCOPED(arena_free) Arena scratch = {0};
    Features features = {.documents = dataset->count};
    Assignments by_row = {0};
    if (assigner->vectorizer) {
        TRY(vectorizer_transform(run, &scratch, assigner->vectorizer, dataset, &features));
        TRY(tracks_assign(run, &scratch, &assigner->tracks->tracks, &features, settled, &by_row));
    } else {
        TRY(ALLOC(&scratch, features.reasons, dataset->count));
        memset(features.reasons, REASON_POOR_FIT, dataset->count);
    }
    for (size_t row = 0; row < features.rows; row++)
        if (by_row.labels[row] != CLUSTER_NONE)
            by_row.labels[row] = assigner->tracks->track_ids[by_row.labels[row]];
    TRY(members_from_rows(arena, &features, &by_row, 0, assigned));
    assigned->ids = dataset->ids;
    return STATUS_OK;
}

static Status revise_some(const Run *run, const Assigner *assigner, Transaction *read, const Corpus *corpus,
                          bool loyal, EntryList entries) {
    SCOPED(arena_free) Arena scratch = {0};
    DatasetParts parts = vectorizer_parts(assigner->vectorizer);
    Dataset dataset;
    Members assigned;
    uint32_t *places;
    int32_t *settled = NULL;
    TRY(entries_load(run, read, corpus, entries, &parts, &scratch, &dataset, &places));
    if (loyal)
        TRY(ALLOC(&scratch, settled, dataset.count));
    for (size_t i = 0; loyal && i < dataset.count; i++)
        settled[i] = entries.items[places[i]].cluster;
    TRY(assigner_assign(run, &scratch, assigner, &dataset, settled, &assigned));
    for (size_t i = 0; i < entries.count; i++)
        entries.items[i].cluster = ENTRY_UNASSIGNED;
    for (size_t i = 0; i < dataset.count; i++)
        entry_take(&entries.items[places[i]], &assigned.assignments, i);
    return STATUS_OK;
}

Status assigner_revise(const Run *run, const Assigner *assigner, Transaction *read, const Corpus *corpus,
                       bool loyal, EntryList entries) {
    for (size_t i = 0; !assigner->vectorizer && i < entries.count; i++)
        entries.items[i].cluster = ENTRY_UNASSIGNED;
    for (size_t done = 0; assigner->vectorizer && done < entries.count; done += DOCUMENTS_AT_ONCE) {
        TRY(run_check(run));
        TRY(revise_some(
            run, assigner, read, corpus, loyal,
            (EntryList){entries.items + done, min_size(DOCUMENTS_AT_ONCE, entries.count - done)}));
    }
    return STATUS_OK;
}
