#include "kindred/base/clock.h"
#include "kindred/corpus/text_vectors.h"
#include "kindred/daemon/daemon.h"
#include "kindred/model/erasure.h"
#include "kindred/store/changes.h"

#include <malloc.h>

/* A sweep is cut short, so that erasing and merging get their turns. */
enum { SWEEP_STEPS = 32, AGE_EVERY_SECONDS = 5 };

/* Unused, in the caches. Vectors stay longer, since they take longer to read again. */
enum { PARTS_KEPT_SECONDS = 120, VECTORS_KEPT_SECONDS = 3600 };

static Status age(Service *service) {
    size_t deleted;
    Status status = changes_age(service->database, &service->stopping, &deleted);
    if (deleted)
        service_changed(service);
    cache_expire(service->cache, PARTS_KEPT_SECONDS);
    cache_expire(service->vector_cache, VECTORS_KEPT_SECONDS);
    /* The allocator keeps what large jobs and uploads have freed. */
    if (jobs_count(service->jobs).running == 0)
        malloc_trim(0);
    return status == STATUS_OK ? jobs_prune(service->jobs) : status;
}

void *upkeep_main(void *argument) {
    Service *service = argument;
    double age_at = 0, quiet_until = 0;
    while (!atomic_load(&service->stopping)) {
        jobs_save_outcomes(service->jobs);
        background_report(changes_recover(service->database, &service->stopping), &quiet_until);
        if (clock_seconds() >= age_at) {
            background_report(age(service), &quiet_until);
            background_report(text_vectors_expire(service), &quiet_until);
            background_report(erasure_schedule(service), &quiet_until);
            age_at = clock_seconds() + AGE_EVERY_SECONDS;
        }
        bool more_to_erase, more_to_merge, more_to_sweep;
        Status erased = erasure_step(service, &more_to_erase);
        background_report(erased, &quiet_until);
        Status merged = changes_merge_blocks(service->database, &service->stopping, &more_to_merge);
        background_report(merged, &quiet_until);
        Status swept = changes_sweep(service->database, SWEEP_STEPS, &more_to_sweep);
        background_report(swept, &quiet_until);
        database_rest(service->database);
        bool busy = (erased == STATUS_OK && more_to_erase) || (merged == STATUS_OK && more_to_merge) ||
                    (swept == STATUS_OK && more_to_sweep);
        if (!busy)
            background_pause(service, 1000);
    }
    return NULL;
}
