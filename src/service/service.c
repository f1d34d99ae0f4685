#include "kindred/service/service.h"

#include "kindred/base/caller.h"
#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "kindred/base/parallel.h"

#include <stdio.h>

Status service_open(const Settings *settings, Service *service) {
    *service = (Service){settings, .lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER};
    TRY(database_open(settings->data_dir, &service->database));
    TRY(pool_create((size_t)settings->threads, &service->pool));
    TRY(cache_create((size_t)settings->search_cache_bytes, &service->vector_cache));
    return cache_create((size_t)settings->cache_bytes, &service->cache);
}

void service_close(Service *service) {
    cache_free(service->cache);
    cache_free(service->vector_cache);
    pool_destroy(service->pool);
    database_close(service->database);
}

void service_on_change(Service *service, void (*changed)(void *context), void *context) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->lock);
    service->changed = changed;
    service->context = context;
}

void service_changed(Service *service) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->lock);
    if (service->changed)
        service->changed(service->context);
}

Run service_run(Service *service) {
    int64_t seconds = service->settings->max_job_seconds;
    return (Run){.pool = service->pool,
                 .control = caller_or(&service->requests),
                 .memory_budget = (size_t)service->settings->max_job_memory_bytes,
                 .deadline = seconds > 0 ? clock_seconds() + (double)seconds : 0};
}

void service_corpus_changed(Service *service, const char *corpus) {
    if (service->count_changes)
        service->count_changes(service, corpus);
    service_changed(service);
}

Status service_submit_job(Service *service, const JobKind *kind, const Corpus *corpus, const cJSON *spec,
                          size_t memory, int64_t *job) {
    SCOPED(arena_free) Arena scratch = {0};
    Str text;
    TRY(json_print(&scratch, spec, &text));
    return jobs_submit(service->jobs, &(JobRequest){kind, corpus->id, corpus->name, text.data, memory}, job);
}

Status background_start(BackgroundThread *background, void *(*main)(void *service), Service *service) {
    background->started = pthread_create(&background->thread, NULL, main, service) == 0;
    return background->started ? STATUS_OK
                               : FAIL(STATUS_NO_MEMORY, "out_of_threads", "Could not start a thread.");
}

void background_stop(BackgroundThread *background, Service *service) {
    pthread_mutex_lock(&service->lock);
    service->stopping = true;
    pthread_cond_broadcast(&service->woken);
    pthread_mutex_unlock(&service->lock);
    if (background->started)
        pthread_join(background->thread, NULL);
}

bool background_pause(Service *service, long milliseconds) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->lock);
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += milliseconds * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    if (!service->stopping)
        pthread_cond_clockwait(&service->woken, held, CLOCK_MONOTONIC, &until);
    return !service->stopping;
}

void background_report(Status status, double *quiet_until) {
    if (status == STATUS_OK || status == STATUS_CANCELLED || clock_seconds() < *quiet_until)
        return;
    LOG(LOG_WARNING, "upkeep_failed", LOG_TEXT("code", error_last()->code),
        LOG_TEXT("detail", error_last()->detail));
    *quiet_until = clock_seconds() + 60;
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
