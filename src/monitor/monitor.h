/* A monitor in memory.
 *
 * Whoever changes one holds `work` from reading it to the end of the change, and `state` for writing only
 * while the memory changes, after any commit. Readers hold `state` for reading, so they never wait for the
 * disk. Assignments are written lazily: they follow from the corpus and the last refit, so a crash loses
 * none.
 */
#pragma once

#include "holds.h"
#include "kindred/base/clock.h"
#include "kindred/model/open_result.h"
#include "kindred/monitor/monitors.h"
#include "spec.h"

#define CORPUS_UNSEEN UINT64_MAX

/* What the last search for negative turns saw. `refits` is 0 until there has been one. */
typedef struct {
    int64_t refits, sequence, as_of;
    size_t documents; /* until `as_of` */
    double rests_until;
} NegativeScan;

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
    AssignmentIndex assignments;
    int64_t as_of; /* TIME_NONE while a data clock has no documents */
    Error failure; /* of the last refit, with a status of STATUS_OK if it had none */

    /* These need only `work`. */
    Holds holds; /* known, once it has caught up */
    bool deleted;
    bool broken;          /* memory ran out in the middle of a change, so it must be loaded again */
    bool reshaped;        /* there has been a refit since it was searched for spikes */
    bool absorbs_spikes;  /* the search under way follows an edit, so what it finds is only remembered */
    uint64_t corpus_seen; /* corpora_version() before it last caught up */
    int64_t unscanned;    /* the earliest time that has changed since it was searched for spikes */
    int64_t scanned_to;   /* `as_of` at that search */
    int64_t
        comparable_from; /* documents before this time may have been assigned to clusters of other shapes */
    size_t misfits;      /* documents since the last refit that fit no cluster */
    size_t returns;      /* and those that fit one that has faded */
    bool outdated;       /* there has been an invalidation or an edit since the last refit */
    uint64_t invalidations; /* the edits and changes of settings that a refit under way cannot survive */
    int64_t failed_at;      /* the sequence at which a refit last failed */
    int64_t removed_at;     /* the sequence at which it last lost a document */
    int64_t deleted_at;     /* and at which a user deleted one, or a live cluster lost its label */
    bool redaction_due;
    Buffer labels_checked; /* bool, by id: its labels' words have been found in its documents */
    double saved_at, rests_until, scan_rests_until, deletions_rest_until;

    NegativeScan negative_scan; /* the watcher's alone */

    pthread_mutex_t queueing;
    _Atomic int64_t job; /* the last refit submitted, until it is seen to have ended */
    atomic_bool refitting;
} Monitor;

/* It starts with one holder, and takes the spec over. */
Status monitor_create(Service *service, const MonitorRecord *record, MonitorSpec *spec, Monitor **monitor);

/* For SCOPED(monitor_release). The last holder frees it. */
void monitor_release(Monitor **monitor);

/* The two halves of a change in memory. The second settles the assignments and moves the clock. */
void monitor_begin_change(Monitor *monitor);
Status monitor_end_change(Monitor *monitor);

/* What `as_of` should be now. */
int64_t monitor_clock(const Monitor *monitor);

/* Of a refit, or of an attempt to queue one. With `work` held. */
void monitor_note_outcome(Monitor *monitor, Status status, int64_t sequence, double seconds);

static inline Status monitor_open_refit(const Monitor *monitor, OpenResult *refit) {
    return result_open_refit(monitor->service, monitor->record.corpus_id, monitor->record.progress.refit,
                             refit);
}

static inline MonitorCluster *monitor_clusters(const Monitor *monitor) {
    return BUFFER_ITEMS(&monitor->clusters, MonitorCluster);
}

static inline size_t monitor_cluster_count(const Monitor *monitor) {
    return BUFFER_COUNT(&monitor->clusters, MonitorCluster);
}

static inline void monitor_invalidate_refit(Monitor *monitor) {
    monitor->invalidations++;
    monitor->outdated = true;
}

static inline int64_t later_of(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline TimeSpan window_span(int64_t as_of, int64_t window) {
    return as_of == TIME_NONE ? (TimeSpan){0} : (TimeSpan){as_of + 1 - window, as_of + 1};
}

static inline TimeSpan monitor_window(const Monitor *monitor) {
    return window_span(monitor->as_of, monitor->spec.window);
}

/* In the window. */
static inline size_t monitor_cluster_size(const Monitor *monitor, int32_t id) {
    return series_count(time_index_series(&monitor->assignments.by_time, id), monitor_window(monitor));
}

static inline int64_t monitor_event_time(const Monitor *monitor) {
    return monitor->as_of == TIME_NONE ? clock_now() : monitor->as_of;
}
