#include "../service/parts.h"

#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "kindred/model/erasure.h"
#include "kindred/store/bundles.h"
#include "kindred/store/changes.h"

#include <malloc.h>
#include <time.h>

enum { SWEEP_STEPS = 32, AGE_EVERY_SECONDS = 5 };

Status upkeep_sweep(Service *service, size_t steps, bool *more) {
    static Status (*const sweeps[])(Database *, bool *) = {corpora_sweep, bundles_sweep, database_shrink};
    *more = true;
    for (size_t i = 0; i < COUNT_OF(sweeps) && steps > 0; steps--) {
        TRY(sweeps[i](service->database, more));
        i += !*more;
    }
    *more = *more || steps == 0;
    return STATUS_OK;
}

static Status age(Service *service) {
    size_t deleted;
    Status status = changes_age(service->database, &service->parts->stopping, &deleted);
    if (deleted)
        service_changed(service);
    cache_expire(service->cache);
    /* The allocator keeps what large jobs and uploads have freed. */
    if (jobs_count(service->jobs).running == 0)
        malloc_trim(0);
    return status == STATUS_OK ? jobs_prune(service->jobs) : status;
}

void upkeep_report(Status status, double *quiet_until) {
    if (status == STATUS_OK || status == STATUS_CANCELLED || clock_seconds() < *quiet_until)
        return;
    LOG(LOG_WARNING, "upkeep_failed", LOG_TEXT("code", error_last()->code),
        LOG_TEXT("detail", error_last()->detail));
    *quiet_until = clock_seconds() + 60;
}

bool upkeep_pause(Service *service, long milliseconds) {
    ServiceParts *parts = service->parts;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += milliseconds * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&parts->lock);
    if (!atomic_load(&parts->stopping))
        pthread_cond_timedwait(&parts->woken, &parts->lock, &until);
    pthread_mutex_unlock(&parts->lock);
    return !atomic_load(&parts->stopping);
}

void *upkeep_main(void *argument) {
    Service *service = argument;
    ServiceParts *parts = service->parts;
    double age_at = 0, quiet_until = 0;
    while (!atomic_load(&parts->stopping)) {
        jobs_save_outcomes(service->jobs);
        upkeep_report(changes_recover(service->database, &parts->stopping), &quiet_until);
        if (clock_seconds() >= age_at) {
            upkeep_report(age(service), &quiet_until);
            upkeep_report(erasure_schedule(service), &quiet_until);
            age_at = clock_seconds() + AGE_EVERY_SECONDS;
        }
        bool more, more_to_erase;
        Status erased = erasure_step(service, &more_to_erase);
        upkeep_report(erased, &quiet_until);
        Status swept = upkeep_sweep(service, SWEEP_STEPS, &more);
        upkeep_report(swept, &quiet_until);
        database_rest(service->database);
        if ((swept != STATUS_OK || !more) && (erased != STATUS_OK || !more_to_erase))
            upkeep_pause(service, 1000);
    }
    return NULL;
}
