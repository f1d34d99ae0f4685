/* A change to a monitor, made on the side, stored, and only then shown. All with `work` held. */
#pragma once

#include "monitor.h"

typedef struct {
    MonitorProgress progress;
    Buffer clusters; /* all of them */
    Buffer events;
    EntryList revised;
} MonitorUpdate;

Status monitor_update_begin(const Monitor *monitor, MonitorUpdate *update);
void monitor_update_free(MonitorUpdate *update);

static inline MonitorCluster *monitor_update_clusters(const MonitorUpdate *update) {
    return BUFFER_ITEMS(&update->clusters, MonitorCluster);
}

/* Writes it, along with the pages that are dirty. Once that is committed it must be applied. */
Status monitor_update_write(const Monitor *monitor, const MonitorUpdate *update, Transaction *write);
Status monitor_update_apply(Monitor *monitor, MonitorUpdate *update);
Status monitor_update_commit(Monitor *monitor, MonitorUpdate *update);
