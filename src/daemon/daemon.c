#include "kindred/daemon/daemon.h"

#include "kindred/corpus/sentiments.h"
#include "kindred/monitor/monitors.h"
#include "kindred/notify/notify.h"

#define ENTRY(name) extern const JobKind job_kind_##name;
#include "job_kinds.def"
#undef ENTRY

static const JobKind *const job_kinds[] = {
#define ENTRY(name) &job_kind_##name,
#include "job_kinds.def"
#undef ENTRY
    NULL,
};

static void note_job_ended(void *service, UNUSED int64_t id) {
    service_changed(service);
}

Status daemon_open(const Settings *settings, Daemon *daemon) {
    Service *service = &daemon->service;
    TRY(service_open(settings, service));
    TRY(monitors_open(service));
    JobQueueSetup setup = {.database = service->database,
                           .pool = service->pool,
                           .kinds = job_kinds,
                           .workers = (size_t)settings->workers,
                           .queue_limit = (size_t)settings->max_queued_jobs,
                           .memory_limit = (size_t)settings->max_job_memory_bytes,
                           .time_limit = (double)settings->max_job_seconds,
                           .host = service,
                           .ended = note_job_ended};
    TRY(jobs_open(&setup, &service->jobs));
    TRY(monitors_start(service));
    TRY(notifier_start(&daemon->notifier, service));
    TRY(background_start(&daemon->judge, sentiments_ahead_main, service));
    return background_start(&daemon->upkeep, upkeep_main, service);
}

void daemon_close(Daemon *daemon) {
    Service *service = &daemon->service;
    background_stop(&daemon->upkeep, service);
    notifier_stop(&daemon->notifier, service);
    background_stop(&daemon->judge, service);
    monitors_stop(service);
    jobs_close(service->jobs);
    monitors_close(service);
    service_close(service);
}
