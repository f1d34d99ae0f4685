#include "kindred/service/service.h"

#include "kindred/base/caller.h"
#include "kindred/base/clock.h"
#include "kindred/base/parallel.h"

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
