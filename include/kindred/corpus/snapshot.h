/* A corpus as it was at one moment, open for reading.
 *
 *     SCOPED(snapshot_close) Snapshot at = {0};
 *     TRY(snapshot_open(service, corpus_id, &at));
 */
#pragma once

#include "kindred/service/service.h"
#include "kindred/store/documents.h"

typedef struct {
    Service *service;
    Transaction *read; /* end it early before long work: it keeps what is deleted meanwhile in the log */
    Corpus corpus;
    Arena arena; /* freed on closing */
} Snapshot;

Status snapshot_open(Service *service, int64_t corpus_id, Snapshot *at);

/* For a name from a path, which ends in a NUL but may hold one too. */
Status snapshot_open_named(Service *service, Str corpus, Snapshot *at);
void snapshot_close(Snapshot *at);

/* For a name that a user gives, as of a "corpus". */
Status check_name(const char *what, Str name);
