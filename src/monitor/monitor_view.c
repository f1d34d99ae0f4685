#include "monitor_view.h"

#include "assign.h"
#include "kindred/view/members.h"
#include "registry.h"

#include <stdio.h>

static void release(View *view) {
    MonitorView *own = (MonitorView *)view;
    if (own->locked)
        pthread_rwlock_unlock(&own->monitor->state);
    own->locked = false;
}

static void close_view(View *view) {
    release(view);
    monitor_release(&((MonitorView *)view)->monitor);
    result_view_close(view);
}

/* The window, unless the filter has bounds of its own. */
static TimeSpan span_of(const View *view, const Filter *filter) {
    const MonitorView *own = (const MonitorView *)view;
    TimeSpan span = window_span(own->as_of, own->window);
    if (filter->to != TIME_NONE)
        span = (TimeSpan){filter->to > span.from ? span.from : filter->to - own->window, filter->to};
    if (filter->from != TIME_NONE)
        span.from = filter->from;
    return span;
}

/* Unless documents must be read, the monitor's own index serves, and it stays held. */
static Status count_by_time(View *view, const Filter *filter, TimeSpan span, const TimeIndex **by_time) {
    *by_time = &((MonitorView *)view)->monitor->assignments.by_time;
    if (!filter->where_count && !filter->word_count)
        return STATUS_OK;
    TRY(monitor_take_members(view, span));
    return view_count_passing(view, filter, by_time);
}

static Status locate(View *view, const MemberLocations **locations) {
    *locations = &((MonitorView *)view)->locations;
    return STATUS_OK;
}

/* Its members are picked anew at each read, so nothing is kept. */
static Status cache_key(UNUSED View *view, UNUSED bool reads_corpus, CacheRequest *wanted) {
    wanted->bundle = 0;
    return STATUS_OK;
}

static Status get_labels(View *view, Str **labels) {
    TRY(ALLOC(&view->at->arena, *labels, view->cluster_count));
    for (size_t id = 0; id < view->cluster_count; id++) {
        const MonitorCluster *cluster = &((MonitorView *)view)->clusters[id];
        char plain[32];
        (*labels)[id] = label_str(cluster->given_label.length ? &cluster->given_label : &cluster->own_label);
        if (!(*labels)[id].length)
            TRY(str_copy(&view->at->arena,
                         (Str){plain, (size_t)snprintf(plain, sizeof plain, "Cluster %zu", id)},
                         &(*labels)[id]));
    }
    return STATUS_OK;
}

static Status assign(View *view, const Run *run, const Dataset *dataset, Members *assigned) {
    Assigner assigner;
    TRY(assigner_of(view_result(view), &assigner));
    TRY(assigner_assign(run, &view->at->arena, &assigner, dataset, NULL, assigned, NULL));
    for (int32_t *label = assigned->assignments.labels;
         label < assigned->assignments.labels + assigned->count; label++)
        *label = cluster_heir(((MonitorView *)view)->clusters, *label);
    return STATUS_OK;
}

static void add_counts(const View *view, const ClusterCounts *counts, size_t id, cJSON *cluster) {
    json_add_text(cluster, "origin", ((const MonitorView *)view)->clusters[id].is_given ? "given" : "found");
    monitor_add_counts(view, counts, id, cluster);
}

static const ViewFunctions monitor_functions = {
    .fit_part = result_view_part,
    .fit_locations = result_view_locations,
    .vectorizer = result_view_vectorizer,
    .assign = assign,
    .labels = get_labels,
    .span = span_of,
    .take_members = monitor_take_members,
    .count_by_time = count_by_time,
    .count_clusters = monitor_count_clusters,
    .release = release,
    .add_counts = add_counts,
    .locations = locate,
    .cache_key = cache_key,
    .close = close_view,
};

static Status number_clusters(View *view, const MonitorCluster *clusters) {
    const StoredTracks *stored;
    TRY(OBTAIN(stored, result_part(view_result(view), &stored_tracks_kind)));
    view->k = stored->cluster_count;
    TRY(ALLOC(&view->at->arena, view->ids, view->k));
    TRY(ALLOC(&view->at->arena, view->clusters, view->cluster_count));
    for (size_t id = 0; id < view->cluster_count; id++)
        view->clusters[id] = (ViewCluster){view->k, clusters[id].state == CLUSTER_LIVE, clusters[id].muted};
    for (size_t fitted = 0; fitted < view->k; fitted++) {
        view->ids[fitted] = cluster_heir(clusters, stored->cluster_ids[fitted]);
        view->clusters[stored->cluster_ids[fitted]].fitted = fitted;
    }
    return STATUS_OK;
}

Status monitor_open_view(Service *service, Str name, View **opened) {
    TRY(result_view_create(sizeof(MonitorView), &monitor_functions, opened));
    View *view = *opened;
    MonitorView *own = (MonitorView *)view;
    TRY(monitor_find(service, name, &own->monitor));
    Monitor *monitor = own->monitor;
    pthread_rwlock_rdlock(&monitor->state);
    own->locked = true;
    if (monitor->broken)
        return FAIL_NO_MEMORY();
    own->as_of = monitor->as_of;
    own->window = monitor->spec.window;
    view->cluster_count = monitor_cluster_count(monitor);
    view->waiting = !monitor->record.progress.refits;
    view->follows_corpus = true;
    TRY(COPY(&view->at->arena, own->clusters, monitor_clusters(monitor), view->cluster_count));
    TRY(monitor_open_refit(monitor, view_result(view)));
    view->resource = view_result(view)->result.summary;
    return number_clusters(view, own->clusters);
}
