/* Threads that do what no request waits for. */
#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "kindred/service/service.h"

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
