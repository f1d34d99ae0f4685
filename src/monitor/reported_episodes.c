#include "reported_episodes.h"

#include "kindred/base/sort.h"

#include <stdlib.h>

/* A cluster inherits an event with one in this many of its documents. */
enum { HEIR_ONE_IN = 10 };

static Status add_heirs(const Monitor *monitor, const MonitorEvent *event, Buffer *episodes) {
    SCOPED(arena_free) Arena scratch = {0};
    const MonitorCluster *clusters = monitor_clusters(monitor);
    TimeSpan span = window_span(event->time, later_of(event->period, 1));
    SequenceList documents = event->documents;
    size_t *held, assigned = 0;
    TRY(ALLOC(&scratch, held, monitor_cluster_count(monitor)));
    for (size_t i = 0; i < documents.count; i++) {
        const MonitorEntry *entry = assignment_index_find(&monitor->assignments, documents.items[i]);
        if (!entry || entry->cluster < 0)
            continue;
        held[cluster_heir(clusters, entry->cluster)]++;
        assigned++;
        span.from = entry->time < span.from ? entry->time : span.from;
    }
    for (int32_t id = 0; id < (int32_t)monitor_cluster_count(monitor); id++)
        if (id == cluster_heir(clusters, event->cluster) || (held[id] && HEIR_ONE_IN * held[id] >= assigned))
            BUFFER_PUSH(episodes, ReportedEpisode, ((ReportedEpisode){id, span}));
    return STATUS_OK;
}

Status reported_episodes_load(const Monitor *monitor, int64_t from, Buffer *episodes) {
    SCOPED(transaction_end) Transaction *read = NULL;
    SCOPED(arena_free) Arena scratch = {0};
    MonitorEvent *surges;
    size_t count;
    TRY(transaction_read(monitor->service->database, &read));
    TRY(monitor_surges_list(read, monitor->record.id, from, &scratch, &surges, &count));
    for (size_t i = 0; i < count; i++)
        TRY(add_heirs(monitor, &surges[i], episodes));
    return STATUS_OK;
}

typedef struct {
    int64_t from;
    Buffer events;
} Recent;

static void recent_free(Recent *recent) {
    buffer_free(&recent->events);
}

static bool note_negative(void *context, const MonitorEvent *event) {
    Recent *recent = context;
    if (event->type == EVENT_NEGATIVE && event->time >= recent->from)
        BUFFER_PUSH(&recent->events, MonitorEvent, *event);
    return event->detected_at >= recent->from;
}

Status reported_episodes_load_negative(const Monitor *monitor, int64_t from, Buffer *episodes) {
    SCOPED(transaction_end) Transaction *read = NULL;
    SCOPED(recent_free) Recent recent = {from};
    TRY(transaction_read(monitor->service->database, &read));
    TRY(monitor_events_visit(read, monitor->record.id, &(EventSelection){0, INT64_MAX, true}, note_negative,
                             &recent));
    for (size_t i = 0; i < BUFFER_COUNT(&recent.events, MonitorEvent); i++) {
        SCOPED(arena_free) Arena scratch = {0};
        MonitorEvent event = BUFFER_ITEMS(&recent.events, MonitorEvent)[i];
        TRY(monitor_events_get_documents(read, monitor->record.id, event.id, &scratch, &event.documents));
        TRY(add_heirs(monitor, &event, episodes));
    }
    return buffer_status(&recent.events);
}

static int compare_beginnings(const void *a, const void *b) {
    return compare_int64(&((const ReportedEpisode *)a)->span.from, &((const ReportedEpisode *)b)->span.from);
}

void reported_episodes_sort(Buffer *episodes) {
    if (episodes->length)
        qsort(episodes->data, BUFFER_COUNT(episodes, ReportedEpisode), sizeof(ReportedEpisode),
              compare_beginnings);
}
