#include "counting.h"

#include "../monitors/view.h"
#include "joined.h"

typedef struct {
    Model *model;
    const Filter *filter;
} Counting;

static Status count_members(const Counting *counting, Census *census) {
    SCOPED(arena_free) Arena scratch = {0};
    const Members *members;
    const Roster *roster;
    uint32_t *passing;
    size_t count;
    TRY(model_members(counting->model, &members));
    TRY(model_roster(counting->model, &roster));
    TRY(model_passing(counting->model, roster, counting->filter, &scratch, &passing, &count));
    for (size_t i = 0; i < count; i++)
        census_add(census, members->assignments.labels[passing[i]], roster->times[passing[i]]);
    return census_settle(census);
}

static Status make_census(void *counting, Arena *arena, void *part) {
    Census *census = part;
    TRY(count_members(counting, census));
    /* The cache goes by the arena's size. Each time is in its cluster's series and in that of all. */
    arena->size += 2 * census->all.times.capacity;
    return STATUS_OK;
}

static void release_census(void *part) {
    census_free(part);
}

Status model_census(Model *model, const Filter *filter, TimeSpan span, Census *own, const Census **census) {
    Filter timeless = *filter;
    timeless.from = timeless.to = TIME_NONE;
    Counting counting = {model, &timeless};
    if (!model->monitor) {
        Recipe recipe = {.name = STR("census"),
                         .size = sizeof **census,
                         .make = make_census,
                         .release = release_census,
                         .context = &counting};
        return model_derive(model, recipe, &timeless, (const void **)census);
    }
    if (filter_is_empty(&timeless)) {
        *census = &model->monitor->monitor->ledger.census;
        return STATUS_OK;
    }
    TRY(view_take_members(model, span));
    *census = own;
    return count_members(&counting, own);
}
