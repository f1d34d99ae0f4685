/* A monitor in memory.
 *
 * Whoever changes one holds `work` from reading it to the end of the change, and `state` for writing only
 * while the memory changes, after any commit. Readers hold `state` for reading, so they never wait for the
 * disk. Assignments are written lazily: they follow from the corpus and the last refit, so a crash loses
 * none.
 */
#pragma once

#include "../models/spec.h"
#include "kindred/base/clock.h"
#include "kindred/service/monitors.h"
#include "ledger.h"

#include <pthread.h>

typedef struct {
    const char *corpus;
    int64_t window;
    bool wall_clock, manual;
    int64_t every, after_documents;
    const char *model; /* JSON */
    Filter filter;     /* the model's */
    Arena arena;
} MonitorSpec;

/* Checks all that can be checked without the corpus. */
Status monitor_spec_read(const cJSON *body, const Settings *settings, MonitorSpec *spec);
void monitor_spec_free(MonitorSpec *spec);

/* Adds the keys of a request. */
void monitor_spec_echo(cJSON *object, const MonitorSpec *spec);

/* Reads `model`, refusing what a monitor cannot follow. `corpus` is NULL while there are no documents. */
Status monitor_model_read(Arena *arena, const cJSON *body, const Settings *settings, const Corpus *corpus,
                          ModelSpec *model);

typedef struct Monitor {
    Service *service;
    MonitorRecord record; /* only its progress changes */
    Arena arena;
    struct Monitor *next;
    atomic_size_t holders;
    atomic_uint_fast64_t version;

    pthread_mutex_t work;
    pthread_rwlock_t state;
    MonitorSpec spec;
    Buffer clusters; /* MonitorCluster, by id */
    Ledger ledger;
    int64_t as_of; /* TIME_NONE while a data clock has no documents */
    Error failure; /* of the last refit, with a status of STATUS_OK if it had none */

    /* These need only `work`. */
    bool deleted;
    bool broken;          /* memory ran out in the middle of a change, so it must be loaded again */
    uint64_t corpus_seen; /* corpora_version() before it last caught up */
    int64_t unscanned;    /* the earliest time that has changed since it was searched for spikes */
    size_t misfits;       /* documents since the last refit that fit no cluster */
    bool edited;          /* since the last refit began, in a way that the next will show */
    uint64_t upheavals;   /* merges and changes of model, which a refit under way cannot survive */
    int64_t failed_at;    /* the sequence at which a refit last failed */
    double saved_at, rests_until, scan_rests_until;

    pthread_mutex_t queueing;
    _Atomic int64_t job; /* the last refit submitted, until it is seen to have ended */
    atomic_bool refitting;
} Monitor;

static inline MonitorCluster *monitor_clusters(const Monitor *monitor) {
    return BUFFER_ITEMS(&monitor->clusters, MonitorCluster);
}

static inline size_t monitor_cluster_count(const Monitor *monitor) {
    return BUFFER_COUNT(&monitor->clusters, MonitorCluster);
}

static inline TimeSpan window_span(int64_t as_of, int64_t window) {
    return as_of == TIME_NONE ? (TimeSpan){0} : (TimeSpan){as_of + 1 - window, as_of + 1};
}

static inline TimeSpan monitor_window(const Monitor *monitor) {
    return window_span(monitor->as_of, monitor->spec.window);
}

static inline int64_t monitor_event_time(const Monitor *monitor) {
    return monitor->as_of == TIME_NONE ? clock_now() : monitor->as_of;
}

/* registry.c */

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

/* The two halves of a change in memory. The second settles the ledger and moves the clock. */
void monitor_begin_change(Monitor *monitor);
Status monitor_end_change(Monitor *monitor);

/* follow.c, all with `work` held */

Status monitor_load(Monitor *monitor);
int64_t monitor_clock(const Monitor *monitor);

/* Counts what has changed in the corpus, and reports the spikes that this makes. Fails if it was deleted. */
Status monitor_catch_up(Monitor *monitor);

/* amendment.c, all with `work` held */

/* A change to a monitor, made on the side. */
typedef struct {
    MonitorProgress progress;
    Buffer clusters; /* all of them */
    Buffer events;
    EntryList revised;
} Amendment;

Status amendment_begin(const Monitor *monitor, Amendment *amendment);
void amendment_free(Amendment *amendment);

static inline MonitorCluster *amendment_clusters(const Amendment *amendment) {
    return BUFFER_ITEMS(&amendment->clusters, MonitorCluster);
}

/* Writes it, along with the pages that are dirty. Once that is committed it must be applied. */
Status amendment_write(const Monitor *monitor, const Amendment *amendment, Transaction *write);
Status amendment_apply(Monitor *monitor, Amendment *amendment);
Status amendment_commit(Monitor *monitor, Amendment *amendment);

/* spikes.c, with `work` held */

/* Only the last looks at what has changed before the window. */
typedef enum { SCAN_WHEN_RESTED, SCAN_NOW, SCAN_HISTORY } SpikeScan;

Status monitor_scan_for_spikes(Monitor *monitor, SpikeScan scan);

/* Until when a cluster that is in the news at `time` cannot spike again. */
int64_t monitor_excitement_end(const Monitor *monitor, int64_t time);

/* watch.c */

/* Whether a refit is queued or running. */
bool monitor_is_busy(Monitor *monitor);

/* All that is done for a monitor now and then. */
Status monitor_tend(Monitor *monitor);
