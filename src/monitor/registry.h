/* The monitors that there are, and their locks. */
#pragma once

#include "monitor.h"

/* Each holds what it finds, for SCOPED(monitor_release). */
Status monitor_find(Service *service, Str name, Monitor **monitor);

/* Releases the held one and holds the next by id; from NULL, the first. False after the last. */
bool monitor_next(Service *service, Monitor **monitor);
void monitor_release(Monitor **monitor);

/* Not yet listed. It takes the spec over. */
Status monitor_create(Service *service, const MonitorRecord *record, MonitorSpec *spec, Monitor **monitor);
void monitor_enlist(Monitor *monitor);
void monitor_delist(Monitor *monitor);

/* For SCOPED(mutex_leave). */
pthread_mutex_t *mutex_enter(pthread_mutex_t *mutex);
void mutex_leave(pthread_mutex_t **mutex);

/* Held while monitors are made, changed or deleted. */
pthread_mutex_t *monitors_gate(Service *service);

/* The two halves of a change in memory. The second settles the assignments and moves the clock. */
void monitor_begin_change(Monitor *monitor);
Status monitor_end_change(Monitor *monitor);
