/* Documents into a Dataset. */
#include "blocks.h"

typedef struct {
    DatasetBuilder *builder;
    Buffer *sequences;
} Loading;

static Status load_document(void *context, const StoredDocument *stored, __attribute__((unused)) bool *stop) {
    Loading *loading = context;
    if (loading->sequences)
        BUFFER_PUSH(loading->sequences, int64_t, stored->sequence);
    return dataset_builder_add(loading->builder, &stored->document);
}

Status documents_load(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                      Arena *arena, Dataset *dataset, int64_t **sequences) {
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    SCOPED(buffer_free) Buffer numbers = {0};
    TRY(dataset_builder_create(parts, scan->after ? 0 : corpus->documents, &builder));
    TRY(documents_scan(read, corpus, scan, load_document, &(Loading){builder, sequences ? &numbers : NULL}));
    if (sequences)
        TRY(BUFFER_FINISH(&numbers, arena, *sequences));
    return dataset_builder_finish(builder, arena, dataset);
}
