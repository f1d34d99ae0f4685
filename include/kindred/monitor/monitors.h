/* Monitors: the clusters of a corpus that is still growing, under ids that last.
 *
 * A monitor keeps each document's time and cluster in memory (assignment_index.h). Three things change it.
 *
 *  - An upload or deletion, before it is acknowledged: its thread assigns the new documents by the last
 * refit's centres (catch_up.h), and looks for spikes.
 *  - A refit, which is an ordinary job (refit/). It learns from a sample of the window on the side, matches
 * its clusters to the old ones, and is switched in by one commit. The watcher thread queues it when it is
 * due.
 *  - A user's edit (edits/): a name, mute, merge, split or move, or a theme of their own.
 *
 * Reads go through a view (monitor_view.h). */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/store/monitors.h"
#include "kindred/view/view.h"

/* Loads them, before any job runs; then starts the watcher. */
Status monitors_open(Service *service);
Status monitors_start(Service *service);
void monitors_stop(Service *service);
void monitors_close(Service *service);

/* The bell is rung after each commit that may leave a webhook something to be sent. This descriptor is then
 * readable, until the bell is silenced. */
int monitors_bell(const Service *service);
void monitors_ring_bell(Service *service);
void monitors_silence_bell(Service *service);

/* The reply is the only one to show a secret that was made for a webhook. */
Status service_put_monitor(Service *service, Str name, const cJSON *body, bool *created, cJSON **reply);
Status service_get_monitor(Service *service, Str name, cJSON **reply);
Status service_list_monitors(Service *service, Listing *listing);
Status service_delete_monitor(Service *service, Str name);

/* Gives the refit that is still queued, if there is one. */
Status service_submit_refit(Service *service, Str name, int64_t *job);

/* It is to be closed even after a failure. */
Status monitor_open_view(Service *service, Str name, View **view);

/* Changes whenever a read of its clusters might. 0 when there is no such monitor. */
uint64_t service_monitor_version(Service *service, Str name);

/* For a ClusterQuery's `state`. */
typedef enum { SHOW_LIVE, SHOW_MUTED, SHOW_FADED, SHOW_MERGED, SHOW_ALL } ShownState;

extern const char *const shown_state_names[];

Status service_list_events(Service *service, Str name, int64_t since, bool newest_first, Listing *listing);
Status service_list_event_documents(Service *service, Str name, Str event, Listing *listing);

/* An event as it is listed. In full, it also has its cluster as `theme`, and its `examples`. */
Status service_get_event(Service *service, Str name, int64_t id, bool in_full, MonitorEvent *event,
                         cJSON **reply);

/* Appends {"monitor", "id"} and the counts of each monitor's largest live clusters to the array `all`. It
 * passes over a monitor that cannot be read. */
void service_count_clusters(Service *service, size_t most_each, cJSON *all);

/* `body` is {"label", "muted"}. */
Status service_edit_cluster(Service *service, Str name, Str cluster, const cJSON *body);

/* `body` is {"into"}. `*edit` is 0 if a refit had merged them already. */
Status service_merge_cluster(Service *service, Str name, Str cluster, const cJSON *body, int64_t *edit);

/* `body` is {"k"}. */
Status service_submit_split(Service *service, Str name, Str cluster, const cJSON *body, int64_t *job);

/* `body` is {"ids"}, and `cluster` may be "unassigned". */
Status service_move_documents(Service *service, Str name, Str cluster, const cJSON *body, cJSON **reply);
Status service_list_edits(Service *service, Str name, Listing *listing);
Status service_undo_edit(Service *service, Str name, Str edit);

/* `body` is a given theme. The first two queue a refit. */
Status service_give_theme(Service *service, Str name, const cJSON *body, int32_t *cluster);
Status service_withdraw_theme(Service *service, Str name, Str cluster);
Status service_list_themes(Service *service, Str name, Listing *listing);
