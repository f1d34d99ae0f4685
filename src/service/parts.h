#pragma once

#include "kindred/service/service.h"

#include <pthread.h>

struct ServiceParts {
    pthread_mutex_t lock; /* guards the hook, and the background threads' sleep */
    void (*changed)(void *context);
    void *context;
    pthread_cond_t woken;
    atomic_bool stopping;
    RunControl requests; /* shared by the runs of service_run() */
    pthread_t upkeep;
    bool upkeep_started;
};

/* The thread that does what no request waits for, until `stopping` is set and `woken` signalled. */
void *upkeep_main(void *service);

/* Frees the space of what has been deleted, in at most `steps` short transactions. */
Status upkeep_sweep(Service *service, size_t steps, bool *more);

/* For a background thread. False once the service is stopping. */
bool upkeep_pause(Service *service, long milliseconds);

/* A lasting fault is logged once a minute, not once a round. */
void upkeep_report(Status status, double *quiet_until);
