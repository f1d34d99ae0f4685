/* What makes a Model of a monitor's last refit answer for the monitor as it is now. */
#pragma once

#include "assign.h"
#include "monitor.h"

struct MonitorView {
    Monitor *monitor;
    bool locked;

    /* As they were when it was opened. */
    MonitorCluster *clusters;
    size_t cluster_count;
    bool waiting;
    int64_t as_of, window;

    const TracksPart *tracks;
    EntryList entries; /* by member */
    Members members;   /* by cluster id, without document ids */
};

void view_close(MonitorView *view);

/* The window, unless the filter has bounds of its own. */
TimeSpan view_span(const MonitorView *view, const Filter *filter);

Status view_take_members(Model *model, TimeSpan span);

/* The user's label, or else the monitor's own. */
Status view_label(Arena *arena, const MonitorView *view, size_t id, Str *label);
Status view_assign(Model *model, const Run *run, const Dataset *dataset, Members *assigned);
