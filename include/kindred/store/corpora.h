/* Corpora and their descriptions, which every change keeps up to date. */
#pragma once

#include "kindred/document/document.h"
#include "kindred/store/database.h"

typedef struct {
    const char *name;
    FieldType type;
    size_t count; /* documents that have it */
} CorpusField;

typedef struct {
    int64_t id; /* never reused; other tables say REFERENCES corpora (id) ON DELETE CASCADE */
    const char *name;
    int64_t created_at, updated_at;
    int64_t retain;   /* milliseconds, or 0 for ever */
    int64_t sequence; /* of the last change; each document added or deleted takes the next number */
    size_t documents;
    size_t with_text, with_counts, with_vector, with_timestamp;
    size_t text_bytes, term_entries; /* summed over the documents */
    size_t dimensions;               /* 0 without vectors */
    int date_order;                  /* as ingest settled it; 0 until then */
    CorpusField *fields;             /* in order of first appearance */
    size_t field_count;
} Corpus;

/* Fails as STATUS_NOT_FOUND, "corpus_not_found". */
Status corpora_find(Transaction *read, const char *name, Arena *arena, Corpus *corpus);
Status corpora_get(Transaction *read, int64_t id, Arena *arena, Corpus *corpus);

/* Up to `limit` corpora whose names sort after `after` ("" for the first). */
Status corpora_list(Transaction *read, const char *after, size_t limit, Arena *arena, Corpus **corpora,
                    size_t *count);

/* NULL when no document has it. */
const CorpusField *corpus_field(const Corpus *corpus, const char *name);

/* Fails with the fields that there are, naming `option` as the culprit. */
Status corpus_require_field(const Corpus *corpus, const char *name, const char *option,
                            const CorpusField **field);

/* Finds the corpus or adds it, empty. */
Status corpora_ensure(Transaction *write, const char *name, int64_t *id);
Status corpora_set_retain(Transaction *write, int64_t id, int64_t retain);

/* Its documents are left to corpora_sweep(). A trigger that says RAISE(ABORT, 'A sentence.') refuses it, as
 * STATUS_CONFLICT, "in_use". */
Status corpora_delete(Transaction *write, int64_t id);

/* Frees the space of one step's worth of deleted corpora. */
Status corpora_sweep(Database *database, bool *more);

/* Counters in memory, for knowing that a kept reply is still right. They rise after the commit, so read them
 * before opening the snapshot. They start again with the process, and may rise for another corpus's sake. */
typedef struct {
    uint64_t changes;  /* of any kind */
    uint64_t removals; /* a document was deleted or replaced */
} CorpusVersion;

CorpusVersion corpora_version(Database *database, int64_t id);
