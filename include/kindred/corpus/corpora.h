/* Corpora, and uploads to them. The rest of this module reads them: as lists and single documents
 * (documents.h), through filters (filters.h), and as datasets for the algorithms (loader.h). */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/ingest/ingest.h"
#include "kindred/render/listing.h"

Status service_list_corpora(Service *service, Listing *listing);
Status service_get_corpus(Service *service, Str name, cJSON **reply);

/* `changes` is {"retain": a duration or null}. Documents past it are gone on return. */
Status service_update_corpus(Service *service, Str name, const cJSON *changes, const atomic_bool *stopping,
                             cJSON **reply);
Status service_delete_corpus(Service *service, Str name);

IngestLimits service_ingest_limits(const Service *service);

typedef struct {
    Str corpus; /* ends in a NUL */
    IngestBody body;
    const IngestOptions *options;
    bool dry_run;
    bool updates;                /* changes only what its records give */
    const char *idempotency_key; /* may be NULL */
    const atomic_bool *stopping;
} Upload;

Status service_upload(Service *service, const Upload *upload, cJSON **reply);
