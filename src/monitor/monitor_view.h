/* A monitor as a view: its last refit is the fit, and the members are the documents that it has now. */
#pragma once

#include "kindred/model/model_view.h"
#include "monitor.h"

typedef struct {
    ResultView refit; /* first, so that a View can be cast to this */
    Monitor *monitor;
    bool locked;

    /* As they were when it was opened. */
    MonitorCluster *clusters;
    int64_t as_of, window;

    Members members;
    MemberLocations locations;
} MonitorView;

/* In view_members.c: all in the span, or only those of one cluster. */
Status monitor_take_members(View *view, TimeSpan span);
Status monitor_take_cluster(View *view, size_t id, TimeSpan span);

/* In cluster_counts.c. */
Status monitor_count_clusters(View *view, const ClusterQuery *query, const Filter *filter,
                              ClusterCounts *counts, cJSON *extras);
void monitor_add_counts(const View *view, const ClusterCounts *counts, size_t id, cJSON *cluster);
