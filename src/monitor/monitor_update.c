#include "monitor_update.h"

Status monitor_update_begin(const Monitor *monitor, MonitorUpdate *update) {
    update->progress = monitor->record.progress;
    buffer_append_str(&update->clusters, buffer_str(&monitor->clusters));
    return buffer_status(&update->clusters);
}

void monitor_update_free(MonitorUpdate *update) {
    buffer_free(&update->clusters);
    buffer_free(&update->events);
}

static bool same_cluster(const MonitorCluster *a, const MonitorCluster *b) {
    return a->state == b->state && a->merged_into == b->merged_into && a->muted == b->muted &&
           a->tracked == b->tracked && a->excited_until == b->excited_until &&
           str_equal(label_str(&a->own_label), label_str(&b->own_label)) &&
           str_equal(label_str(&a->given_label), label_str(&b->given_label));
}

Status monitor_update_write(const Monitor *monitor, const MonitorUpdate *update, Transaction *write) {
    int64_t id = monitor->record.id;
    const MonitorCluster *clusters = monitor_update_clusters(update);
    TRY(buffer_status(&update->clusters));
    TRY(buffer_status(&update->events));
    for (size_t i = 0; i < BUFFER_COUNT(&update->clusters, MonitorCluster); i++)
        if (i >= monitor_cluster_count(monitor) || !same_cluster(&clusters[i], &monitor_clusters(monitor)[i]))
            TRY(monitor_clusters_put(write, id, i, &clusters[i]));
    for (size_t i = 0; i < BUFFER_COUNT(&update->events, MonitorEvent); i++) {
        MonitorEvent *event = &BUFFER_ITEMS(&update->events, MonitorEvent)[i];
        event->detected_at = monitor_event_time(monitor);
        TRY(monitor_events_add(write, id, event));
    }
    TRY(assignment_index_save(&monitor->assignments, update->revised, write, id));
    return monitor_records_advance(write, id, &update->progress);
}

Status monitor_update_apply(Monitor *monitor, MonitorUpdate *update) {
    Buffer before = monitor->clusters;
    monitor_begin_change(monitor);
    monitor->clusters = update->clusters;
    update->clusters = before;
    monitor->record.progress = update->progress;
    const MonitorCluster *clusters = monitor_clusters(monitor);
    for (int32_t id = 0; id < (int32_t)BUFFER_COUNT(&before, MonitorCluster); id++)
        if (clusters[id].state == CLUSTER_MERGED)
            assignment_index_merge(&monitor->assignments, id, cluster_heir(clusters, id));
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
