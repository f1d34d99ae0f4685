#include "kindred/corpus/loader.h"

#include "kindred/corpus/text_vectors.h"

/* Where a dataset's texts came from, so that their vectors can be kept with them. */
typedef struct {
    Service *service;
    Corpus corpus;
    int64_t *sequences; /* by document; NULL if they were not read from `corpus` */
} Origin;

static Status encode_texts(const Run *run, const Dataset *dataset, const Encoder *encoder,
                           const uint32_t *documents, size_t count, float *vectors) {
    SCOPED(arena_free) Arena scratch = {0};
    const Origin *origin = dataset->encoding.origin;
    Str *texts;
    int64_t *sequences;
    TRY(ALLOC(&scratch, texts, count));
    TRY(ALLOC(&scratch, sequences, count));
    for (size_t i = 0; i < count; i++) {
        texts[i] = dataset->texts[documents[i]];
        sequences[i] = origin->sequences ? origin->sequences[documents[i]] : 0;
    }
    TextBatch batch = {origin->sequences ? &origin->corpus : NULL, sequences, texts, count};
    return text_vectors_obtain(run, origin->service, encoder, batch, vectors);
}

static Status load_stored(const Run *run, Arena *arena, const DocumentSource *source,
                          const DatasetParts *parts, Loaded *loaded, Origin *origin) {
    const Snapshot *at = source->at;
    const SequenceList *among = source->among;
    Scan scan = {.filter = source->filter, .date_by_arrival = among != NULL, .run = run};
    *origin = (Origin){at->service, at->corpus};
    if (!among)
        return documents_load(at->read, &at->corpus, &scan, parts, arena, &loaded->dataset,
                              &origin->sequences);
    /* So that assigning an upload does not list the blocks before it. */
    scan.after = among->count ? among->items[0] - 1 : at->corpus.sequence;
    TRY(documents_load_among(at->read, &at->corpus, &scan, *among, parts, arena, &loaded->dataset,
                             &loaded->places));
    TRY(ALLOC(arena, origin->sequences, loaded->dataset.count));
    for (size_t i = 0; i < loaded->dataset.count; i++)
        origin->sequences[i] = among->items[loaded->places[i]];
    return STATUS_OK;
}

static Status load_given(Arena *arena, const DocumentSource *source, const DatasetParts *parts,
                         Loaded *loaded) {
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    TRY(dataset_builder_create(parts, source->fetched_count, &builder));
    if (source->sent)
        TRY(request_documents_read(source->sent, source->filter, arena, builder));
    for (size_t i = 0; i < source->fetched_count; i++)
        TRY(dataset_builder_add(builder, &source->fetched[i].document));
    return dataset_builder_finish(builder, arena, &loaded->dataset);
}

Status load_documents(const Run *run, Arena *arena, const DocumentSource *source, const DatasetParts *parts,
                      Loaded *loaded) {
    Origin *origin;
    *loaded = (Loaded){0};
    TRY(ALLOC(arena, origin, 1));
    origin->service = source->sent ? source->sent->service : source->service;
    TRY(source->at ? load_stored(run, arena, source, parts, loaded, origin)
                   : load_given(arena, source, parts, loaded));
    loaded->dataset.encoding = (TextEncoding){encode_texts, origin};
    return STATUS_OK;
}

Status load_features(const Run *run, Arena *arena, const DocumentSource *source, const Vectorizer *vectorizer,
                     Loaded *loaded) {
    DatasetParts parts = vectorizer_parts(vectorizer);
    TRY(load_documents(run, arena, source, &parts, loaded));
    return vectorizer_transform(run, arena, vectorizer, &loaded->dataset, &loaded->features);
}
