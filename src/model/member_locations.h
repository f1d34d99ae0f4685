/* Where a model's members are in the corpus now, so that they can be read without looking up their ids. */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/base/interner.h"
#include "kindred/store/documents.h"

typedef struct {
    SequenceList sequences; /* of those that remain */
    uint32_t *members;      /* [sequences.count]: which each of those is */
    int64_t *times;         /* by member: its timestamp or else its arrival, or TIME_NONE once it is gone */
} MemberLocations;

/* The strings of that name, however many they are. */
Status ids_unpack(const Bundle *bundle, const char *name, Arena *arena, Str **ids, size_t *count);

/* Numbers `ids`, which are distinct, in order. */
Status index_ids(const Str *ids, size_t count, Interner *index);

/* ids[count] are in the order in which they arrived. `index` is from index_ids(), and may be NULL if no
 * document has been deleted or replaced since. */
Status locations_make(const Run *run, Transaction *read, const Corpus *corpus, const Str *ids, size_t count,
                      const Interner *index, Arena *arena, MemberLocations *locations);

typedef struct {
    uint32_t member;
    int64_t sequence, time;
} Arrival;

/* A member that was replaced has both gone and arrived. */
typedef struct {
    bool complete; /* false when the log of removals does not reach back far enough */
    uint32_t *gone;
    Arrival *arrivals;
    Arrival *edits; /* those that may have been edited in place */
    size_t gone_count, arrival_count, edit_count;
} LocationChanges;

/* What has become of the indexed members since the corpus's `sequence` was `since`. */
Status locations_find_changes(const Run *run, Transaction *read, const Corpus *corpus, int64_t since,
                              const MemberLocations *earlier, const Interner *index, Arena *arena,
                              LocationChanges *changes);

/* What locations_make() would give after the changes. `count` is as it was there. */
Status locations_amend(const MemberLocations *earlier, size_t count, const LocationChanges *changes,
                       Arena *arena, MemberLocations *locations);

/* The member with that sequence number, or INTERNER_ABSENT. */
uint32_t locations_find(const MemberLocations *locations, int64_t sequence);

/* Loads those that pass `filter`, which may be NULL. (*members)[dataset->count] says which each one is. */
Status locations_load(const Run *run, Transaction *read, const Corpus *corpus,
                      const MemberLocations *locations, const Filter *filter, const DatasetParts *parts,
                      Arena *arena, Dataset *dataset, uint32_t **members);
