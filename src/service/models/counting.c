#include "counting.h"

#include "../monitors/view.h"
#include "joined.h"

typedef struct {
    Model *model;
    const Filter *filter;
} Counting;

Status model_find_passed(Model *model, const Filter *filter, Arena *arena, Passed *passed) {
    Filter timeless = *filter;
    timeless.from = timeless.to = TIME_NONE;
    TRY(model_roster(model, &passed->roster));
    return model_passing(model, passed->roster, &timeless, arena, &passed->members, &passed->count);
}

Status passed_count(Model *model, const Passed *passed, Census *census) {
    const Members *members;
    TRY(model_members(model, &members));
    for (const uint32_t *member = passed->members; member < passed->members + passed->count; member++)
        census_add(census, members->assignments.labels[*member], passed->roster->times[*member]);
    return census_settle(census);
}

static Status count_members(const Counting *counting, Census *census) {
    SCOPED(arena_free) Arena scratch = {0};
    Passed passed;
    TRY(model_find_passed(counting->model, counting->filter, &scratch, &passed));
    return passed_count(counting->model, &passed, census);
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
