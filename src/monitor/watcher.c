/* Loads the monitors, and runs the thread that tends them. */
#include "catch_up.h"
#include "negative_events.h"
#include "refit_schedule.h"
#include "registry.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { TENDING_MILLISECONDS = 200 };

static void count_changes(Service *service, const char *corpus) {
    for (Monitor *monitor = NULL; monitor_next(service, &monitor);) {
        if (strcmp(monitor->record.corpus, corpus) != 0)
            continue;
        SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
        (void)monitor_catch_up(monitor);
    }
}

static Status restore(Service *service, const MonitorRecord *record) {
    SCOPED(json_free) cJSON *body = NULL;
    SCOPED(monitor_spec_free) MonitorSpec spec = {0};
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(json_parse(str_from(record->spec), &body));
    TRY(monitor_spec_read(body, NULL, &spec));
    TRY(monitor_create(service, record, &spec, &monitor));
    TRY(monitor_load(monitor));
    /* The watcher tries again, and reports it. */
    (void)monitor_catch_up(monitor);
    monitor_enlist(monitor);
    return STATUS_OK;
}

Status monitors_open(Service *service) {
    if (!(service->monitors = malloc(sizeof *service->monitors)))
        return FAIL_NO_MEMORY();
    *service->monitors = (Monitors){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                    .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (service->monitors->bell < 0)
        return FAIL(STATUS_INTERNAL, "io_error", "Cannot open a descriptor: %m.");
    service->count_changes = count_changes;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    MonitorRecord *records;
    size_t count;
    TRY(transaction_read(service->database, &read));
    TRY(monitor_records_list(read, &scratch, &records, &count));
    transaction_end(&read);
    for (size_t i = 0; i < count; i++)
        TRY(restore(service, &records[i]));
    return STATUS_OK;
}

static void *watch(void *argument) {
    Service *service = argument;
    double quiet_until = 0;
    while (background_pause(service, TENDING_MILLISECONDS))
        for (Monitor *monitor = NULL; monitor_next(service, &monitor);) {
            background_report(monitor_tend(monitor), &quiet_until);
            background_report(monitor_scan_for_negative_turns(monitor), &quiet_until);
        }
    return NULL;
}

Status monitors_start(Service *service) {
    return background_start(&service->monitors->watcher, watch, service);
}

void monitors_stop(Service *service) {
    if (service->monitors)
        background_stop(&service->monitors->watcher, service);
}

void monitors_close(Service *service) {
    for (Monitor *monitor; service->monitors && (monitor = service->monitors->first);) {
        service->monitors->first = monitor->next;
        monitor_release(&monitor);
    }
    if (service->monitors && service->monitors->bell >= 0)
        close(service->monitors->bell);
    free(service->monitors);
}
