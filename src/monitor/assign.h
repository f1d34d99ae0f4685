/* Giving a monitor's documents their clusters, by what a refit has learnt. */
#pragma once

#include "assignment_index.h"
#include "kindred/model/parts.h"

/* Those that are still there, of the documents of one or more entries. (*places)[dataset->count] says which
 * each one is. */
Status entries_load(const Run *run, Transaction *read, const Corpus *corpus, EntryList entries,
                    const DatasetParts *parts, Arena *arena, Dataset *dataset, uint32_t **places);

typedef struct {
    const Vectorizer *vectorizer; /* NULL when there are no clusters */
    const TracksPart *tracks;
} Assigner;

/* It lasts until the model, which is a refit or is blank, is closed. */
Status assigner_of(Model *model, Assigner *assigner);

/* The labels are the ids of tracks. `settled` [dataset->count] is each one's track so far, or is NULL. */
Status assigner_assign(const Run *run, Arena *arena, const Assigner *assigner, const Dataset *dataset,
                       const int32_t *settled, Members *assigned);

/* Sets the entries' clusters and scores. Unless `loyal`, the track that one has is not looked at. */
Status assigner_revise(const Run *run, const Assigner *assigner, Transaction *read, const Corpus *corpus,
                       bool loyal, EntryList entries);

static inline void entry_take(MonitorEntry *entry, const Assignments *assignments, size_t member) {
    int32_t label = assignments->labels[member];
    entry->cluster = label == CLUSTER_NONE ? -(int32_t)assignments->reasons[member] : label;
    entry->score = assignments->scores[member];
}

static inline bool entry_is_misfit(const MonitorEntry *entry) {
    return entry->cluster == -REASON_POOR_FIT || entry->cluster == -REASON_NO_TERMS ||
           entry->cluster == -REASON_OUTLIER;
}

/* A document that has not been given a cluster. */
enum { ENTRY_UNASSIGNED = -REASON_POOR_FIT };
