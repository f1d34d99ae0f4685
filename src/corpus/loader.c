#include "kindred/corpus/loader.h"

static Status load_stored(const Run *run, Arena *arena, const DocumentSource *source,
                          const DatasetParts *parts, Loaded *loaded) {
    const Snapshot *at = source->at;
    const SequenceList *among = source->among;
    Scan scan = {.filter = source->filter, .date_by_arrival = among != NULL, .run = run};
    if (!among)
        return documents_load(at->read, &at->corpus, &scan, parts, arena, &loaded->dataset, NULL);
    /* So that assigning an upload does not list the blocks before it. */
    scan.after = among->count ? among->items[0] - 1 : at->corpus.sequence;
    return documents_load_among(at->read, &at->corpus, &scan, *among, parts, arena, &loaded->dataset,
                                &loaded->places);
}

Status load_documents(const Run *run, Arena *arena, const DocumentSource *source, const DatasetParts *parts,
                      Loaded *loaded) {
    *loaded = (Loaded){0};
    if (source->at)
        return load_stored(run, arena, source, parts, loaded);
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    TRY(dataset_builder_create(parts, source->fetched_count, &builder));
    if (source->sent)
        TRY(request_documents_read(source->sent, source->filter, arena, builder));
    for (size_t i = 0; i < source->fetched_count; i++)
        TRY(dataset_builder_add(builder, &source->fetched[i].document));
    return dataset_builder_finish(builder, arena, &loaded->dataset);
}

Status load_features(const Run *run, Arena *arena, const DocumentSource *source, const Vectorizer *vectorizer,
                     Loaded *loaded) {
    DatasetParts parts = vectorizer_parts(vectorizer);
    TRY(load_documents(run, arena, source, &parts, loaded));
    return vectorizer_transform(run, arena, vectorizer, &loaded->dataset, &loaded->features);
}
