/* Corpora and their descriptions, which every change keeps up to date. */
#pragma once

#include "kindred/document/schema.h"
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
    int64_t sequence; /* rises by one for each document added, and one for a change that deletes or edits */
    size_t documents;
    size_t with_text, with_counts, with_vector, with_timestamp;
    size_t text_bytes, term_entries; /* summed over the documents */
    size_t dimensions;               /* 0 without vectors */
    DateOrder date_order;
    DecimalMark decimal_mark;
    ColumnChoice *choices; /* [CHOICE_COUNT], or NULL if it has made none */
    int64_t purging;       /* the change whose removed documents are still in their blocks, or 0 */
    int64_t forgotten;     /* the last change that has left the log of removals */
    /* The last changes that edited documents in place, that so changed a text, counts or vector, and that
     * did the latter or removed a document. */
    int64_t edited, revised, erased;
    int64_t merged;      /* the sequence number up to which small blocks have been merged */
    CorpusField *fields; /* those that a document has, in order of first appearance */
    size_t field_count;
    uint64_t *past_fields; /* the hashes of the others' names */
    size_t past_field_count;
    unsigned shadowed; /* as a Document's: by fields that it has or has had */
} Corpus;

/* Fails as STATUS_NOT_FOUND, "corpus_not_found". */
Status corpora_find(Transaction *read, const char *name, Arena *arena, Corpus *corpus);
Status corpora_get(Transaction *read, int64_t id, Arena *arena, Corpus *corpus);

/* Up to `limit` corpora from the id `from` on, oldest first. */
Status corpora_list(Transaction *read, int64_t from, size_t limit, Arena *arena, Corpus **corpora,
                    size_t *count);

/* About how many of its documents fit in so much memory; at least one. */
size_t corpus_documents_within(const Corpus *corpus, size_t bytes);

bool corpus_had_field(const Corpus *corpus, const char *name);
unsigned corpus_find_shadowed(const Corpus *corpus);

/* NULL when no document has it. A corpus with texts also has the derived fields. */
const CorpusField *corpus_field(const Corpus *corpus, const char *name);
bool corpus_field_is_categorical(const Corpus *corpus, const char *name);

/* Fails with the fields that there are, naming `option` as the culprit. */
Status corpus_require_field(const Corpus *corpus, const char *name, const char *option,
                            const CorpusField **field);

/* Finds the corpus or adds it, empty. */
Status corpora_ensure(Transaction *write, const char *name, int64_t *id);
Status corpora_set_retain(Transaction *write, int64_t id, int64_t retain);

/* Stores those of the schema's choices that are new. */
Status corpora_keep_choices(Transaction *write, int64_t id, const Schema *schema);

/* Adds what the corpus has settled to an empty schema. */
Status corpus_schema(const Corpus *corpus, Schema *schema);

/* Frees the space of one step's worth of deleted corpora. */
Status corpora_sweep(Database *database, bool *more);

/* Counters in memory, for knowing that a kept reply is still right. They rise after the commit, so read them
 * before opening the snapshot. They start again with the process, and may rise for another corpus's sake. */
typedef struct {
    uint64_t changes;  /* of any kind */
    uint64_t removals; /* a document was deleted, replaced or edited */
} CorpusVersion;

CorpusVersion corpora_version(Database *database, int64_t id);
