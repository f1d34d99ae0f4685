/* A change to a monitor, made on the side, stored, and only then shown. All with `work` held. */
#pragma once

#include "monitor.h"

typedef struct {
    MonitorProgress progress;
    Buffer clusters; /* all of them */
    Buffer events;
    Buffer spike_periods; /* MonitorEvent: those in which a spike went on */
    EntryList revised;
    Arena arena; /* for the events' documents */
} MonitorUpdate;

Status monitor_update_begin(const Monitor *monitor, MonitorUpdate *update);
void monitor_update_free(MonitorUpdate *update);

static inline MonitorCluster *monitor_update_clusters(const MonitorUpdate *update) {
    return BUFFER_ITEMS(&update->clusters, MonitorCluster);
}

/* By their times. */
void monitor_update_sort_events(MonitorUpdate *update);

/* Writes it, along with the pages that are dirty. An event gets its `detected_at` here, and its cluster's
 * documents unless it has its own. Once that is committed it must be applied. */
Status monitor_update_write(const Monitor *monitor, const MonitorUpdate *update, Transaction *write);
Status monitor_update_apply(Monitor *monitor, MonitorUpdate *update);
Status monitor_update_commit(Monitor *monitor, MonitorUpdate *update);
