/* The monitors that there are, and the thread that tends them. */
#include "registry.h"
#include "../service/parts.h"
#include "catch_up.h"
#include "refit_schedule.h"

#include <stdlib.h>

enum { TENDING_MILLISECONDS = 200, REMOVAL_BITS = 20 };

struct Monitors {
    pthread_mutex_t lock; /* guards the list */
    pthread_mutex_t gate;
    Monitor *first; /* in order of id */
    atomic_uint_fast64_t versions;
    pthread_t watcher;
    bool watching;
};

pthread_mutex_t *mutex_enter(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

void mutex_leave(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}

pthread_mutex_t *monitors_gate(Service *service) {
    return &service->monitors->gate;
}

static Monitor *hold_named(Monitors *monitors, Str name) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitors->lock);
    Monitor *monitor = monitors->first;
    while (monitor && !str_equal(str_from(monitor->record.name), name))
        monitor = monitor->next;
    if (monitor)
        monitor->holders++;
    return monitor;
}

Status monitor_find(Service *service, Str name, Monitor **monitor) {
    return (*monitor = hold_named(service->monitors, name)) ? STATUS_OK : service_not_found("monitor", name);
}

bool monitor_next(Service *service, Monitor **monitor) {
    int64_t after = *monitor ? (*monitor)->record.id : 0;
    monitor_release(monitor);
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&service->monitors->lock);
    for (*monitor = service->monitors->first; *monitor && (*monitor)->record.id <= after;)
        *monitor = (*monitor)->next;
    if (*monitor)
        (*monitor)->holders++;
    return *monitor != NULL;
}

void monitor_release(Monitor **held) {
    Monitor *monitor = *held;
    *held = NULL;
    if (!monitor || --monitor->holders)
        return;
    assignment_index_free(&monitor->assignments);
    buffer_free(&monitor->clusters);
    buffer_free(&monitor->labels_checked);
    monitor_spec_free(&monitor->spec);
    arena_free(&monitor->arena);
    pthread_rwlock_destroy(&monitor->state);
    pthread_mutex_destroy(&monitor->work);
    pthread_mutex_destroy(&monitor->queueing);
    free(monitor);
}

Status monitor_create(Service *service, const MonitorRecord *record, MonitorSpec *spec, Monitor **created) {
    Monitor *monitor = *created = malloc(sizeof *monitor);
    if (!monitor)
        return FAIL_NO_MEMORY();
    *monitor = (Monitor){service,
                         *record,
                         .holders = 1,
                         .version = ++service->monitors->versions,
                         .work = PTHREAD_MUTEX_INITIALIZER,
                         .state = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                         .queueing = PTHREAD_MUTEX_INITIALIZER,
                         .spec = *spec,
                         .as_of = TIME_NONE,
                         .corpus_seen = CORPUS_UNSEEN,
                         .unscanned = INT64_MAX};
    *spec = (MonitorSpec){0};
    monitor->record.spec = NULL;
    TRY(COPY(&monitor->arena, monitor->record.name, record->name, strlen(record->name) + 1));
    return COPY(&monitor->arena, monitor->record.corpus, record->corpus, strlen(record->corpus) + 1);
}

void monitor_enlist(Monitor *monitor) {
    Monitors *monitors = monitor->service->monitors;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitors->lock);
    Monitor **link = &monitors->first;
    while (*link)
        link = &(*link)->next;
    *link = monitor;
    monitor->holders++;
}

void monitor_delist(Monitor *monitor) {
    Monitors *monitors = monitor->service->monitors;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitors->lock);
    Monitor **link = &monitors->first;
    while (*link != monitor)
        link = &(*link)->next;
    *link = monitor->next;
    monitor->holders--;
}

void monitor_begin_change(Monitor *monitor) {
    pthread_rwlock_wrlock(&monitor->state);
    monitor->version = ++monitor->service->monitors->versions;
}

Status monitor_end_change(Monitor *monitor) {
    Status status = assignment_index_settle(&monitor->assignments);
    if ((monitor->broken = monitor->broken || status != STATUS_OK))
        assignment_index_free(&monitor->assignments);
    monitor->as_of = monitor_clock(monitor);
    pthread_rwlock_unlock(&monitor->state);
    service_changed(monitor->service);
    return status;
}

uint64_t service_monitor_version(Service *service, Str name) {
    SCOPED(monitor_release) Monitor *monitor = hold_named(service->monitors, name);
    if (!monitor)
        return 0;
    /* A deleted example must not be served while the monitor catches up. */
    return (monitor->version << REMOVAL_BITS) +
           corpora_version(service->database, monitor->record.corpus_id).removals;
}

void service_corpus_changed(Service *service, const char *corpus) {
    for (Monitor *monitor = NULL; monitor_next(service, &monitor);) {
        if (strcmp(monitor->record.corpus, corpus) != 0)
            continue;
        SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
        (void)monitor_catch_up(monitor);
    }
    service_changed(service);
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
    *service->monitors = (Monitors){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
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
    while (upkeep_pause(service, TENDING_MILLISECONDS))
        for (Monitor *monitor = NULL; monitor_next(service, &monitor);)
            upkeep_report(monitor_tend(monitor), &quiet_until);
    return NULL;
}

Status monitors_start(Service *service) {
    Monitors *monitors = service->monitors;
    monitors->watching = pthread_create(&monitors->watcher, NULL, watch, service) == 0;
    return monitors->watching ? STATUS_OK
                              : FAIL(STATUS_NO_MEMORY, "out_of_threads", "Could not start a thread.");
}

void monitors_stop(Service *service) {
    if (service->monitors && service->monitors->watching)
        pthread_join(service->monitors->watcher, NULL);
}

void monitors_close(Service *service) {
    for (Monitor *monitor; service->monitors && (monitor = service->monitors->first);) {
        service->monitors->first = monitor->next;
        monitor_release(&monitor);
    }
    free(service->monitors);
}
