#include "editing.h"

#include "../catch_up.h"
#include "../label_redaction.h"
#include "../negative_events.h"
#include "../refit_schedule.h"
#include "../registry.h"

static Status prepare(Editing *editing) {
    const Monitor *monitor = editing->monitor;
    editing->at.service = monitor->service;
    TRY(monitor_update_begin(monitor, &editing->update));
    return corpora_get(editing->at.read, monitor->record.corpus_id, &editing->at.arena, &editing->at.corpus);
}

static void let_go(Editing *editing) {
    if (editing->held)
        mutex_leave(&editing->held);
    editing->held = NULL;
}

Status editing_begin(Monitor *monitor, Editing *editing) {
    monitor->holders++;
    editing->monitor = monitor;
    editing->held = mutex_enter(&monitor->work);
    TRY(monitor_catch_up_fully(monitor));
    TRY(transaction_write(monitor->service->database, &editing->at.read));
    return prepare(editing);
}

Status editing_begin_new(Monitor *monitor, Transaction **write, Editing *editing) {
    editing->at.read = *write;
    *write = NULL;
    monitor->holders++;
    editing->monitor = monitor;
    return prepare(editing);
}

Status editing_open(Service *service, Str name, Editing *editing) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_find(service, name, &monitor));
    return editing_begin(monitor, editing);
}

void editing_end(Editing *editing) {
    snapshot_close(&editing->at);
    monitor_update_free(&editing->update);
    buffer_free(&editing->revised);
    let_go(editing);
    monitor_release(&editing->monitor);
}

int64_t editing_revision(Editing *editing) {
    return editing->update.progress.revision = editing->monitor->record.progress.revision + 1;
}

Status editing_add_cluster(Editing *editing, MonitorCluster cluster, int32_t *id) {
    *id = (int32_t)editing_cluster_count(editing);
    cluster.merged_into = -1;
    cluster.tracked = true;
    cluster.excited_until = INT64_MIN;
    BUFFER_PUSH(&editing->update.clusters, MonitorCluster, cluster);
    editing->reshapes = true;
    return buffer_status(&editing->update.clusters);
}

Status editing_record(Editing *editing, MonitorEdit *edit) {
    edit->id = editing_revision(editing);
    edit->created_at = clock_now();
    return monitor_edits_add(editing->at.read, editing->monitor->record.id, edit);
}

void editing_report(Editing *editing, EventType type, int32_t id, int32_t related, size_t count) {
    MonitorEvent event = {type, id, related, monitor_event_time(editing->monitor), count};
    BUFFER_PUSH(&editing->update.events, MonitorEvent, event);
}

Status refuse_merged(const MonitorCluster *clusters, size_t id, const char *field) {
    return FAIL_FIELD(STATUS_CONFLICT, "cluster_merged", field,
                      "Cluster %zu has been merged into cluster %d. Use that one.", id,
                      cluster_heir(clusters, (int32_t)id));
}

Status editing_require_live(const Editing *editing, size_t id) {
    const MonitorCluster *clusters = editing_clusters(editing);
    if (clusters[id].state == CLUSTER_FADED)
        return FAIL(STATUS_CONFLICT, "cluster_faded", "Cluster %zu has faded. Choose one that is live.", id);
    return clusters[id].state == CLUSTER_MERGED ? refuse_merged(clusters, id, "") : STATUS_OK;
}

static Status order_revisions(Editing *editing) {
    Arena *arena = &editing->at.arena;
    EntryList given = entries_in(&editing->revised), *ordered = &editing->update.revised;
    uint64_t *keys;
    uint32_t *order;
    TRY(buffer_status(&editing->revised));
    TRY(ALLOC(arena, keys, given.count));
    TRY(ALLOC(arena, order, given.count));
    TRY(ALLOC(arena, ordered->items, given.count));
    for (size_t i = 0; i < given.count; i++)
        keys[i] = (uint64_t)given.items[i].sequence;
    TRY(sort_by_key(keys, given.count, order));
    for (size_t i = 0; i < given.count; i++)
        if (i + 1 == given.count || keys[order[i]] != keys[order[i + 1]])
            ordered->items[ordered->count++] = given.items[order[i]];
    return STATUS_OK;
}

Status editing_commit(Editing *editing) {
    Monitor *monitor = editing->monitor;
    bool steers = editing->update.progress.revision != monitor->record.progress.revision;
    if (steers)
        monitor_absorb_negative_turns(monitor, &editing->update.progress);
    TRY(order_revisions(editing));
    TRY(monitor_update_write(monitor, &editing->update, editing->at.read));
    TRY(transaction_commit(&editing->at.read));
    if (editing->reshapes)
        monitor_invalidate_refit(monitor);
    monitor->outdated |= steers;
    monitor->holds.known &= !steers;
    TRY(monitor_update_apply(monitor, &editing->update));
    if (steers) {
        labels_recheck_all(monitor);
        monitor_absorb_spikes(monitor);
    }
    return STATUS_OK;
}

Status editing_commit_and_refit(Editing *editing) {
    TRY(editing_commit(editing));
    Monitor *monitor = editing->monitor;
    bool has_documents = series_count(&monitor->assignments.by_time.all, monitor_window(monitor));
    let_go(editing);
    if (has_documents)
        monitor_queue_refit(monitor);
    return STATUS_OK;
}
