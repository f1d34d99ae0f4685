/* A monitor's memory of every document: its time and its cluster, by sequence number and by time. */
#pragma once

#include "kindred/store/monitors.h"
#include "kindred/view/time_index.h"

/* In place of a cluster, until the next compaction. */
enum { ENTRY_GONE = INT32_MIN };

/* Starts as {0}. After a failure it is good for nothing but freeing. */
typedef struct {
    Buffer entries; /* MonitorEntry, in order of sequence */
    size_t gone;
    Buffer dirty;      /* int64_t: the pages that differ from those stored, some more than once */
    TimeIndex by_time; /* by the cluster that each entry's has been merged into */
    Series dated;      /* the times of those that have a timestamp */
} AssignmentIndex;

typedef struct {
    MonitorEntry *items;
    size_t count;
} EntryList;

static inline EntryList entries_in(const Buffer *buffer) {
    return (EntryList){BUFFER_ITEMS(buffer, MonitorEntry), BUFFER_COUNT(buffer, MonitorEntry)};
}

/* The place of the first with this sequence number or a later one. */
size_t entries_seek(EntryList entries, int64_t sequence);

/* Follows merges. What is negative stays so. */
static inline int32_t cluster_heir(const MonitorCluster *clusters, int32_t id) {
    while (id >= 0 && clusters[id].state == CLUSTER_MERGED)
        id = clusters[id].merged_into;
    return id;
}

static inline bool cluster_is_named_or_muted(const MonitorCluster *cluster) {
    return cluster->state != CLUSTER_MERGED && (cluster->muted || cluster->given_label.length);
}

Status assignment_index_load(Transaction *read, int64_t monitor, const MonitorCluster *clusters,
                             size_t cluster_count, AssignmentIndex *assignments);
void assignment_index_free(AssignmentIndex *assignments);

/* NULL when it is not there. */
const MonitorEntry *assignment_index_find(const AssignmentIndex *assignments, int64_t sequence);

/* These count once assignment_index_settle() is called. The first adds or overwrites entries, which are in
 * order of sequence. The others pass over what is not there, and the last changes only where they are.
 */
void assignment_index_put(AssignmentIndex *assignments, const MonitorCluster *clusters, EntryList entries);
void assignment_index_remove(AssignmentIndex *assignments, const MonitorCluster *clusters,
                             const int64_t *sequences, size_t count);
void assignment_index_revise(AssignmentIndex *assignments, const MonitorCluster *clusters, EntryList revised);

/* Counts the documents by other merges, if these differ among the first `count` clusters. */
void assignment_index_regroup(AssignmentIndex *assignments, const MonitorCluster *before,
                              const MonitorCluster *after, size_t count);
Status assignment_index_settle(AssignmentIndex *assignments);

/* Writes the dirty pages, and those that `revised` (in order of sequence) changes, with its changes. */
Status assignment_index_save(const AssignmentIndex *assignments, EntryList revised, Transaction *write,
                             int64_t monitor);

/* Appends the entries whose time is in the span. */
Status assignment_index_select(const AssignmentIndex *assignments, TimeSpan span, Buffer *selected);

/* The same, of a cluster and of those that have been merged into it. */
Status assignment_index_select_cluster(const AssignmentIndex *assignments, const MonitorCluster *clusters,
                                       int32_t id, TimeSpan span, Buffer *selected);
