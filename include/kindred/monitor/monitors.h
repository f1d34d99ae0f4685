/* Monitors: clusters of a corpus that is still growing, with ids that last. */
#pragma once

#include "kindred/model/models.h"

/* For the service itself: loads them before any job runs, then starts the thread that watches over them. */
Status monitors_open(Service *service);
Status monitors_start(Service *service);
void monitors_stop(Service *service);
void monitors_close(Service *service);

/* After a change to a corpus, and before it is acknowledged: its monitors count the change, on this thread,
 * and waiting reads wake. A monitor that fails to is brought up to date later. */
void service_corpus_changed(Service *service, const char *corpus);

Status service_put_monitor(Service *service, Str name, const cJSON *body, bool *created);
Status service_get_monitor(Service *service, Str name, cJSON **reply);
Status service_list_monitors(Service *service, Listing *listing);
Status service_delete_monitor(Service *service, Str name);

/* Gives the refit that is still queued, if there is one. */
Status service_submit_refit(Service *service, Str name, int64_t *job);

/* Changes whenever a read of its clusters might. 0 when there is no such monitor. */
uint64_t service_monitor_version(Service *service, Str name);

/* Opens a monitor as a model whose clusters go by their lasting ids. Until monitor_take_members() or
 * monitor_let_go(), the monitor cannot change. */
Status monitor_open_model(Service *service, Str name, Model *model);

/* Makes the model's members the documents in the window, or in the filter's time range. */
Status monitor_take_members(Model *model, const cJSON *filter);
void monitor_let_go(Model *model);

typedef enum { SHOW_LIVE, SHOW_MUTED, SHOW_FADED, SHOW_MERGED, SHOW_ALL } ShownState;

extern const char *const shown_state_names[];

typedef struct {
    int state;          /* a ShownState */
    const char *period; /* may be NULL */
} ClusterRequest;

/* These take a model fresh from monitor_open_model(). */
Status monitor_list_clusters(Model *model, const ClusterRequest *request, const cJSON *filter,
                             Listing *listing);
Status monitor_get_cluster(Model *model, Str id, const char *period, const cJSON *filter, cJSON **reply);
Status monitor_list_events(Model *model, int64_t since, bool newest_first, Listing *listing);

/* `body` is {"label", "muted"}. */
Status service_edit_cluster(Service *service, Str name, Str cluster, const cJSON *body);

/* `body` is {"into"}. */
Status service_merge_cluster(Service *service, Str name, Str cluster, const cJSON *body);
