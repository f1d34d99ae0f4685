#include "kindred/model/erasure.h"

#include "kindred/base/clock.h"
#include "kindred/model/given_themes.h"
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

static Status redact(OpenResult *open) {
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    SCOPED(json_free) cJSON *resource = NULL;
    Snapshot *at = &open->at;
    Result result = open->result;
    Run run = service_run(at->service);
    Bundle bundle = {.arena = &at->arena};
    Str summary;
    bool changed;
    TRY(corpora_get(at->read, result.corpus_id, &at->arena, &at->corpus));
    TRY(redaction_is_needed(open, &changed));
    if (changed) {
        TRY(bundles_load(at->read, result.bundle, "", &bundle));
        TRY(redact_bundle(open, &bundle, &changed));
    }
    TRY(json_parse(str_from(result.summary), &resource));
    TRY(given_themes_redact(at, resource));
    transaction_end(&at->read);
    TRY(redact_resource(&at->corpus, resource));
    TRY(json_print(&at->arena, resource, &summary));
    if (changed)
        TRY(bundles_stage(at->service->database, &run, &bundle, &staged));
    result.bundle = changed ? staged.id : result.bundle;
    result.summary = summary.data;
    result.redacted = at->corpus.sequence;
    TRY(store(at->service, &result, changed ? &staged : NULL, 0));
    cache_note_edit(at->service->cache);
    return STATUS_OK;
}

Status erasure_step(Service *service, bool *more) {
    SCOPED(result_close) OpenResult open = {{service}};
    *more = false;
    TRY(transaction_read(service->database, &open.at.read));
    TRY(results_next_to_redact(open.at.read, &open.at.arena, &open.result));
    if (!(*more = open.result.id != 0))
        return STATUS_OK;
    Status status = redact(&open);
    if (status == STATUS_OK || status == STATUS_NOT_FOUND)
        return STATUS_OK;
    /* One that is damaged must not keep the others waiting. */
    Error cause = *error_last();
    transaction_end(&open.at.read);
    (void)store(service, &open.result, NULL, clock_now() + DELAY_MILLISECONDS);
    *error_last() = cause;
    return status;
}
