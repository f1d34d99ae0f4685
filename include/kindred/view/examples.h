/* The documents that are shown with a cluster. */
#pragma once

#include "../../../src/model/member_locations.h"
#include "kindred/base/sort.h"
#include "kindred/model/model.h"

/* A document that is gone has an absent id. */
typedef Status (*DocumentFinder)(void *context, Str id, Arena *arena, Document *found);

/* Adds to the list `shown` the first few of a summary's `stored` examples that are found. */
Status examples_add_stored(cJSON *shown, const cJSON *stored, DocumentFinder find, void *context);

/* The members that remain and pass a filter. */
typedef struct {
    const MemberLocations *locations;
    int32_t *clusters; /* by member; negative for one that is unassigned or does not pass */
    size_t count;
    Grouping groups; /* of members, by `clusters` */
} Passing;

/* Of members[count]. It lasts until the model is closed. */
Status passing_make(Model *model, const MemberLocations *locations, const uint32_t *members, size_t count,
                    Passing *passing);

/* Adds the `stored` examples, which may be NULL. With `passing`, only those of them that pass and are in the
 * cluster, and then its most typical others. */
Status examples_add(cJSON *shown, Model *model, size_t cluster, const cJSON *stored, const Passing *passing);
