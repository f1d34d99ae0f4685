/* A user's change to a monitor, which has `work` and the database's writer from beginning to commit.
 *
 *     SCOPED(editing_end) Editing editing = {0};
 *     TRY(editing_open(service, name, &editing));
 *     ...
 *     return editing_commit(&editing);
 */
#pragma once

#include "../monitor_update.h"

typedef struct {
    Monitor *monitor;
    pthread_mutex_t *held;
    Snapshot at; /* whose transaction is the one that writes */
    MonitorUpdate update;
    Buffer revised; /* MonitorEntry; where a document has several, the last counts */
    bool reshapes;  /* a refit under way cannot survive it */
} Editing;

Status editing_open(Service *service, Str name, Editing *editing);

/* The same for a monitor that is held already. */
Status editing_begin(Monitor *monitor, Editing *editing);

/* For a monitor that is being made in `write`, which this takes over. */
Status editing_begin_new(Monitor *monitor, Transaction **write, Editing *editing);
Status editing_commit(Editing *editing);
void editing_end(Editing *editing);

static inline MonitorCluster *editing_clusters(const Editing *editing) {
    return monitor_update_clusters(&editing->update);
}

static inline size_t editing_cluster_count(const Editing *editing) {
    return BUFFER_COUNT(&editing->update.clusters, MonitorCluster);
}

/* The revision that this change makes. To ask is to make the last refit outdated. */
int64_t editing_revision(Editing *editing);

Status editing_add_cluster(Editing *editing, MonitorCluster cluster, int32_t *id);

/* Gives it its id and time. */
Status editing_record(Editing *editing, MonitorEdit *edit);

/* `count` is of the documents in the window. */
void editing_report(Editing *editing, EventType type, int32_t id, int32_t related, size_t count);

/* Refuses a cluster that has been merged or has faded. */
Status editing_require_live(const Editing *editing, size_t id);
Status refuse_merged(const MonitorCluster *clusters, size_t id, const char *field);

/* Commits, and queues a refit if the window has documents. A failure to queue is the monitor's `error`. */
Status editing_commit_and_refit(Editing *editing);

/* moves.c: stores a placement like `like` for each of the ids, and puts their documents there. Sets
 * `*unknown` to the place of the first that the monitor does not have, or to their count; those are passed
 * over. `*moved` is how many changed cluster. */
Status editing_place(Editing *editing, Placement like, StrList ids, size_t *unknown, size_t *moved);

/* undo.c: undoes the moves and merges into a cluster. */
Status editing_undo_into(Editing *editing, int32_t id);

/* themes.c: makes the settings' themes these. */
Status editing_list_themes(Editing *editing, const MonitorSpec *spec);
