/* Documents that come with a request and go with it. One without an id is known by its place, from 0. */
#pragma once

#include "kindred/document/dataset.h"
#include "kindred/document/filter.h"
#include "kindred/ingest/ingest.h"
#include "kindred/service/service.h"

/* Sees each record's cells, and then whether it gave a document that passes the filter. Any may be NULL. */
typedef struct {
    CellSink *cell;
    Status (*passed)(void *context);
    void *context;
} RecordWatcher;

typedef struct {
    Service *service;
    const IngestBody *body;
    const IngestOptions *options;
    bool with_envelope; /* describing them clears it, if the body has none */
    Schema *schema;     /* of the corpus that they are to be read like, or NULL */
    cJSON *reply;       /* under on_error=skip, loading adds `skipped` and `errors` to it */
    unsigned shadowed;  /* as a Document's; describing them sets it */
    RecordWatcher watcher;
} RequestDocuments;

/* The most that a body may have, packed or not. */
size_t request_documents_byte_limit(const Settings *settings);

/* What the documents hold, as a corpus of them would say, and how they were read. */
Status request_documents_describe(RequestDocuments *sent, Arena *arena, Corpus *corpus, IngestReport *report);

/* Reads them only for the watcher. */
Status request_documents_watch(const RequestDocuments *sent, const Filter *filter);

/* For the loader. `filter` may be NULL. */
Status request_documents_read(const RequestDocuments *sent, const Filter *filter, Arena *arena,
                              DatasetBuilder *builder);
