#pragma once

#include "../model/member_locations.h"
#include "kindred/model/model.h"
#include "kindred/view/time_index.h"

/* The members that pass a filter, its times aside. */
typedef struct {
    const MemberLocations *locations;
    uint32_t *members;
    size_t count;
} Passed;

Status model_find_passed(Model *model, const Filter *filter, Arena *arena, Passed *passed);
Status passed_count(Model *model, const Passed *passed, TimeIndex *by_time);

/* The times of the documents in `span` that pass the rest of the filter, and perhaps of others outside it.
 * It is a monitor's own by_time where that will do, and the monitor is then still held. `own` is for a
 * monitor's other ones. */
Status model_time_index(Model *model, const Filter *filter, TimeSpan span, TimeIndex *own,
                        const TimeIndex **by_time);
