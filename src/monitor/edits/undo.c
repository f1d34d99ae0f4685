/* Undoing a merge, a split or a move. */
#include "../assign.h"
#include "editing.h"

static Status refuse_in_use(const MonitorEdit *edit, int64_t later) {
    return FAIL(STATUS_CONFLICT, "edit_in_use", "Edit %lld rests on edit %lld. Undo that one first.",
                (long long)later, (long long)edit->id);
}

static bool is_related(const MonitorEdit *edit, int32_t id) {
    return id >= edit->related && id < edit->related + edit->related_count;
}

/* Whether `id` is `heir`, or has been merged into it, however indirectly. */
static bool is_within(const MonitorCluster *clusters, int32_t id, int32_t heir) {
    while (id >= 0 && id != heir && clusters[id].state == CLUSTER_MERGED)
        id = clusters[id].merged_into;
    return id == heir;
}

/* A split shares out all that had been merged, and a later edit may name one of its parts. */
static bool rests_on(const MonitorCluster *clusters, const MonitorEdit *later, const MonitorEdit *edit) {
    if (edit->type == EDIT_SPLIT)
        return is_related(edit, later->cluster) ||
               (later->type == EDIT_MERGE && is_related(edit, later->related));
    return edit->type == EDIT_MERGE && later->type == EDIT_SPLIT &&
           is_within(clusters, edit->cluster, later->cluster);
}

static void undo_merge(Editing *editing, const MonitorEdit *edit) {
    const Monitor *monitor = editing->monitor;
    MonitorCluster *clusters = editing_clusters(editing), *cluster = &clusters[edit->cluster];
    EntryList entries = entries_in(&monitor->assignments.entries);
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++)
        count += span_holds(monitor_window(monitor), entries.items[i].time) &&
                 is_within(clusters, entries.items[i].cluster, edit->cluster);
    cluster->state = count || cluster->is_given ? CLUSTER_LIVE : CLUSTER_FADED;
    cluster->merged_into = -1;
    cluster->muted = edit->was_muted;
    if (count)
        editing_report(editing, EVENT_SPLIT, edit->cluster, cluster_heir(clusters, edit->related), count);
}

/* The parts have no tracks of their own after this, so the next refit takes them for one theme. */
static void undo_split(Editing *editing, const MonitorEdit *edit) {
    MonitorCluster *clusters = editing_clusters(editing);
    for (int32_t id = edit->related; is_related(edit, id); id++) {
        clusters[id].state = CLUSTER_MERGED;
        clusters[id].merged_into = edit->cluster;
        clusters[id].tracked = clusters[id].muted = false;
        editing_report(editing, EVENT_MERGED, id, cluster_heir(clusters, id),
                       monitor_cluster_size(editing->monitor, id));
    }
}

/* A document that has been placed again since makes it fail or, unless `strict`, stays there. */
static Status undo_move(Editing *editing, const MonitorEdit *edit, const MonitorEdit *edits, bool strict) {
    const Monitor *monitor = editing->monitor;
    const MonitorCluster *clusters = editing_clusters(editing);
    Placement *placements;
    int64_t *sequences;
    size_t count;
    TRY(monitor_placements_list(editing->at.read, monitor->record.id, edit->id, &editing->at.arena,
                                &placements, &count));
    TRY(placements_locate(&editing->at, &editing->at.arena, placements, count, &sequences));
    for (size_t i = 0; i < count; i++) {
        for (const MonitorEdit *later = edits; strict && placements[i].overruled_by && later < edit; later++)
            if (later->id == placements[i].overruled_by)
                return refuse_in_use(edit, later->id);
        const MonitorEntry *known = assignment_index_find(&monitor->assignments, sequences[i]);
        if (!known || placements[i].overruled_by)
            continue;
        MonitorEntry entry = *known;
        int32_t heir = cluster_heir(clusters, placements[i].previous);
        bool is_gone = heir >= 0 && clusters[heir].state == CLUSTER_FADED &&
                       span_holds(monitor_window(monitor), entry.time);
        entry.cluster = is_gone ? ENTRY_UNASSIGNED : placements[i].previous;
        entry.steered = false;
        BUFFER_PUSH(&editing->revised, MonitorEntry, entry);
    }
    return STATUS_OK;
}

/* `edit` is one of `edits`, which are newest first. */
static Status undo(Editing *editing, const MonitorEdit *edit, const MonitorEdit *edits, bool strict) {
    if (edit->type == EDIT_MERGE)
        undo_merge(editing, edit);
    else if (edit->type == EDIT_SPLIT)
        undo_split(editing, edit);
    else
        TRY(undo_move(editing, edit, edits, strict));
    editing_revision(editing);
    editing->reshapes = true;
    return monitor_edits_delete(editing->at.read, editing->monitor->record.id, edit->id);
}

Status editing_undo_into(Editing *editing, int32_t id) {
    MonitorEdit *edits;
    size_t count;
    TRY(monitor_edits_list(editing->at.read, editing->monitor->record.id, &editing->at.arena, &edits,
                           &count));
    for (const MonitorEdit *edit = edits; edit < edits + count; edit++)
        if (edit->type != EDIT_SPLIT && (edit->type == EDIT_MOVE ? edit->cluster : edit->related) == id)
            TRY(undo(editing, edit, edits, false));
    return STATUS_OK;
}

Status service_undo_edit(Service *service, Str name, Str edit_id) {
    SCOPED(editing_end) Editing editing = {0};
    MonitorEdit *edits;
    size_t count, place = 0;
    int64_t id;
    TRY(editing_open(service, name, &editing));
    TRY(service_parse_id("edit", edit_id, &id));
    TRY(monitor_edits_list(editing.at.read, editing.monitor->record.id, &editing.at.arena, &edits, &count));
    while (place < count && edits[place].id != id)
        place++;
    if (place == count)
        return service_not_found("edit", edit_id);
    for (size_t later = 0; later < place; later++)
        if (rests_on(editing_clusters(&editing), &edits[later], &edits[place]))
            return refuse_in_use(&edits[place], edits[later].id);
    TRY(undo(&editing, &edits[place], edits, true));
    return editing_commit(&editing);
}
