/* Naming, muting and merging a monitor's clusters. */
#include "../theme_list.h"
#include "editing.h"
#include "kindred/view/reads.h"

/* A given theme has no automatic label. */
static Status restore_label(Editing *editing, size_t id) {
    ThemeList list;
    TRY(theme_list_load(editing->at.read, editing->monitor->record.id, THEMES_ALL, &editing->at.arena,
                        &list));
    editing_clusters(editing)[id].given_label =
        label_from(list.given.themes[theme_list_find(&list, (int32_t)id)].label);
    return STATUS_OK;
}

Status service_edit_cluster(Service *service, Str name, Str cluster_id, const cJSON *body) {
    SCOPED(editing_end) Editing editing = {0};
    const cJSON *muted = cJSON_GetObjectItemCaseSensitive(body, "muted");
    size_t id;
    Str label;
    TRY(editing_open(service, name, &editing));
    TRY(cluster_parse_id(cluster_id, editing_cluster_count(&editing), &id));
    MonitorCluster *cluster = &editing_clusters(&editing)[id];
    TRY(json_only_keys(body, CHOICES("label", "muted")));
    TRY(cluster_read_label(&editing.at.arena, body, &label));
    if (muted && !cJSON_IsBool(muted))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "muted", "`muted` must be true or false.");
    if ((muted || label.data) && cluster->state == CLUSTER_MERGED)
        return refuse_merged(editing_clusters(&editing), id, muted ? "muted" : "label");
    if (cJSON_GetObjectItemCaseSensitive(body, "label"))
        cluster->given_label = label_from(label);
    if (cluster->is_given && !cluster->given_label.length)
        TRY(restore_label(&editing, id));
    if (muted)
        cluster->muted = cJSON_IsTrue(muted);
    return editing_commit(&editing);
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

static Status find_merge(Editing *editing, size_t id, int64_t *edit) {
    MonitorEdit *edits;
    size_t count;
    TRY(monitor_edits_list(editing->at.read, editing->monitor->record.id, &editing->at.arena, &edits,
                           &count));
    for (size_t i = 0; i < count; i++)
        if (edits[i].type == EDIT_MERGE && edits[i].cluster == (int32_t)id)
            *edit = edits[i].id;
    return STATUS_OK;
}

Status service_merge_cluster(Service *service, Str name, Str cluster, const cJSON *body, int64_t *edit_id) {
    SCOPED(editing_end) Editing editing = {0};
    size_t id;
    int64_t into;
    *edit_id = 0;
    TRY(editing_open(service, name, &editing));
    TRY(cluster_parse_id(cluster, editing_cluster_count(&editing), &id));
    const Monitor *monitor = editing.monitor;
    MonitorCluster *clusters = editing_clusters(&editing);
    TRY(read_target(body, clusters, editing_cluster_count(&editing), id, &into));
    if (clusters[id].state == CLUSTER_MERGED)
        return cluster_heir(clusters, (int32_t)id) == into ? find_merge(&editing, id, edit_id)
                                                           : refuse_merged(clusters, id, "");
    MonitorEdit edit = {
        EDIT_MERGE,        (int32_t)id, (int32_t)into, 1, monitor_cluster_size(monitor, (int32_t)id),
        clusters[id].muted};
    clusters[id].state = CLUSTER_MERGED;
    clusters[id].merged_into = (int32_t)into;
    clusters[id].muted = false;
    clusters[id].tracked = true;
    clusters[into].excited_until = later_of(clusters[id].excited_until, clusters[into].excited_until);
    editing.reshapes = true;
    editing_report(&editing, EVENT_MERGED, edit.cluster, edit.related, edit.count);
    TRY(editing_record(&editing, &edit));
    *edit_id = edit.id;
    return editing_commit(&editing);
}
