#include "monitor_view.h"
#include "registry.h"

#include <stdio.h>

Status monitor_open_model(Service *service, Str name, Model *model) {
    TRY(ALLOC(&model->arena, model->monitor, 1));
    MonitorView *view = model->monitor;
    TRY(monitor_find(service, name, &view->monitor));
    Monitor *monitor = view->monitor;
    pthread_rwlock_rdlock(&monitor->state);
    view->locked = true;
    if (monitor->broken)
        return FAIL_NO_MEMORY();
    view->cluster_count = monitor_cluster_count(monitor);
    view->waiting = !monitor->record.progress.refits;
    view->as_of = monitor->as_of;
    view->window = monitor->spec.window;
    TRY(COPY(&model->arena, view->clusters, monitor_clusters(monitor), view->cluster_count));
    TRY(model_open_refit(service, monitor->record.corpus_id, monitor->record.progress.refit, model));
    TRY(MODEL_PART(model, PART_TRACKS, view->tracks));
    model->k = view->tracks->cluster_count;
    return STATUS_OK;
}

static void unlock(MonitorView *view) {
    if (view->locked)
        pthread_rwlock_unlock(&view->monitor->state);
    view->locked = false;
}

void monitor_let_go(Model *model) {
    unlock(model->monitor);
}

void view_close(MonitorView *view) {
    unlock(view);
    monitor_release(&view->monitor);
}

TimeSpan view_span(const MonitorView *view, const Filter *filter) {
    TimeSpan span = window_span(view->as_of, view->window);
    if (filter->to != TIME_NONE)
        span = (TimeSpan){filter->to > span.from ? span.from : filter->to - view->window, filter->to};
    if (filter->from != TIME_NONE)
        span.from = filter->from;
    return span;
}

Status view_take_members(Model *model, TimeSpan span) {
    MonitorView *view = model->monitor;
    SCOPED(buffer_free) Buffer selected = {0};
    TRY(assignment_index_select(&view->monitor->assignments, span, &selected));
    unlock(view);
    size_t count = view->entries.count = BUFFER_COUNT(&selected, MonitorEntry);
    Members *members = &view->members;
    Assignments *assignments = &members->assignments;
    *members = (Members){count, .k = view->cluster_count};
    TRY(BUFFER_FINISH(&selected, &model->arena, view->entries.items));
    TRY(ALLOC(&model->arena, members->sequences, count));
    TRY(ALLOC(&model->arena, assignments->labels, count));
    TRY(ALLOC(&model->arena, assignments->reasons, count));
    TRY(ALLOC(&model->arena, assignments->scores, count));
    for (size_t i = 0; i < count; i++) {
        const MonitorEntry *entry = &view->entries.items[i];
        members->sequences[i] = entry->sequence;
        assignments->labels[i] =
            entry->cluster < 0 ? CLUSTER_NONE : cluster_heir(view->clusters, entry->cluster);
        assignments->reasons[i] = entry->cluster < 0 ? (uint8_t)-entry->cluster : REASON_NONE;
        assignments->scores[i] = entry->cluster < 0 ? 0 : entry->score;
    }
    return STATUS_OK;
}

Status monitor_take_members(Model *model, const cJSON *filter_json) {
    Filter filter;
    TRY(model_read_filter(model, filter_json, &filter));
    return view_take_members(model,
                             model->monitor->waiting ? (TimeSpan){0} : view_span(model->monitor, &filter));
}

Status view_label(Arena *arena, const MonitorView *view, size_t id, Str *label) {
    const MonitorCluster *cluster = &view->clusters[id];
    *label = label_str(cluster->given_label.length ? &cluster->given_label : &cluster->own_label);
    if (label->length)
        return STATUS_OK;
    char text[32];
    return str_copy(arena, (Str){text, (size_t)snprintf(text, sizeof text, "Cluster %zu", id)}, label);
}

Status view_assign(Model *model, const Run *run, const Dataset *dataset, Members *assigned) {
    Assigner assigner;
    TRY(assigner_of(model, &assigner));
    TRY(assigner_assign(run, &model->arena, &assigner, dataset, NULL, assigned));
    for (size_t i = 0; i < assigned->count; i++)
        assigned->assignments.labels[i] =
            cluster_heir(model->monitor->clusters, assigned->assignments.labels[i]);
    return STATUS_OK;
}
