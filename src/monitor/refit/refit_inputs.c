#include "refit_inputs.h"

static int64_t count_merged(const Buffer *clusters) {
    int64_t count = 0;
    for (size_t id = 0; id < BUFFER_COUNT(clusters, MonitorCluster); id++)
        count += BUFFER_ITEMS(clusters, MonitorCluster)[id].state == CLUSTER_MERGED;
    return count;
}

void refit_inputs_record(cJSON *summary, const MonitorSpec *spec, const Buffer *clusters, int64_t revision) {
    json_add_integer(summary, "revision", revision);
    json_add_text(summary, "request", spec->model);
    json_add_integer(summary, "window", spec->window);
    json_add_integer(summary, "wall_clock", spec->wall_clock);
    json_add_integer(summary, "merged", count_merged(clusters));
}

bool refit_inputs_has_model(const cJSON *summary, const char *model) {
    const char *recorded = cJSON_GetStringValue(json_get(summary, "request"));
    return recorded && strcmp(recorded, model) == 0;
}

int64_t refit_inputs_revision(const cJSON *summary) {
    const cJSON *recorded = json_get(summary, "revision");
    return recorded ? (int64_t)recorded->valuedouble : 0;
}

/* A stored summary need not have the key. */
static bool agrees(const cJSON *summary, const char *key, int64_t value) {
    const cJSON *recorded = json_get(summary, key);
    return !recorded || recorded->valuedouble == (double)value;
}

bool refit_inputs_holds(const cJSON *summary, const Monitor *monitor) {
    return refit_inputs_has_model(summary, monitor->spec.model) &&
           refit_inputs_revision(summary) == monitor->record.progress.revision &&
           agrees(summary, "window", monitor->spec.window) &&
           agrees(summary, "wall_clock", monitor->spec.wall_clock) &&
           agrees(summary, "merged", count_merged(&monitor->clusters));
}
