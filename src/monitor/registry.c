#include "registry.h"

enum { REMOVAL_BITS = 20 };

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

uint64_t service_monitor_version(Service *service, Str name) {
    SCOPED(monitor_release) Monitor *monitor = hold_named(service->monitors, name);
    if (!monitor)
        return 0;
    /* A deleted example must not be served while the monitor catches up. */
    return (monitor->version << REMOVAL_BITS) +
           corpora_version(service->database, monitor->record.corpus_id).removals;
}
