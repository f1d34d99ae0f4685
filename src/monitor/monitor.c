#include "monitor.h"

#include "stream_statistics.h"

#include <stdlib.h>

/* Of all monitors, so that one made again under the same name has none of the old one's. */
static atomic_uint_fast64_t versions;

/* A monitor rests for this many times as long as its refit took, before it asks for another. */
static const double REST = 2, REST_AFTER_FAILURE_SECONDS = 2;

void monitor_release(Monitor **held) {
    Monitor *monitor = *held;
    *held = NULL;
    if (!monitor || --monitor->holders)
        return;
    assignment_index_free(&monitor->assignments);
    buffer_free(&monitor->clusters);
    holds_free(&monitor->holds);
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
                         .version = ++versions,
                         .work = PTHREAD_MUTEX_INITIALIZER,
                         .state = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                         .queueing = PTHREAD_MUTEX_INITIALIZER,
                         .spec = *spec,
                         .as_of = TIME_NONE,
                         .corpus_seen = CORPUS_UNSEEN,
                         .unscanned = INT64_MAX,
                         .scanned_to = INT64_MIN,
                         .comparable_from = INT64_MIN};
    *spec = (MonitorSpec){0};
    monitor->record.spec = NULL;
    TRY(COPY(&monitor->arena, monitor->record.name, record->name, strlen(record->name) + 1));
    return COPY(&monitor->arena, monitor->record.corpus, record->corpus, strlen(record->corpus) + 1);
}

/* A wall clock moves in steps, so that a reply stays the same between them. A writer's clock may be ahead. */
enum { WALL_STEPS_A_WINDOW = 1000, LEAST_WALL_STEP = 1000, MOST_WALL_STEP = 5000, CLOCK_SKEW = 60000 };

/* Arrival times drive a data clock only while fewer documents than this have a timestamp. */
enum { DATED_ONE_IN = 10 };

int64_t monitor_clock(const Monitor *monitor) {
    const Series *all = &monitor->assignments.by_time.all;
    int64_t now = clock_now(), step = monitor->spec.window / WALL_STEPS_A_WINDOW;
    const Series *dated = &monitor->assignments.dated;
    const Series *driving = DATED_ONE_IN * series_size(dated) >= series_size(all) ? dated : all;
    if (!monitor->spec.wall_clock)
        return series_size(driving) ? series_frontier(driving, monitor->spec.window, now) : TIME_NONE;
    step = step < LEAST_WALL_STEP ? LEAST_WALL_STEP : step < MOST_WALL_STEP ? step : MOST_WALL_STEP;
    size_t written = series_rank(all, now + (CLOCK_SKEW < 10 * step ? CLOCK_SKEW : 10 * step));
    return written && series_at(all, written - 1) > now - now % step ? series_at(all, written - 1)
                                                                     : now - now % step;
}

void monitor_begin_change(Monitor *monitor) {
    pthread_rwlock_wrlock(&monitor->state);
    monitor->version = ++versions;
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

void monitor_note_outcome(Monitor *monitor, Status status, int64_t sequence, double seconds) {
    monitor->rests_until =
        clock_seconds() + REST * seconds + (status == STATUS_OK ? 0 : REST_AFTER_FAILURE_SECONDS);
    monitor->failed_at = sequence;
    pthread_rwlock_wrlock(&monitor->state);
    monitor->failure = status == STATUS_OK ? (Error){0} : *error_last();
    pthread_rwlock_unlock(&monitor->state);
}
