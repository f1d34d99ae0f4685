#pragma once

#include "kindred/analysis/census.h"
#include "kindred/service/model.h"
#include "roster.h"

/* The members that pass a filter, its times aside. */
typedef struct {
    const Roster *roster;
    uint32_t *members;
    size_t count;
} Passed;

Status model_find_passed(Model *model, const Filter *filter, Arena *arena, Passed *passed);
Status passed_count(Model *model, const Passed *passed, Census *census);

/* The times of the documents in `span` that pass the rest of the filter, and perhaps of others outside it.
 * It is a monitor's own census where that will do, and the monitor is then still held. `own` is for a
 * monitor's other ones. */
Status model_census(Model *model, const Filter *filter, TimeSpan span, Census *own, const Census **census);
