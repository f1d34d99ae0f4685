/* Changing a corpus. Each change is all or nothing, and durable on return. Changes to one corpus take turns;
 * others go on meanwhile. `stopping` may be NULL; once it is set, an unpublished change fails. */
#pragma once

#include "kindred/document/filter.h"
#include "kindred/store/corpora.h"

#include <stdatomic.h>

/* Documents ready to be stored, in bounded memory. */
typedef struct Batch Batch;

/* What becomes of a record whose id is stored. */
typedef enum {
    UPLOAD_REPLACE,  /* it takes the document's place, but one that would erase its text fails the upload */
    UPLOAD_SKIPPING, /* the same, but such a record is left out */
    UPLOAD_UPDATE,   /* it changes only what it gives, and one whose id is not stored is left out */
} UploadMode;

/* `schema` is borrowed, and must have each document's fields by the time that it is added. A batch with the
 * same idempotency `key` as one stored within a day is not stored again; NULL is no key. */
Status batch_create(Database *database, const Schema *schema, const char *key, UploadMode mode,
                    Batch **batch);

/* A document without an id is given one. */
Status batch_add(Batch *batch, const Document *document);
void batch_free(Batch **batch);

/* Whether the id has the form of those that batch_add() gives. */
bool batch_generated_id(Str id);

typedef struct {
    size_t added, updated, deleted;
    size_t total;
    Error refusal;       /* why the first record that is neither added nor updated was left out */
    bool schema_changed; /* another upload has meanwhile given the corpus a schema that conflicts with this */
    bool replayed;       /* the figures are those of the first batch with this key */
} ChangeOutcome;

/* Makes the corpus if need be. `outcome` is filled in after a failure too. */
Status changes_add(Database *database, const char *corpus, Batch *batch, const atomic_bool *stopping,
                   ChangeOutcome *outcome);

/* May follow each batch_add(), with the arguments that changes_add() will have, to have a large batch written
 * by another thread as it grows. That takes the corpus's turn until the batch is added or freed. */
void changes_add_in_background(Database *database, const char *corpus, Batch *batch,
                               const atomic_bool *stopping);

Status changes_delete_one(Database *database, const char *corpus, Str id, ChangeOutcome *outcome);
Status changes_delete_matching(Database *database, const char *corpus, const Filter *filter,
                               const atomic_bool *stopping, ChangeOutcome *outcome);

/* Deletes the documents older than the corpus's `retain`; one without a timestamp goes by its arrival. */
Status changes_expire(Database *database, const char *corpus, const atomic_bool *stopping,
                      ChangeOutcome *outcome);

/* Its documents are left to corpora_sweep(). A trigger that says RAISE(ABORT, 'A sentence.') refuses it, as
 * STATUS_CONFLICT, "in_use". */
Status changes_delete_corpus(Database *database, const char *corpus, int64_t *id);

/* Undoes or finishes the changes that a failure or a crash cut short. */
Status changes_recover(Database *database, const atomic_bool *stopping);

/* Expires documents in each corpus that is not being changed, and forgets old removals and keys. */
Status changes_age(Database *database, const atomic_bool *stopping, size_t *deleted);

/* Merges the small blocks that uploads have left unmerged, in one short transaction for each corpus. */
Status changes_merge_blocks(Database *database, const atomic_bool *stopping, bool *more);

/* Frees the space of what has been deleted, in at most `steps` short transactions. */
Status changes_sweep(Database *database, size_t steps, bool *more);
