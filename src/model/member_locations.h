/* Finding where a result's documents are in the corpus now, and following them through changes. */
#pragma once

#include "kindred/view/members.h"

/* ids[count] are in the order in which they arrived. `index` is from index_strings(), and may be NULL if no
 * document has been deleted or replaced since. */
Status locations_make(const Snapshot *at, const Str *ids, size_t count, const Interner *index, Arena *arena,
                      MemberLocations *locations);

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
Status locations_find_changes(const Snapshot *at, int64_t since, const MemberLocations *earlier,
                              const Interner *index, Arena *arena, LocationChanges *changes);

/* What locations_make() would give after the changes. `count` is as it was there. */
Status locations_amend(const MemberLocations *earlier, size_t count, const LocationChanges *changes,
                       Arena *arena, MemberLocations *locations);
