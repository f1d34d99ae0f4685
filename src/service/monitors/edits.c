/* What users say of a monitor's clusters: labels, mutes and merges. */
#include "../models/clusters.h"
#include "amendment.h"
#include "follow.h"
#include "registry.h"
#include "vetting.h"

typedef Status (*Edit)(Monitor *monitor, size_t id, const cJSON *body, Amendment *amendment);

static Status edit_cluster(Service *service, Str name, Str cluster, const cJSON *body, Edit edit) {
    SCOPED(monitor_release) Monitor *monitor = NULL;
    TRY(monitor_find(service, name, &monitor));
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    SCOPED(amendment_free) Amendment amendment = {0};
    size_t id;
    TRY(monitor_catch_up(monitor));
    TRY(cluster_parse_id(cluster, monitor_cluster_count(monitor), &id));
    TRY(amendment_begin(monitor, &amendment));
    TRY(edit(monitor, id, body, &amendment));
    return amendment_commit(monitor, &amendment);
}

static Status refuse_merged(const MonitorCluster *clusters, size_t id, const char *field) {
    return FAIL_FIELD(STATUS_CONFLICT, "cluster_merged", field,
                      "Cluster %zu has been merged into cluster %d. Use that one.", id,
                      cluster_heir(clusters, (int32_t)id));
}

static Status patch(Monitor *monitor, size_t id, const cJSON *body, Amendment *amendment) {
    (void)monitor;
    SCOPED(arena_free) Arena scratch = {0};
    MonitorCluster *cluster = &amendment_clusters(amendment)[id];
    const cJSON *muted = cJSON_GetObjectItemCaseSensitive(body, "muted");
    Str label;
    TRY(json_only_keys(body, CHOICES("label", "muted")));
    TRY(cluster_read_label(&scratch, body, &label));
    if (muted && !cJSON_IsBool(muted))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "muted", "`muted` must be true or false.");
    if ((muted || label.data) && cluster->state == CLUSTER_MERGED)
        return refuse_merged(amendment_clusters(amendment), id, muted ? "muted" : "label");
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

static Status merge(Monitor *monitor, size_t id, const cJSON *body, Amendment *amendment) {
    MonitorCluster *clusters = amendment_clusters(amendment);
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
    size_t count = series_count(census_series(&monitor->ledger.census, (int32_t)id), monitor_window(monitor));
    MonitorEvent event = {EVENT_MERGED, (int32_t)id, (int32_t)into, monitor_event_time(monitor), count};
    BUFFER_PUSH(&amendment->events, MonitorEvent, event);
    monitor_note_upheaval(monitor);
    vetting_doubt_all(monitor);
    return STATUS_OK;
}

Status service_merge_cluster(Service *service, Str name, Str cluster, const cJSON *body) {
    return edit_cluster(service, name, cluster, body, merge);
}
