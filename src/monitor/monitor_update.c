#include "monitor_update.h"

#include "event_documents.h"
#include "kindred/base/sort.h"

#include <stdlib.h>

Status monitor_update_begin(const Monitor *monitor, MonitorUpdate *update) {
    update->progress = monitor->record.progress;
    buffer_append_str(&update->clusters, buffer_str(&monitor->clusters));
    return buffer_status(&update->clusters);
}

void monitor_update_free(MonitorUpdate *update) {
    buffer_free(&update->clusters);
    buffer_free(&update->events);
    buffer_free(&update->spike_periods);
    arena_free(&update->arena);
}

static int compare_events(const void *a, const void *b) {
    const MonitorEvent *first = a, *second = b;
    return first->time != second->time ? compare_int64(&first->time, &second->time)
                                       : first->cluster - second->cluster;
}

void monitor_update_sort_events(MonitorUpdate *update) {
    if (update->events.length)
        qsort(update->events.data, BUFFER_COUNT(&update->events, MonitorEvent), sizeof(MonitorEvent),
              compare_events);
}

/* The latest of those in the event's period, if it has one. A cluster that ends has those that it had. */
static Status find_documents(const Monitor *monitor, const MonitorUpdate *update, Arena *arena,
                             MonitorEvent *event) {
    bool ends = event->type == EVENT_MERGED || event->type == EVENT_FADED;
    const MonitorCluster *clusters = ends ? monitor_clusters(monitor) : monitor_update_clusters(update);
    EntryList entries = entries_in(&monitor->assignments.entries),
              revised = ends ? (EntryList){0} : update->revised;
    TimeSpan span = event->period ? window_span(event->time, event->period) : ALL_TIME;
    MonitorEntry *found;
    size_t count = 0;
    TRY(ALLOC(arena, found, MOST_EVENT_DOCUMENTS));
    while (entries.count && count < event->count && count < MOST_EVENT_DOCUMENTS) {
        const MonitorEntry *entry = &entries.items[--entries.count];
        if (entry->cluster == ENTRY_GONE || !span_holds(span, entry->time))
            continue;
        while (revised.count && revised.items[revised.count - 1].sequence > entry->sequence)
            revised.count--;
        if (revised.count && revised.items[revised.count - 1].sequence == entry->sequence)
            entry = &revised.items[revised.count - 1];
        if (cluster_heir(clusters, entry->cluster) == event->cluster)
            found[count++] = *entry;
    }
    return event_documents_rank(arena, found, count, &event->documents);
}

static Status write_event(const Monitor *monitor, const MonitorUpdate *update, MonitorEvent event,
                          Transaction *write) {
    SCOPED(arena_free) Arena scratch = {0};
    /* A watch does not wait for a data clock to trust a document's time. */
    event.detected_at = later_of(monitor_event_time(monitor), event.time);
    if (!event.documents.count)
        TRY(find_documents(monitor, update, &scratch, &event));
    return monitor_events_add(write, monitor->record.id, &event);
}

static bool same_cluster(const MonitorCluster *a, const MonitorCluster *b) {
    return a->state == b->state && a->merged_into == b->merged_into && a->muted == b->muted &&
           a->tracked == b->tracked && a->excited_until == b->excited_until &&
           str_equal(label_str(&a->own_label), label_str(&b->own_label)) &&
           str_equal(label_str(&a->given_label), label_str(&b->given_label));
}

static Status write_spike_period(const Monitor *monitor, const MonitorUpdate *update, MonitorEvent period,
                                 Transaction *write) {
    SCOPED(arena_free) Arena scratch = {0};
    TRY(find_documents(monitor, update, &scratch, &period));
    return monitor_spike_periods_add(write, monitor->record.id, &period,
                                     monitor_window(monitor).from - monitor->spec.window);
}

Status monitor_update_write(const Monitor *monitor, const MonitorUpdate *update, Transaction *write) {
    int64_t id = monitor->record.id;
    const MonitorCluster *clusters = monitor_update_clusters(update);
    TRY(buffer_status(&update->clusters));
    TRY(buffer_status(&update->events));
    TRY(buffer_status(&update->spike_periods));
    for (size_t i = 0; i < BUFFER_COUNT(&update->clusters, MonitorCluster); i++)
        if (i >= monitor_cluster_count(monitor) || !same_cluster(&clusters[i], &monitor_clusters(monitor)[i]))
            TRY(monitor_clusters_put(write, id, i, &clusters[i]));
    for (size_t i = 0; i < BUFFER_COUNT(&update->events, MonitorEvent); i++)
        TRY(write_event(monitor, update, BUFFER_ITEMS(&update->events, MonitorEvent)[i], write));
    for (size_t i = 0; i < BUFFER_COUNT(&update->spike_periods, MonitorEvent); i++)
        TRY(write_spike_period(monitor, update, BUFFER_ITEMS(&update->spike_periods, MonitorEvent)[i],
                               write));
    TRY(assignment_index_save(&monitor->assignments, update->revised, write, id));
    return monitor_records_advance(write, id, &update->progress);
}

Status monitor_update_apply(Monitor *monitor, MonitorUpdate *update) {
    Buffer before = monitor->clusters;
    if (update->events.length)
        monitors_ring_bell(monitor->service);
    monitor_begin_change(monitor);
    monitor->clusters = update->clusters;
    update->clusters = before;
    monitor->record.progress = update->progress;
    const MonitorCluster *clusters = monitor_clusters(monitor);
    assignment_index_regroup(&monitor->assignments, BUFFER_ITEMS(&before, MonitorCluster), clusters,
                             BUFFER_COUNT(&before, MonitorCluster));
    assignment_index_revise(&monitor->assignments, clusters, update->revised);
    monitor->assignments.dirty.length = 0;
    monitor->saved_at = clock_seconds();
    return monitor_end_change(monitor);
}

Status monitor_update_commit(Monitor *monitor, MonitorUpdate *update) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    TRY(monitor_update_write(monitor, update, write));
    TRY(transaction_commit(&write));
    return monitor_update_apply(monitor, update);
}
