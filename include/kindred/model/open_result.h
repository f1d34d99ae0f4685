/* A stored model, refit or vectorization, open for reading in one snapshot. Its parts are loaded when they
 * are first asked for, and last until it is closed.
 *
 *     SCOPED(result_close) OpenResult model = {0};
 *     TRY(result_open(service, "model", id, &model));
 */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/store/bundles.h"
#include "kindred/store/results.h"

typedef struct {
    Snapshot at;
    Result result;
    HeldParts held;
    const void *locations; /* set by live_members_locate() */
} OpenResult;

/* Both fail as STATUS_NOT_FOUND, "KIND_not_found". */
Status result_find(Transaction *read, const char *kind, Str id, Arena *arena, Result *result);
Status result_open(Service *service, const char *kind, Str id, OpenResult *open);

/* An id of 0 gives a blank result, whose parts are all zero. */
Status result_open_refit(Service *service, int64_t corpus_id, int64_t id, OpenResult *open);
void result_close(OpenResult *open);

/* Stores a new result and ends its job. It comes with its kind, and any parent and `redacted`. `bundle` may
 * be NULL. */
Status result_save(Job *job, Result result, const cJSON *summary, const Bundle *bundle);

/* The same, when some of the result's arrays are in `staged` already. */
Status result_save_rest(Job *job, Result result, const cJSON *summary, const Bundle *bundle,
                        StagedBundle *staged);

/* One way of unpacking a result's bundle. */
typedef struct {
    const char *prefix; /* of the arrays that it needs */
    size_t size;        /* of its struct */
    /* Fills the zeroed struct. It may borrow from the bundle, whose arena lasts as long as the part. */
    Status (*unpack)(const Result *result, Bundle *bundle, void *part);
    void (*release)(void *part); /* optional; also called after a failure to unpack */
} PartKind;

/* As it is stored. NULL, with the error set, on failure. */
const void *result_part(OpenResult *open, const PartKind *kind);

/* The same with the arrays changed before they are unpacked. It is kept apart, by the edition. */
const void *result_part_changed(OpenResult *open, const PartKind *kind,
                                Status (*change)(OpenResult *, Bundle *), int64_t edition);

static inline bool result_is_vectorization(const Result *result) {
    return strcmp(result->kind, "vectorization") == 0;
}

/* Of its vectorizer's arrays. */
static inline const char *vectorizer_prefix(const Result *result) {
    return result_is_vectorization(result) ? "vectorizer." : "predictor.vectorizer.";
}
