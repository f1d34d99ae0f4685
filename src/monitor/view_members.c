/* Copies a view's members out of the monitor, which is then let go. */
#include "monitor_view.h"

static Status take_entries(View *view, EntryList entries) {
    MonitorView *own = (MonitorView *)view;
    view_release(view);
    Arena *arena = &view->at->arena;
    Members *members = &own->members;
    Assignments *assignments = &members->assignments;
    uint32_t *numbers;
    *members = (Members){entries.count, .k = view->cluster_count};
    TRY(ALLOC(arena, numbers, entries.count));
    TRY(ALLOC(arena, members->sequences, entries.count));
    TRY(ALLOC(arena, members->times, entries.count));
    TRY(ALLOC(arena, assignments->labels, entries.count));
    TRY(ALLOC(arena, assignments->reasons, entries.count));
    TRY(ALLOC(arena, assignments->scores, entries.count));
    for (uint32_t i = 0; i < entries.count; i++) {
        const MonitorEntry *entry = &entries.items[i];
        numbers[i] = i;
        members->sequences[i] = entry->sequence;
        members->times[i] = entry->time;
        assignments->labels[i] =
            entry->cluster < 0 ? CLUSTER_NONE : cluster_heir(own->clusters, entry->cluster);
        assignments->reasons[i] = entry->cluster < 0 ? (uint8_t)-entry->cluster : REASON_NONE;
        assignments->scores[i] = entry->cluster < 0 ? 0 : entry->score;
    }
    own->locations = (MemberLocations){{members->sequences, entries.count}, numbers, members->times};
    view->members = members;
    return STATUS_OK;
}

Status monitor_take_members(View *view, TimeSpan span) {
    SCOPED(buffer_free) Buffer selected = {0};
    TRY(assignment_index_select(&((MonitorView *)view)->monitor->assignments, span, &selected));
    return take_entries(view, entries_in(&selected));
}

Status monitor_take_cluster(View *view, size_t id, TimeSpan span) {
    const MonitorView *own = (const MonitorView *)view;
    SCOPED(buffer_free) Buffer selected = {0};
    TRY(assignment_index_select_cluster(&own->monitor->assignments, own->clusters, (int32_t)id, span,
                                        &selected));
    return take_entries(view, entries_in(&selected));
}
