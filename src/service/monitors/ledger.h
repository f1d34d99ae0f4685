/* A monitor's memory of every document: its time and its cluster, by sequence number and by time. */
#pragma once

#include "kindred/analysis/census.h"
#include "kindred/store/monitors.h"

/* In place of a cluster, until the next compaction. */
enum { ENTRY_GONE = INT32_MIN };

/* Starts as {0}. After a failure it is good for nothing but freeing. */
typedef struct {
    Buffer entries; /* MonitorEntry, in order of sequence */
    size_t gone;
    Buffer dirty;  /* int64_t: the pages that differ from those stored, some more than once */
    Census census; /* by the cluster that each entry's has been merged into */
    Series dated;  /* the times of those that have a timestamp */
} Ledger;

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

Status ledger_load(Transaction *read, int64_t monitor, const MonitorCluster *clusters, size_t cluster_count,
                   Ledger *ledger);
void ledger_free(Ledger *ledger);

/* NULL when it is not there. */
const MonitorEntry *ledger_find(const Ledger *ledger, int64_t sequence);

/* These count once ledger_settle() is called. The first adds or overwrites entries, which are in order of
 * sequence. The others pass over what is not there, and the last changes only clusters and scores. */
void ledger_put(Ledger *ledger, const MonitorCluster *clusters, EntryList entries);

void ledger_remove(Ledger *ledger, const MonitorCluster *clusters, const int64_t *sequences, size_t count);
void ledger_revise(Ledger *ledger, const MonitorCluster *clusters, EntryList revised);

/* Counts the documents of one cluster as another's. Only for when nothing is waiting to be settled. */
void ledger_merge(Ledger *ledger, int32_t from, int32_t into);
Status ledger_settle(Ledger *ledger);

/* Writes the dirty pages, and those that `revised` (in order of sequence) changes, with its changes. */
Status ledger_save(const Ledger *ledger, EntryList revised, Transaction *write, int64_t monitor);

/* Appends the entries whose time is in the span. */
Status ledger_select(const Ledger *ledger, TimeSpan span, Buffer *selected);
