/* A change to a monitor, made on the side, stored, and only then shown. All with `work` held. */
#pragma once

#include "monitor.h"

typedef struct {
    MonitorProgress progress;
    Buffer clusters; /* all of them */
    Buffer events;
    EntryList revised;
} Amendment;

Status amendment_begin(const Monitor *monitor, Amendment *amendment);
void amendment_free(Amendment *amendment);

static inline MonitorCluster *amendment_clusters(const Amendment *amendment) {
    return BUFFER_ITEMS(&amendment->clusters, MonitorCluster);
}

/* Writes it, along with the pages that are dirty. Once that is committed it must be applied. */
Status amendment_write(const Monitor *monitor, const Amendment *amendment, Transaction *write);
Status amendment_apply(Monitor *monitor, Amendment *amendment);
Status amendment_commit(Monitor *monitor, Amendment *amendment);
