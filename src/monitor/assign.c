#include "assign.h"

#include "kindred/base/numbers.h"

enum {
    DOCUMENTS_AT_ONCE = 16384,
    MOST_ENCODED = 128, /* while an upload waits: about a tenth of a second's work */
};

Status stored_tracks_save(const StoredTracks *part, Bundle *bundle) {
    TRY(tracks_save(&part->tracks, bundle));
    TRY(BUNDLE_PUT(bundle, "tracks.ids", part->track_ids, part->tracks.k));
    return BUNDLE_PUT(bundle, "tracks.cluster_ids", part->cluster_ids, part->cluster_count);
}

static Status unpack_tracks(UNUSED const Result *result, Bundle *bundle, void *value) {
    StoredTracks *part = value;
    const NamedArray *clusters = bundle_find(bundle, "tracks.cluster_ids");
    part->cluster_count = clusters ? clusters->count : 0;
    TRY(tracks_load(bundle, &part->tracks));
    TRY(BUNDLE_GET(bundle, "tracks.ids", part->track_ids, part->tracks.k));
    return BUNDLE_GET(bundle, "tracks.cluster_ids", part->cluster_ids, part->cluster_count);
}

const PartKind stored_tracks_kind = {"tracks.", sizeof(StoredTracks), unpack_tracks};

Status entries_list_sequences(Arena *arena, EntryList entries, SequenceList *sequences) {
    TRY(ALLOC(arena, sequences->items, sequences->count = entries.count));
    for (size_t i = 0; i < entries.count; i++)
        sequences->items[i] = entries.items[i].sequence;
    return STATUS_OK;
}

Status assigner_of(OpenResult *refit, Assigner *assigner) {
    const Predictor *predictor;
    TRY(OBTAIN(predictor, result_part(refit, &predictor_kind)));
    assigner->vectorizer = predictor->vectorizer;
    return OBTAIN(assigner->tracks, result_part(refit, &stored_tracks_kind));
}

Status flags_by_document(Arena *arena, const Features *features, const bool *by_row, bool **by_document) {
    TRY(ALLOC(arena, *by_document, features->documents));
    for (size_t row = 0; by_row && row < features->rows; row++)
        (*by_document)[features->row_documents[row]] = by_row[row];
    return STATUS_OK;
}

Status assigner_assign(const Run *run, Arena *arena, const Assigner *assigner, const Dataset *dataset,
                       const int32_t *settled, Members *assigned, bool **steered) {
    SCOPED(arena_free) Arena scratch = {0};
    Features features = {.documents = dataset->count};
    Assignments by_row = {0};
    bool *followed = NULL;
    if (assigner->vectorizer) {
        TRY(vectorizer_transform(run, &scratch, assigner->vectorizer, dataset, &features));
        TRY(tracks_assign(run, &scratch, &assigner->tracks->tracks, &features, settled, &by_row, &followed));
    } else {
        TRY(ALLOC(&scratch, features.reasons, dataset->count));
        memset(features.reasons, REASON_POOR_FIT, dataset->count);
    }
    for (size_t row = 0; row < features.rows; row++)
        if (by_row.labels[row] != CLUSTER_NONE)
            by_row.labels[row] = assigner->tracks->track_ids[by_row.labels[row]];
    if (steered)
        TRY(flags_by_document(arena, &features, followed, steered));
    return members_from_rows(arena, &features, &by_row, 0, assigned);
}

static Status revise_some(const Run *run, const Assigner *assigner, const Snapshot *at, bool loyal,
                          EntryList entries) {
    SCOPED(arena_free) Arena scratch = {0};
    DatasetParts parts = vectorizer_parts(assigner->vectorizer);
    SequenceList among;
    Loaded loaded;
    Members assigned;
    int32_t *settled = NULL;
    bool *steered;
    TRY(entries_list_sequences(&scratch, entries, &among));
    TRY(load_documents(run, &scratch, &(DocumentSource){at, &among}, &parts, &loaded));
    loaded.dataset.encoding.is_hurried = entries.count > MOST_ENCODED;
    if (loyal)
        TRY(ALLOC(&scratch, settled, loaded.dataset.count));
    for (size_t i = 0; loyal && i < loaded.dataset.count; i++)
        settled[i] = entries.items[loaded.places[i]].cluster;
    TRY(assigner_assign(run, &scratch, assigner, &loaded.dataset, settled, &assigned, &steered));
    for (size_t i = 0; i < entries.count; i++)
        entries.items[i].cluster = ENTRY_UNASSIGNED;
    for (size_t i = 0; i < loaded.dataset.count; i++)
        entry_take(&entries.items[loaded.places[i]], &assigned.assignments, steered, i);
    return STATUS_OK;
}

Status assigner_revise(const Run *run, const Assigner *assigner, const Snapshot *at, bool loyal,
                       EntryList entries) {
    for (size_t i = 0; !assigner->vectorizer && i < entries.count; i++)
        entries.items[i].cluster = ENTRY_UNASSIGNED;
    for (size_t done = 0; assigner->vectorizer && done < entries.count; done += DOCUMENTS_AT_ONCE) {
        TRY(run_check(run));
        TRY(revise_some(
            run, assigner, at, loyal,
            (EntryList){entries.items + done, min_size(DOCUMENTS_AT_ONCE, entries.count - done)}));
    }
    return STATUS_OK;
}
