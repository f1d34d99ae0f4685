/* The monitors that there are. */
#pragma once

#include "monitor.h"

typedef struct Monitors {
    pthread_mutex_t lock; /* guards the list */
    pthread_mutex_t gate; /* held while monitors are made, changed or deleted */
    Monitor *first;       /* in order of id */
    BackgroundThread watcher;
    int bell; /* an eventfd */
} Monitors;

/* Each holds what it finds, for SCOPED(monitor_release). */
Status monitor_find(Service *service, Str name, Monitor **monitor);

/* Releases the held one and holds the next by id; from NULL, the first. False after the last. */
bool monitor_next(Service *service, Monitor **monitor);

void monitor_enlist(Monitor *monitor);
void monitor_delist(Monitor *monitor);
