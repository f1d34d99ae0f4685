#include "amendment.h"
#include "kindred/base/clock.h"
#include "registry.h"

Status amendment_begin(const Monitor *monitor, Amendment *amendment) {
    amendment->progress = monitor->record.progress;
    buffer_append_str(&amendment->clusters, buffer_str(&monitor->clusters));
    return buffer_status(&amendment->clusters);
}

void amendment_free(Amendment *amendment) {
    buffer_free(&amendment->clusters);
    buffer_free(&amendment->events);
}

static bool same_cluster(const MonitorCluster *a, const MonitorCluster *b) {
    return a->state == b->state && a->merged_into == b->merged_into && a->muted == b->muted &&
           a->tracked == b->tracked && a->excited_until == b->excited_until &&
           str_equal(label_str(&a->own_label), label_str(&b->own_label)) &&
           str_equal(label_str(&a->given_label), label_str(&b->given_label));
}

Status amendment_write(const Monitor *monitor, const Amendment *amendment, Transaction *write) {
    int64_t id = monitor->record.id;
    const MonitorCluster *clusters = amendment_clusters(amendment);
    TRY(buffer_status(&amendment->clusters));
    TRY(buffer_status(&amendment->events));
    for (size_t i = 0; i < BUFFER_COUNT(&amendment->clusters, MonitorCluster); i++)
        if (i >= monitor_cluster_count(monitor) || !same_cluster(&clusters[i], &monitor_clusters(monitor)[i]))
            TRY(monitor_clusters_put(write, id, i, &clusters[i]));
    for (size_t i = 0; i < BUFFER_COUNT(&amendment->events, MonitorEvent); i++)
        TRY(monitor_events_add(write, id, &BUFFER_ITEMS(&amendment->events, MonitorEvent)[i]));
    TRY(ledger_save(&monitor->ledger, amendment->revised, write, id));
    return monitor_records_advance(write, id, &amendment->progress);
}

Status amendment_apply(Monitor *monitor, Amendment *amendment) {
    Buffer before = monitor->clusters;
    monitor_begin_change(monitor);
    monitor->clusters = amendment->clusters;
    amendment->clusters = before;
    monitor->record.progress = amendment->progress;
    const MonitorCluster *clusters = monitor_clusters(monitor);
    for (int32_t id = 0; id < (int32_t)BUFFER_COUNT(&before, MonitorCluster); id++)
        if (clusters[id].state == CLUSTER_MERGED)
            ledger_merge(&monitor->ledger, id, cluster_heir(clusters, id));
    ledger_revise(&monitor->ledger, clusters, amendment->revised);
    monitor->ledger.dirty.length = 0;
    monitor->saved_at = clock_seconds();
    return monitor_end_change(monitor);
}

Status amendment_commit(Monitor *monitor, Amendment *amendment) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(monitor->service->database, &write));
    TRY(amendment_write(monitor, amendment, write));
    TRY(transaction_commit(&write));
    return amendment_apply(monitor, amendment);
}
