#include "refit_schedule.h"
#include "catch_up.h"
#include "kindred/base/numbers.h"
#include "refit/refit.h"
#include "registry.h"

/* Fewer documents show no themes. */
enum { LEAST_FIRST_FIT = 30 };

/* So many misfits beyond the usual, among at most the latest so many documents, bring a refit forward. */
enum { LEAST_PILE = 5, LONGEST_PILE = 2000 };

/* Assignments can be made again after a crash, so they are saved only when this old or this many. */
enum { SAVE_SECONDS = 30, SAVE_PAGES = 64 };

/* The share of new documents that fit nothing in a steady stream, beyond the share that a refit leaves so. */
static const double USUAL_MISFITS = 0.15;

/* Between the refits that deletions alone bring forward. */
static const double DELETIONS_REST_SECONDS = 10;

static int job_state(Monitor *monitor) {
    SCOPED(arena_free) Arena scratch = {0};
    JobView view;
    int64_t job = monitor->job;
    Status status = job ? jobs_get(monitor->service->jobs, job, &scratch, &view) : STATUS_NOT_FOUND;
    if (status != STATUS_OK && status != STATUS_NOT_FOUND)
        return JOB_RUNNING;
    if (status == STATUS_OK && !job_state_ended(view.record.state))
        return (int)view.record.state;
    atomic_compare_exchange_strong(&monitor->job, &job, 0);
    return JOB_SUCCEEDED;
}

bool monitor_is_busy(Monitor *monitor) {
    return job_state(monitor) != JOB_SUCCEEDED || monitor->refitting;
}

Status monitor_estimate_refit(Monitor *monitor, size_t *memory) {
    Service *service = monitor->service;
    SCOPED(snapshot_close) Snapshot at = {0};
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    TRY(monitor_catch_up(monitor));
    size_t documents = series_count(&monitor->assignments.by_time.all, monitor_window(monitor));
    if (!documents && !monitor->record.progress.refits)
        return FAIL_EMPTY_WINDOW();
    *memory = 4 * sizeof(MonitorEntry) * documents;
    if (!documents)
        return STATUS_OK;
    ModelSpec spec;
    Shape shape;
    size_t features;
    TRY(snapshot_open(service, monitor->record.corpus_id, &at));
    TRY(json_parse(str_from(monitor->spec.model), &body));
    TRY(error_within(monitor_model_read(&at.arena, body, NULL, &at.corpus, &spec), "model"));
    feature_spec_estimate_rows(&spec.features, &at.corpus, min_size(documents, REFIT_SAMPLE), &shape,
                               &features);
    if (!monitor->record.progress.refits)
        TRY(error_within(clustering_check(&spec.clustering, &shape, service_run(service).memory_budget),
                         "model"));
    /* Only now, since they take memory but do not count in k. */
    for (size_t id = 0; id < monitor_cluster_count(monitor); id++)
        spec.clustering.guides.given += monitor_clusters(monitor)[id].is_given;
    *memory += features + refit_fit_memory(&spec.clustering, service->settings, shape);
    return STATUS_OK;
}

static Status submit_refit(Monitor *monitor, bool automatic, int64_t *job) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->queueing);
    *job = monitor->job;
    if (job_state(monitor) == JOB_QUEUED)
        return STATUS_OK;
    size_t memory;
    TRY(monitor_estimate_refit(monitor, &memory));
    SCOPED(json_free) cJSON *spec = json_object();
    json_add_text(spec, "monitor", monitor->record.name);
    json_add_integer(spec, "id", monitor->record.id);
    json_add_bool(spec, "automatic", automatic);
    Corpus corpus = {monitor->record.corpus_id, monitor->record.corpus};
    TRY(service_submit_job(monitor->service, &job_kind_refit, &corpus, spec, memory, job));
    monitor->job = *job;
    return STATUS_OK;
}

Status service_submit_refit(Service *service, Str name, int64_t *job) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_find(service, name, &monitor));
    return submit_refit(monitor, false, job);
}

/* A cumulative sum, so that a few in a row show in a stream of any length. */
static bool has_many_misfits(const Monitor *monitor, size_t fresh) {
    const TimeIndex *by_time = &monitor->assignments.by_time;
    EntryList entries = entries_in(&monitor->assignments.entries);
    double documents = (double)series_count(&by_time->all, monitor_window(monitor));
    double unassigned = (double)series_count(&by_time->unassigned, monitor_window(monitor));
    double misfits = (double)monitor->misfits, older = documents - (double)fresh, excess = 0;
    double usual = USUAL_MISFITS + (older > 0 && unassigned > misfits ? (unassigned - misfits) / older : 0);
    for (size_t back = 1; back <= min_size(fresh, LONGEST_PILE) && excess < LEAST_PILE; back++)
        excess += entry_is_misfit(&entries.items[entries.count - back]) - usual;
    return excess >= LEAST_PILE;
}

/* By the wall, or by a data clock, so that a replay is refitted as the live stream was. */
static bool has_waited(const Monitor *monitor, size_t fresh) {
    const Series *all = &monitor->assignments.by_time.all;
    size_t seen =
        monitor->spec.wall_clock || monitor->as_of == TIME_NONE ? 0 : series_rank(all, monitor->as_of + 1);
    return clock_now() - monitor->record.progress.refitted_at >= monitor->spec.every ||
           (fresh && seen > fresh &&
            monitor->as_of - series_at(all, seen - fresh - 1) >= monitor->spec.every);
}

static bool has_lapsed_cluster(const Monitor *monitor) {
    for (int32_t id = 0; id < (int32_t)monitor_cluster_count(monitor); id++)
        if (monitor_clusters(monitor)[id].state == CLUSTER_LIVE && !monitor_clusters(monitor)[id].is_given &&
            !series_count(time_index_series(&monitor->assignments.by_time, id), monitor_window(monitor)))
            return true;
    return false;
}

static bool has_returning_cluster(const Monitor *monitor) {
    for (int32_t id = 0; monitor->returns && id < (int32_t)monitor_cluster_count(monitor); id++)
        if (monitor_clusters(monitor)[id].state == CLUSTER_FADED &&
            series_count(time_index_series(&monitor->assignments.by_time, id), monitor_window(monitor)) >=
                TRACKING_LEAST_LIVE)
            return true;
    return false;
}

static bool has_deletion_since_refit(const Monitor *monitor) {
    return monitor->deleted_at > monitor->record.progress.refit_sequence;
}

static bool is_due(const Monitor *monitor) {
    const MonitorProgress *progress = &monitor->record.progress;
    bool retry_is_vain =
        monitor->failure.status != STATUS_OK && monitor->failed_at == progress->sequence &&
        (monitor->failure.status < STATUS_BUSY || status_is_invalid(monitor->failure.status));
    if (monitor->spec.manual || clock_seconds() < monitor->rests_until || retry_is_vain)
        return false;
    if (!progress->refit)
        return series_count(&monitor->assignments.by_time.all, monitor_window(monitor)) >= LEAST_FIRST_FIT;
    EntryList entries = entries_in(&monitor->assignments.entries);
    size_t fresh = entries.count - entries_seek(entries, progress->refit_sequence + 1);
    if (has_deletion_since_refit(monitor) && clock_seconds() >= monitor->deletions_rest_until)
        return true;
    if (monitor->outdated || fresh >= (size_t)monitor->spec.after_documents ||
        has_many_misfits(monitor, fresh) || has_returning_cluster(monitor))
        return true;
    return has_waited(monitor, fresh) &&
           (progress->sequence != progress->refit_sequence || has_lapsed_cluster(monitor));
}

static Status look_over(Monitor *monitor, bool busy, bool *due) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    if (monitor->deleted)
        return STATUS_OK;
    TRY(monitor_catch_up(monitor));
    *due = !busy && is_due(monitor);
    if (*due && has_deletion_since_refit(monitor))
        monitor->deletions_rest_until = clock_seconds() + DELETIONS_REST_SECONDS;
    size_t pages = BUFFER_COUNT(&monitor->assignments.dirty, int64_t);
    if (pages < (clock_seconds() - monitor->saved_at < SAVE_SECONDS ? SAVE_PAGES : 1))
        return STATUS_OK;
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    TRY(monitor_update_begin(monitor, &update));
    return monitor_update_commit(monitor, &update);
}

void monitor_queue_refit(Monitor *monitor) {
    Status status = submit_refit(monitor, true, &(int64_t){0});
    if (status != STATUS_OK) {
        SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
        monitor_note_outcome(monitor, status, monitor->record.progress.sequence, 0);
    }
}

Status monitor_tend(Monitor *monitor) {
    /* Read before the monitor is, or a refit that ends in between would still seem due. */
    bool busy = monitor_is_busy(monitor), due = false;
    TRY(look_over(monitor, busy, &due));
    if (due)
        monitor_queue_refit(monitor);
    return STATUS_OK;
}
