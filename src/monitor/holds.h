/* The documents that users have placed, by sequence number. They are stored by id, and are found again
 * whenever one of them is replaced or removed. */
#pragma once

#include "assignment_index.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/store/monitor_edits.h"

typedef struct {
    int64_t sequence; /* first, so that holds compare as these do */
    int32_t cluster;  /* as in a MonitorEntry */
    bool teaches;     /* it is one of the latest moves */
    bool is_example;
} Hold;

/* Starts as {0}. */
typedef struct {
    bool known;
    Hold *items; /* in order of sequence */
    size_t count;
    Str *lost; /* the ids of those that the corpus no longer has */
    size_t lost_count;
    Arena arena;
} Holds;

void holds_free(Holds *holds);

/* Does nothing while they are known. */
Status holds_locate(Holds *holds, const Snapshot *at, int64_t monitor);

/* Takes the lost ids out of the database. */
Status holds_forget_lost(Holds *holds, Database *database, int64_t monitor);

/* NULL for a document that is not held. */
const Hold *holds_find(const Holds *holds, int64_t sequence);

/* Puts the entries that are held in their clusters. */
void holds_apply(const Holds *holds, EntryList entries);

void entry_place(MonitorEntry *entry, int32_t cluster);

/* Makes sequences[count], with 0 for a document that is not there. */
Status placements_locate(const Snapshot *at, Arena *arena, const Placement *placements, size_t count,
                         int64_t **sequences);
