/* What users say of a monitor's clusters: labels, mutes and merges. */
#include "catch_up.h"
#include "kindred/view/reads.h"
#include "label_redaction.h"
#include "monitor_update.h"
#include "registry.h"

typedef Status (*Edit)(Monitor *monitor, size_t id, const cJSON *body, MonitorUpdate *update);

static Status edit_cluster(Service *service, Str name, Str cluster, const cJSON *body, Edit edit) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_find(service, name, &monitor));
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    size_t id;
    TRY(monitor_catch_up(monitor));
    TRY(cluster_parse_id(cluster, monitor_cluster_count(monitor), &id));
    TRY(monitor_update_begin(monitor, &update));
    TRY(edit(monitor, id, body, &update));
    return monitor_update_commit(monitor, &update);
}

static Status refuse_merged(const MonitorCluster *clusters, size_t id, const char *field) {
    return FAIL_FIELD(STATUS_CONFLICT, "cluster_merged", field,
                      "Cluster %zu has been merged into cluster %d. Use that one.", id,
                      cluster_heir(clusters, (int32_t)id));
}

static Status patch(UNUSED Monitor *monitor, size_t id, const cJSON *body, MonitorUpdate *update) {
    SCOPED(arena_free) Arena scratch = {0};
    MonitorCluster *cluster = &monitor_update_clusters(update)[id];
    const cJSON *muted = cJSON_GetObjectItemCaseSensitive(body, "muted");
    Str label;
    TRY(json_only_keys(body, CHOICES("label", "muted")));
    TRY(cluster_read_label(&scratch, body, &label));
    if (muted && !cJSON_IsBool(muted))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "muted", "`muted` must be true or false.");
    if ((muted || label.data) && cluster->state == CLUSTER_MERGED)
        return refuse_merged(monitor_update_clusters(update), id, muted ? "muted" : "label");
    if (cJSON_GetObjectItemCaseSensitive(body, "label"))
        cluster->given_label = label_from(label);
    if (muted)
        cluster->muted = cJSON_IsTrue(muted);
    return STATUS_OK;
}

Status service_edit_cluster(Service *service, Str name, Str cluster, const cJSON *body) {
    return edit_cluster(service, name, cluster, body, patch);
}

static Status read_target(const cJSON *body, const MonitorCluster *clusters, size_t count, size_t id,
                          int64_t *into) {
    static const Option keys[] = {{"into", OPTION_INTEGER, .max = INT32_MAX}, {0}};
    SCOPED(arena_free) Arena scratch = {0};
    TRY(json_read_options(&scratch, keys, NULL, body, into));
    if (*into == OPTION_UNSET || (size_t)*into >= count || (size_t)*into == id)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "into",
                          "`into` must be the id of another of the monitor's clusters, from 0 to %zu.",
                          count - 1);
    if (clusters[*into].state == CLUSTER_MERGED)
        return refuse_merged(clusters, (size_t)*into, "into");
    if (clusters[*into].state == CLUSTER_FADED && clusters[id].state == CLUSTER_LIVE)
        return FAIL_FIELD(STATUS_CONFLICT, "cluster_faded", "into",
                          "Cluster %lld has faded. Merge it into cluster %zu instead.", (long long)*into, id);
    return STATUS_OK;
}

static Status merge(Monitor *monitor, size_t id, const cJSON *body, MonitorUpdate *update) {
    MonitorCluster *clusters = monitor_update_clusters(update);
    int64_t into;
    TRY(read_target(body, clusters, monitor_cluster_count(monitor), id, &into));
    if (clusters[id].state == CLUSTER_MERGED)
        return cluster_heir(clusters, (int32_t)id) == into ? STATUS_OK : refuse_merged(clusters, id, "");
    clusters[id].state = CLUSTER_MERGED;
    clusters[id].merged_into = (int32_t)into;
    clusters[id].muted = false;
    clusters[id].tracked = true;
    if (clusters[id].excited_until > clusters[into].excited_until)
        clusters[into].excited_until = clusters[id].excited_until;
    size_t count =
        series_count(time_index_series(&monitor->assignments.by_time, (int32_t)id), monitor_window(monitor));
    MonitorEvent event = {EVENT_MERGED, (int32_t)id, (int32_t)into, monitor_event_time(monitor), count};
    BUFFER_PUSH(&update->events, MonitorEvent, event);
    monitor_invalidate_refit(monitor);
    labels_recheck_all(monitor);
    return STATUS_OK;
}

Status service_merge_cluster(Service *service, Str name, Str cluster, const cJSON *body) {
    return edit_cluster(service, name, cluster, body, merge);
}
