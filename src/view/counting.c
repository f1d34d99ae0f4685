#include "counting.h"

#include "../monitor/monitor_view.h"
#include "kindred/view/members.h"

typedef struct {
    Model *model;
    const Filter *filter;
} Counting;

Status model_find_passed(Model *model, const Filter *filter, Arena *arena, Passed *passed) {
    Filter timeless = *filter;
    timeless.from = timeless.to = TIME_NONE;
    TRY(model_locations(model, &passed->locations));
    return model_passing(model, passed->locations, &timeless, arena, &passed->members, &passed->count);
}

Status passed_count(Model *model, const Passed *passed, TimeIndex *by_time) {
    const Members *members;
    TRY(model_members(model, &members));
    for (const uint32_t *member = passed->members; member < passed->members + passed->count; member++)
        time_index_add(by_time, members->assignments.labels[*member], passed->locations->times[*member]);
    return time_index_settle(by_time);
}

static Status count_members(const Counting *counting, TimeIndex *by_time) {
    SCOPED(arena_free) Arena scratch = {0};
    Passed passed;
    TRY(model_find_passed(counting->model, counting->filter, &scratch, &passed));
    return passed_count(counting->model, &passed, by_time);
}

static Status make_time_index(void *counting, Arena *arena, void *part) {
    TimeIndex *by_time = part;
    TRY(count_members(counting, by_time));
    /* The cache goes by the arena's size. Each time is in its cluster's series and in that of all. */
    arena->size += 2 * by_time->all.times.capacity;
    return STATUS_OK;
}

static void release_time_index(void *part) {
    time_index_free(part);
}

Status model_time_index(Model *model, const Filter *filter, TimeSpan span, TimeIndex *own,
                        const TimeIndex **by_time) {
    Filter timeless = *filter;
    timeless.from = timeless.to = TIME_NONE;
    Counting counting = {model, &timeless};
    if (!model->monitor) {
        CacheRequest wanted = {.name = STR("by_time"),
                               .size = sizeof **by_time,
                               .make = make_time_index,
                               .release = release_time_index,
                               .context = &counting};
        return model_derive(model, wanted, &timeless, (const void **)by_time);
    }
    if (filter_is_empty(&timeless)) {
        *by_time = &model->monitor->monitor->assignments.by_time;
        return STATUS_OK;
    }
    TRY(view_take_members(model, span));
    *by_time = own;
    return count_members(&counting, own);
}
