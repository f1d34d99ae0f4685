/* The SQLite file that `kindred dump` writes. Its tables are in src/store/dump_schema.sql. */
#pragma once

#include "kindred/store/database.h"

typedef enum {
    DUMP_CORPORA,
    DUMP_DOCUMENTS,
    DUMP_MODELS,
    DUMP_MONITORS,
    DUMP_CLUSTERS,
    DUMP_ASSIGNMENTS,
    DUMP_TERMS,
    DUMP_EVENTS,
    DUMP_THEMES,
    DUMP_EDITS,
} DumpTable;

/* Whose rows they are. What does not apply is absent. */
typedef struct {
    Str corpus, model, monitor, cluster;
} DumpOwner;

/* The file is a single transaction until it is finished. Close it even after a failure. */
Status dump_file_create(const char *path, Transaction **file);
Status dump_file_finish(Transaction *file);
void dump_file_close(Transaction **file);

/* `rows` is one of the API's lists, as NDJSON. */
Status dump_file_add(Transaction *file, DumpTable table, const DumpOwner *owner, const Spool *rows);

/* The corpora, models and monitors that have been added. */
Status dump_file_owners(Transaction *file, Arena *arena, DumpOwner **owners, size_t *count);
