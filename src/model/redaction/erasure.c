#include "kindred/model/erasure.h"

#include "kindred/base/clock.h"
#include "kindred/store/bundles.h"
#include "redaction.h"
#include "remaining_content.h"

/* Deletions come in runs, and each redaction reads all of a result's documents. */
enum { DELAY_MILLISECONDS = 20000 };

Status erasure_schedule(Service *service) {
    TRY(results_schedule_redaction(service->database, clock_now() + DELAY_MILLISECONDS));
    return job_records_redact(service->database);
}

static Status store(Service *service, const Result *result, const StagedBundle *staged, int64_t due) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    if (staged)
        TRY(bundles_publish(write, staged));
    TRY(results_update(write, result, due));
    return transaction_commit(&write);
}

/* Ends the transaction. */
static Status redact(Service *service, Transaction **read, Result result, Arena *arena) {
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    SCOPED(json_free) cJSON *resource = NULL;
    Corpus corpus;
    SCOPED(live_members_end) LiveMembers live = {service, read, &corpus, &result};
    Run run = service_run(service);
    Bundle bundle = {.arena = arena};
    Str summary;
    bool changed;
    TRY(corpora_get(*read, result.corpus_id, arena, &corpus));
    TRY(redaction_is_needed(&live, &changed));
    if (changed) {
        TRY(bundles_load(*read, result.bundle, "", &bundle));
        TRY(redact_bundle(&live, &bundle, &changed));
    }
    transaction_end(read);
    TRY(json_parse(str_from(result.summary), &resource));
    TRY(redact_resource(&corpus, resource));
    TRY(json_print(arena, resource, &summary));
    if (changed)
        TRY(bundles_stage(service->database, &run, &bundle, &staged));
    result.bundle = changed ? staged.id : result.bundle;
    result.summary = summary.data;
    result.redacted = corpus.sequence;
    TRY(store(service, &result, changed ? &staged : NULL, 0));
    cache_note_edit(service->cache);
    return STATUS_OK;
}

Status erasure_step(Service *service, bool *more) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Result result;
    *more = false;
    TRY(transaction_read(service->database, &read));
    TRY(results_next_to_redact(read, &scratch, &result));
    if (!(*more = result.id != 0))
        return STATUS_OK;
    Status status = redact(service, &read, result, &scratch);
    if (status == STATUS_OK || status == STATUS_NOT_FOUND)
        return STATUS_OK;
    /* One that is damaged must not keep the others waiting. */
    Error cause = *error_last();
    transaction_end(&read);
    (void)store(service, &result, NULL, clock_now() + DELAY_MILLISECONDS);
    *error_last() = cause;
    return status;
}
