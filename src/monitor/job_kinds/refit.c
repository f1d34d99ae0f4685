/* Refits a monitor. The work is done on the side, while documents go on being assigned, and is switched in by
 * one commit. The job's spec is {"monitor", "id", "automatic"}. */
#include "../refit/refit.h"
#include "../catch_up.h"
#include "../label_redaction.h"
#include "../negative_events.h"
#include "../refit/refit_inputs.h"
#include "../registry.h"
#include "../spike_events.h"
#include "kindred/store/bundles.h"

#include <time.h>

enum { AUTOMATIC_JOBS_KEPT = 2, MANUAL_JOBS_KEPT = 20, TURN_NANOSECONDS = 5000000 };

/* Opens the snapshot from which the sample is read. */
static Status begin(Refit *refit, OpenResult *last) {
    Monitor *monitor = refit->monitor;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(monitor_catch_up(monitor));
    TRY(monitor_open_refit(monitor, last));
    TRY(json_parse(str_from(last->result.summary), &summary));
    TRY(OBTAIN(refit->last_tracks, result_part(last, &stored_tracks_kind)));
    return refit_draw_sample(refit, last->at.read, summary);
}

static Status assign(const Refit *refit, const Assigner *assigner, bool loyal, EntryList entries) {
    SCOPED(snapshot_close) Snapshot now = {0};
    Run run = run_stage(&refit->job->run, "assigning", 0.85, 0.95);
    TRY(snapshot_open(refit->monitor->service, refit->monitor->record.corpus_id, &now));
    return assigner_revise(&run, assigner, &now, loyal, entries);
}

static Status assign_rest(Refit *refit, const Assigner *assigner) {
    for (MonitorEntry *entry = refit->rest.items; entry < refit->rest.items + refit->rest.count; entry++)
        if (entry->cluster >= 0 && refit->tracking.k && !fate_keeps_id(refit->tracking.fates[entry->cluster]))
            entry->cluster = refit->tracking.fates[entry->cluster].related;
    return assign(refit, assigner, true, refit->rest);
}

/* The sample and the rest, then those that arrived meanwhile, which are assigned here. */
static Status gather_revisions(const Refit *refit, const Assigner *assigner, EntryList *revised) {
    EntryList all = entries_in(&refit->monitor->assignments.entries), sample = refit->sample,
              rest = refit->rest;
    size_t first_late = entries_seek(all, refit->progress.sequence + 1), late = all.count - first_late;
    TRY(ALLOC(refit->job->arena, revised->items, sample.count + rest.count + late));
    for (size_t a = 0, b = 0; a < sample.count || b < rest.count;) {
        bool from_sample =
            b == rest.count || (a < sample.count && sample.items[a].sequence < rest.items[b].sequence);
        revised->items[revised->count++] = from_sample ? sample.items[a++] : rest.items[b++];
    }
    EntryList latecomers = {revised->items + revised->count, late};
    for (size_t i = 0; i < late; i++)
        revised->items[revised->count++] = all.items[first_late + i];
    TRY(assign(refit, assigner, false, latecomers));
    holds_apply(&refit->monitor->holds, *revised);
    return STATUS_OK;
}

static Status store_result(const Refit *refit, const StagedBundle *staged, Transaction *write,
                           MonitorUpdate *update) {
    Job *job = refit->job;
    Result result = {.kind = "refit",
                     .corpus_id = job->record.corpus_id,
                     .bundle = staged->id,
                     .redacted = refit->build.training.sequence};
    SCOPED(json_free) cJSON *resource = build_resource(&job->run, &refit->build);
    Str summary;
    refit_inputs_record(resource, &refit->monitor->spec, &update->clusters, refit->progress.revision);
    TRY(refit_record_sizes(refit, update, resource));
    TRY(json_print(job->arena, resource, &summary));
    result.summary = summary.data;
    TRY(bundles_publish(write, staged));
    TRY(results_add(write, &result));
    update->progress.refit = result.id;
    return STATUS_OK;
}

static bool follows_an_edit(const Refit *refit) {
    return refit->progress.refit && refit->progress.revision != refit->last_revision;
}

/* The refit is committed by now, so a failure here is left for the watcher to retry. */
static void take_effect(const Refit *refit, MonitorUpdate *update) {
    Monitor *monitor = refit->monitor;
    EntryList revised = update->revised;
    size_t settled = entries_seek(revised, refit->progress.refit_sequence + 1);
    if (monitor_update_apply(monitor, update) != STATUS_OK)
        return;
    monitor->outdated = monitor->record.progress.revision != refit->progress.revision;
    monitor->misfits = monitor->returns = 0;
    monitor_note_assigned(monitor, (EntryList){revised.items + settled, revised.count - settled});
    labels_recheck_all(monitor);
    /* The new labels may come from documents that have gone meanwhile. */
    monitor->redaction_due = monitor->removed_at > refit->progress.sequence;
    (void)labels_redact(monitor);
    if (follows_an_edit(refit))
        monitor_absorb_spikes(monitor);
    else
        (void)monitor_scan_for_spikes(monitor, refit->progress.refits ? SCAN_NOW : SCAN_HISTORY);
}

static Status switch_in(Refit *refit, const Assigner *assigner, const StagedBundle *staged, bool *done) {
    Monitor *monitor = refit->monitor;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    TRY(monitor_catch_up_fully(monitor));
    if (monitor->invalidations != refit->invalidations || refit_ignores_an_edit(refit))
        return STATUS_OK;
    TRY(monitor_update_begin(monitor, &update));
    update.progress.refit = 0;
    update.progress.refit_sequence = refit->progress.sequence;
    update.progress.refits = refit->progress.refits + 1;
    update.progress.refitted_at = clock_now();
    update.progress.rescan = false;
    if (follows_an_edit(refit))
        monitor_absorb_negative_turns(monitor, &update.progress);
    TRY(gather_revisions(refit, assigner, &update.revised));
    TRY(refit_update_clusters(refit, &update));

    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    if (staged->id)
        TRY(store_result(refit, staged, write, &update));
    TRY(monitor_update_write(monitor, &update, write));
    TRY(run_check(&refit->job->run));
    TRY(transaction_commit(&write));
    *done = true;
    take_effect(refit, &update);
    return STATUS_OK;
}

static Status attempt(Job *job, Monitor *monitor, int64_t *sequence, bool *done) {
    SCOPED(result_close) OpenResult last = {0};
    SCOPED(json_free) cJSON *model = NULL;
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    Refit refit = {job, monitor};
    TRY(begin(&refit, &last));
    *sequence = refit.progress.sequence;
    TRY(json_parse(str_from(refit.model), &model));
    if (refit.sample.count)
        TRY(refit_fit(&refit, model, &last.at));
    if (refit.tracking.k) {
        Run saving = run_stage(&job->run, "saving", 0.95, 1);
        TRY(vectorizer_load(&refit.build.spec.features.options, &refit.build.training.vectorizer,
                            &vectorizer));
        TRY(bundles_stage(monitor->service->database, &saving, &refit.build.bundle, &staged));
    } else if (!refit.progress.refits) {
        return refit.sample.count
                   ? FAIL_FIELD(STATUS_INVALID, "no_documents", "model",
                                "The algorithm put no document in a cluster. Upload more, or change `model`.")
                   : FAIL_EMPTY_WINDOW();
    }
    transaction_end(&last.at.read);
    Assigner assigner = {vectorizer, &(StoredTracks){refit.tracking.tracks, refit.track_ids}};
    TRY(assign_rest(&refit, &assigner));
    return switch_in(&refit, &assigner, &staged, done);
}

/* The job ends only now, so that whoever waits for it finds the new clusters and their events. Should this be
 * lost in a crash, there is one refit more. */
static Status conclude(Job *job, const Monitor *monitor, bool automatic, bool succeeded) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_stage(monitor->service->database, &write));
    TRY(monitor_records_prune(write, monitor->record.id, job->record.spec,
                              (automatic ? AUTOMATIC_JOBS_KEPT : MANUAL_JOBS_KEPT) - 1));
    return succeeded ? job_succeed(job, &write, monitor->record.name) : transaction_commit(&write);
}

static Status take_turn(const Job *job, Monitor *monitor) {
    while (atomic_exchange(&monitor->refitting, true)) {
        TRY(run_check(&job->run));
        nanosleep(&(struct timespec){.tv_nsec = TURN_NANOSECONDS}, NULL);
    }
    return STATUS_OK;
}

Status monitor_refit(Job *job, Monitor *monitor) {
    TRY(take_turn(job, monitor));
    double start = clock_seconds();
    Status status = STATUS_OK;
    int64_t sequence = 0;
    for (bool done = false; status == STATUS_OK && !done;)
        status = attempt(job, monitor, &sequence, &done);
    pthread_mutex_lock(&monitor->work);
    monitor_note_outcome(monitor, status, sequence, clock_seconds() - start);
    pthread_mutex_unlock(&monitor->work);
    monitor->refitting = false;
    return status;
}

Status monitor_of_job(const Job *job, cJSON **spec, Monitor **monitor) {
    TRY(json_parse(str_from(job->record.spec), spec));
    Str name = str_from(cJSON_GetStringValue(json_get(*spec, "monitor")));
    TRY(monitor_find(job->host, name, monitor));
    return (double)(*monitor)->record.id == cJSON_GetNumberValue(json_get(*spec, "id"))
               ? STATUS_OK
               : service_not_found("monitor", name);
}

static Status run_refit(Job *job) {
    SCOPED(json_free) cJSON *spec = NULL;
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_of_job(job, &spec, &monitor));
    Status status = monitor_refit(job, monitor);
    Error outcome = *error_last();
    Status concluded = conclude(job, monitor, cJSON_IsTrue(json_get(spec, "automatic")), status == STATUS_OK);
    if (status == STATUS_OK)
        return concluded;
    *error_last() = outcome;
    return status;
}

const JobKind job_kind_refit = {"refit", "monitor", run_refit};
