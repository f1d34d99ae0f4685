/* What every use case is given: the settings, the database, the compute pool, the cache and the job queue.
 * The use cases themselves are in the later modules, and are named service_*() wherever they are. */
#pragma once

#include "kindred/base/mutex.h"
#include "kindred/jobs/jobs.h"
#include "kindred/render/json.h"
#include "kindred/service/cache.h"
#include "kindred/service/settings.h"
#include "kindred/store/corpora.h"

typedef struct Service {
    const Settings *settings;
    Database *database;
    Pool *pool;
    Cache *cache;
    Cache *vector_cache;       /* what searches scan, with corpora in the place of bundles */
    JobQueue *jobs;            /* NULL outside the daemon */
    struct Monitors *monitors; /* NULL until monitors_open(), which also sets `count_changes` */
    void (*count_changes)(struct Service *service, const char *corpus);

    pthread_mutex_t lock; /* guards the next two, and the background threads' sleep */
    void (*changed)(void *context);
    void *context;
    pthread_cond_t woken;
    atomic_bool stopping;
    _Atomic int64_t corpus_to_judge; /* see sentiments_expect() */
    RunControl requests;             /* shared by the runs of service_run() */
} Service;

/* `service` starts as {0}, and is to be closed even after a failure. `settings` must outlive it. */
Status service_open(const Settings *settings, Service *service);
void service_close(Service *service);

/* `changed` is called, on any thread, after a job ends or anything is written. It must be brief. Once this
 * returns, the function given before is not called again; NULL gives none. */
void service_on_change(Service *service, void (*changed)(void *context), void *context);

/* For use cases to call after a commit, so that waiting reads wake. */
void service_changed(Service *service);

/* The same after a change to a corpus. Its monitors first count the change, on this thread. */
void service_corpus_changed(Service *service, const char *corpus);

/* For work done within a request: the pool, and a job's limits of memory and time. */
Run service_run(Service *service);

/* No transaction may be open on this thread. */
Status service_submit_job(Service *service, const JobKind *kind, const Corpus *corpus, const cJSON *spec,
                          size_t memory, int64_t *job);

/* A thread that does what no request waits for. Starts as {0}. */
typedef struct {
    pthread_t thread;
    bool started;
} BackgroundThread;

Status background_start(BackgroundThread *background, void *(*main)(void *service), Service *service);

/* Marks the whole service as stopping, and waits for the thread. */
void background_stop(BackgroundThread *background, Service *service);

/* False once the service is stopping. */
bool background_pause(Service *service, long milliseconds);

/* Logs a failure, but a lasting one only once a minute. */
void background_report(Status status, double *quiet_until);

/* Reads a resource's id, as in a path. Fails as STATUS_NOT_FOUND, "WHAT_not_found". */
Status service_parse_id(const char *what, Str text, int64_t *id);

/* The same failure, for an id that was looked up in vain. */
Status service_not_found(const char *what, Str id);
