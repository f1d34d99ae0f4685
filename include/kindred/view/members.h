/* What comes of joining a model's members to the corpus. It is kept until one of them is deleted, replaced or
 * uploaded again, so that the next page or poll reads no documents. A monitor's is made afresh. */
#pragma once

#include "../../../src/model/cache.h"
#include "../../../src/model/member_locations.h"
#include "kindred/model/model.h"

/* Finds or makes the part, which lasts until the model is closed. It is kept under the wanted's `name` and
 * `filter`, which may be NULL; the wanted's bundle and edition are filled in here. */
Status model_derive(Model *model, CacheRequest wanted, const Filter *filter, const void **part);

/* The same for a part that does not depend on the corpus. */
Status model_keep(Model *model, CacheRequest wanted, const Filter *filter, const void **part);

Status model_locations(Model *model, const MemberLocations **locations);

/* Those of `locations` that pass the filter, in its order. */
Status model_passing(Model *model, const MemberLocations *locations, const Filter *filter, Arena *arena,
                     uint32_t **members, size_t *count);

/* A field of the members that remain and pass a filter. */
typedef struct {
    size_t count;
    uint32_t *members;
    Column column;
} MemberColumn;

Status model_column(Model *model, ColumnRequest request, const Filter *filter, const MemberColumn **column);
