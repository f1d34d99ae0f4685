#include "assign.h"

#include "kindred/base/numbers.h"

enum { DOCUMENTS_AT_ONCE = 16384 };

typedef struct {
    EntryList entries;
    const Filter *filter;
    DatasetBuilder *builder;
    uint32_t *places;
    size_t count;
} Loading;

static Status load_document(void *context, size_t index, const StoredDocument *stored) {
    Loading *loading = context;
    Document document = stored->document;
    document.timestamp = loading->entries.items[index].time;
    if (loading->filter && !filter_matches(loading->filter, &document))
        return STATUS_OK;
    loading->places[loading->count++] = (uint32_t)index;
    return dataset_builder_add(loading->builder, &document);
}

Status entries_load(Transaction *read, const Corpus *corpus, EntryList entries, const Filter *filter,
                    const DatasetParts *parts, Arena *arena, Dataset *dataset, uint32_t **places) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    int64_t *sequences;
    TRY(ALLOC(&scratch, sequences, entries.count));
    TRY(ALLOC(arena, *places, entries.count));
    for (size_t i = 0; i < entries.count; i++)
        sequences[i] = entries.items[i].sequence;
    TRY(dataset_builder_create(parts, filter ? 0 : entries.count, &builder));
    TRY(documents_pick(read, corpus, sequences, entries.count, load_document,
                       &(Loading){entries, filter, builder, *places}));
    return dataset_builder_finish(builder, arena, dataset);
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
    TRY(entries_load(read, corpus, entries, NULL, &parts, &scratch, &dataset, &places));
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
