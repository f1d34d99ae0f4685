#include "parts.h"

#include "kindred/base/caller.h"
#include "kindred/base/clock.h"
#include "kindred/base/parallel.h"
#include "kindred/monitor/monitors.h"

#include <stdio.h>
#include <stdlib.h>

#define ENTRY(name) extern const JobKind job_kind_##name;
#include "job_kinds.def"
#undef ENTRY

static const JobKind *const job_kinds[] = {
#define ENTRY(name) &job_kind_##name,
#include "job_kinds.def"
#undef ENTRY
    NULL,
};

static void note_job_ended(void *service, __attribute__((unused)) int64_t id) {
    service_changed(service);
}

static Status start(Service *service) {
    const Settings *settings = service->settings;
    TRY(database_open(settings->data_dir, &service->database));
    TRY(pool_create((size_t)settings->threads, &service->pool));
    TRY(cache_create((size_t)settings->cache_bytes, &service->cache));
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
    ServiceParts *parts = service->parts;
    parts->upkeep_started = pthread_create(&parts->upkeep, NULL, upkeep_main, service) == 0;
    return parts->upkeep_started ? STATUS_OK
                                 : FAIL(STATUS_NO_MEMORY, "out_of_threads", "Could not start a thread.");
}

Status service_open(const Settings *settings, Service **opened) {
    struct {
        Service service;
        ServiceParts parts;
    } *both = calloc(1, sizeof *both);
    if (!both)
        return FAIL_NO_MEMORY();
    both->service = (Service){.settings = settings, .parts = &both->parts};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&both->parts.woken, &monotonic);
    pthread_mutex_init(&both->parts.lock, NULL);
    Status status = start(&both->service);
    if (status == STATUS_OK)
        *opened = &both->service;
    else
        service_close(&both->service);
    return status;
}

void service_close(Service *service) {
    if (!service)
        return;
    ServiceParts *parts = service->parts;
    pthread_mutex_lock(&parts->lock);
    atomic_store(&parts->stopping, true);
    pthread_cond_broadcast(&parts->woken);
    pthread_mutex_unlock(&parts->lock);
    if (parts->upkeep_started)
        pthread_join(parts->upkeep, NULL);
    monitors_stop(service);
    jobs_close(service->jobs);
    monitors_close(service);
    cache_free(service->cache);
    pool_destroy(service->pool);
    database_close(service->database);
    pthread_cond_destroy(&parts->woken);
    pthread_mutex_destroy(&parts->lock);
    free(service);
}

void service_on_change(Service *service, void (*changed)(void *context), void *context) {
    pthread_mutex_lock(&service->parts->lock);
    service->parts->changed = changed;
    service->parts->context = context;
    pthread_mutex_unlock(&service->parts->lock);
}

void service_changed(Service *service) {
    pthread_mutex_lock(&service->parts->lock);
    if (service->parts->changed)
        service->parts->changed(service->parts->context);
    pthread_mutex_unlock(&service->parts->lock);
}

Run service_run(const Service *service) {
    int64_t seconds = service->settings->max_job_seconds;
    return (Run){.pool = service->pool,
                 .control = caller_or(&service->parts->requests),
                 .memory_budget = (size_t)service->settings->max_job_memory_bytes,
                 .deadline = seconds > 0 ? clock_seconds() + (double)seconds : 0};
}

void service_interrupt(Service *service) {
    atomic_store(&service->parts->requests.cancelled, true);
}

Status service_not_found(const char *what, Str id) {
    char code[sizeof error_last()->code];
    snprintf(code, sizeof code, "%s_not_found", what);
    return FAIL(STATUS_NOT_FOUND, code, "There is no %s `%.*s`.", what, STR_ARG(id));
}

Status service_parse_id(const char *what, Str text, int64_t *id) {
    *id = 0;
    if (text.length == 0 || text.length > 18 || text.data[0] == '0')
        return service_not_found(what, text);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            return service_not_found(what, text);
        *id = *id * 10 + (text.data[i] - '0');
    }
    return STATUS_OK;
}
