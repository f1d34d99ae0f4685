/* Documents that come with a request and go with it. One without an id is known by its place, from 0. */
#pragma once

#include "kindred/document/dataset.h"
#include "kindred/document/filter.h"
#include "kindred/ingest/ingest.h"
#include "kindred/service/service.h"

typedef struct {
    Service *service;
    const IngestBody *body;
    const IngestOptions *options;
    bool with_envelope;
    Schema *schema;    /* of the corpus that they are to be read like, or NULL */
    cJSON *reply;      /* under on_error=skip, loading adds `skipped` and `errors` to it */
    unsigned shadowed; /* as a Document's; describing them sets it */
} RequestDocuments;

/* What the documents hold, as a corpus of them would say, and the body's other keys. */
Status request_documents_describe(RequestDocuments *sent, Arena *arena, Corpus *corpus, Str *envelope);

/* For the loader. `filter` may be NULL. */
Status request_documents_read(const RequestDocuments *sent, const Filter *filter, Arena *arena,
                              DatasetBuilder *builder);
