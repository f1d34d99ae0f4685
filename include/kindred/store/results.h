/* What jobs make: vectorizations, models and regressions. Each is a JSON summary and maybe a bundle. */
#pragma once

#include "kindred/store/database.h"

typedef struct {
    int64_t id;       /* never reused, whatever the kind */
    const char *kind; /* "model", "vectorization", ... */
    int64_t corpus_id;
    const char *corpus;
    int64_t parent_id; /* a result with which this one is deleted, or 0 */
    int64_t created_at;
    int64_t bundle; /* or 0 */
    const char *summary;
    int64_t redacted; /* the corpus's `sequence` when it last held nothing that had been erased */
} Result;

/* Sets `id` and `created_at`. */
Status results_add(Transaction *write, Result *result);

typedef struct {
    const char *kind;
    int64_t from;      /* only ids up to this; 0 for all */
    int64_t corpus_id; /* 0 for all */
    int64_t parent_id; /* 0 for all */
    size_t limit;
} ResultSelection;

/* Newest first. */
Status results_list(Transaction *read, const ResultSelection *selection, Arena *arena, Result **results,
                    size_t *count);

/* Leaves `result->id` 0 when there is none. */
Status results_get(Transaction *read, const char *kind, int64_t id, Arena *arena, Result *result);
Status results_delete(Transaction *write, int64_t id);

/* Each result whose corpus has lost or edited a document since `redacted` falls due at `time`, unless it is
 * to fall due already. */
Status results_schedule_redaction(Database *database, int64_t time);

/* The one that has been due for longest. Leaves `result->id` 0 when there is none. */
Status results_next_to_redact(Transaction *read, Arena *arena, Result *result);

/* Stores its bundle, summary and `redacted`, and when it is next due, or 0. A bundle that it no longer has
 * is discarded. Fails as STATUS_NOT_FOUND if it has been deleted. */
Status results_update(Transaction *write, const Result *result, int64_t due);

/* An absent label brings back the model's own. */
Status results_set_label(Transaction *write, int64_t model_id, size_t cluster, Str label);

/* Overwrites those of labels[k] that users gave. */
Status results_get_labels(Transaction *read, int64_t model_id, Arena *arena, size_t k, Str *labels);
