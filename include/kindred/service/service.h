/* What every use case is given: the settings, the database, the compute pool and the job queue. */
#pragma once

#include "kindred/jobs/jobs.h"
#include "kindred/service/cache.h"
#include "kindred/service/settings.h"

typedef struct Monitors Monitors;
typedef struct ServiceParts ServiceParts;

typedef struct Service {
    const Settings *settings;
    Database *database;
    Pool *pool;
    JobQueue *jobs;
    Cache *cache;
    Monitors *monitors;
    ServiceParts *parts; /* private */
} Service;

/* Starts the workers, which take up the jobs left from last time. `settings` must outlive the service. */
Status service_open(const Settings *settings, Service **service);
void service_close(Service *service);

/* `changed` is called, on any thread, after a job ends or anything is written. It must be brief. Once this
 * returns, the function given before is not called again; NULL gives none. */
void service_on_change(Service *service, void (*changed)(void *context), void *context);

/* For use cases to call after a commit, so that waiting reads wake. */
void service_changed(Service *service);

/* For work done within a request: the pool, and a job's limits of memory and time. */
Run service_run(const Service *service);

/* Cancels every such run, for good: the daemon is stopping. */
void service_interrupt(Service *service);

/* Reads a resource's id, as in a path. Fails as STATUS_NOT_FOUND, "WHAT_not_found". */
Status service_parse_id(const char *what, Str text, int64_t *id);

/* The same failure, for an id that was looked up in vain. */
Status service_not_found(const char *what, Str id);
