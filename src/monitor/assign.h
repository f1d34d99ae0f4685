/* Giving a monitor's documents their clusters, by what a refit has learnt. */
#pragma once

#include "assignment_index.h"
#include "kindred/cluster/tracking.h"
#include "kindred/model/parts.h"

/* What a refit stores beside a model's arrays. */
typedef struct {
    Tracks tracks;
    const int32_t *track_ids;   /* [tracks.k]: the id that each gives its documents */
    const int32_t *cluster_ids; /* [cluster_count]: that of each of the fit's clusters */
    size_t cluster_count;
} StoredTracks;

extern const PartKind stored_tracks_kind;

Status stored_tracks_save(const StoredTracks *part, Bundle *bundle);

Status entries_list_sequences(Arena *arena, EntryList entries, SequenceList *sequences);

typedef struct {
    const Vectorizer *vectorizer; /* NULL when there are no clusters */
    const StoredTracks *tracks;
} Assigner;

/* It lasts until the refit, which may be blank, is closed. */
Status assigner_of(OpenResult *refit, Assigner *assigner);

/* The labels are the ids of tracks. `settled` [dataset->count] is each one's track so far, or is NULL.
 * Unless `steered` is NULL, it is made [dataset->count]: whether each has followed a move. */
Status assigner_assign(const Run *run, Arena *arena, const Assigner *assigner, const Dataset *dataset,
                       const int32_t *settled, Members *assigned, bool **steered);

/* Makes by_document[features->documents]. */
Status flags_by_document(Arena *arena, const Features *features, const bool *by_row, bool **by_document);

/* Sets the entries' clusters and scores. Unless `loyal`, the track that one has is not looked at. */
Status assigner_revise(const Run *run, const Assigner *assigner, const Snapshot *at, bool loyal,
                       EntryList entries);

static inline void entry_take(MonitorEntry *entry, const Assignments *assignments, const bool *steered,
                              size_t member) {
    int32_t label = assignments->labels[member];
    entry->cluster = label == CLUSTER_NONE ? -(int32_t)assignments->reasons[member] : label;
    entry->score = assignments->scores[member];
    entry->steered = steered[member];
}

static inline bool entry_is_misfit(const MonitorEntry *entry) {
    return entry->cluster == -REASON_POOR_FIT || entry->cluster == -REASON_NO_TERMS ||
           entry->cluster == -REASON_OUTLIER;
}

/* A document that has not been given a cluster. */
enum { ENTRY_UNASSIGNED = -REASON_POOR_FIT };
