#include "monitor_view.h"
#include "registry.h"

static Status add_largest(Service *service, const char *name, size_t most, cJSON *all) {
    SCOPED(view_close) View *view = NULL;
    ClusterCounts counts = {0};
    Filter none;
    TRY(monitor_open_view(service, str_from(name), &view));
    TRY(view_read_filter(view, NULL, &none));
    TRY(monitor_count_clusters(view, &(ClusterQuery){SHOW_LIVE}, &none, &counts, NULL));
    view_release(view);
    for (size_t i = 0; i < view->cluster_count && most; i++) {
        if (counts.order[i] == UINT32_MAX)
            continue;
        cJSON *cluster = json_add_object(all, NULL);
        json_add_text(cluster, "monitor", name);
        json_add_integer(cluster, "id", counts.order[i]);
        monitor_add_counts(view, &counts, counts.order[i], cluster);
        most--;
    }
    return STATUS_OK;
}

void service_count_clusters(Service *service, size_t most_each, cJSON *all) {
    for (Monitor *monitor = NULL; monitor_next(service, &monitor);)
        (void)add_largest(service, monitor->record.name, most_each, all);
}
