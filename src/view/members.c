#include "kindred/view/members.h"

#include "../monitor/monitor_view.h"
#include "kindred/model/live_members.h"

Status model_keep(Model *model, CacheRequest wanted, const Filter *filter, const void **part) {
    if (model->monitor) {
        void *fresh = arena_alloc(&model->arena, 1, wanted.size);
        *part = fresh;
        return fresh ? wanted.make(wanted.context, &model->arena, fresh) : STATUS_NO_MEMORY;
    }
    CachedPart *cached;
    SCOPED(buffer_free) Buffer name = {0};
    BUFFER_PUSH(&name, size_t, wanted.name.length);
    buffer_append_str(&name, wanted.name);
    filter_write_key(filter ? filter : &FILTER_ALL, &name);
    TRY(buffer_status(&name));
    wanted.bundle = model->result.bundle;
    wanted.name = buffer_str(&name);
    TRY(cache_obtain(model->service->cache, &wanted, &cached));
    *part = cached_value(cached);
    BUFFER_PUSH(&model->derived, CachedPart *, cached);
    if (model->derived.failed)
        cache_give_back(&cached);
    return buffer_status(&model->derived);
}

Status model_derive(Model *model, CacheRequest wanted, const Filter *filter, const void **part) {
    if (!model->monitor)
        TRY(live_members_edition(model->live, &wanted.edition));
    return model_keep(model, wanted, filter, part);
}

static Status list_entries(const MonitorView *view, Arena *arena, MemberLocations *locations) {
    locations->sequences = (SequenceList){view->members.sequences, view->entries.count};
    TRY(ALLOC(arena, locations->members, view->entries.count));
    TRY(ALLOC(arena, locations->times, view->entries.count));
    for (uint32_t member = 0; member < view->entries.count; member++) {
        locations->members[member] = member;
        locations->times[member] = view->entries.items[member].time;
    }
    return STATUS_OK;
}

Status model_locations(Model *model, const MemberLocations **locations) {
    if (!model->monitor)
        return live_members_locations(model->live, locations);
    MemberLocations *listed;
    TRY(ALLOC(&model->arena, listed, 1));
    *locations = listed;
    return list_entries(model->monitor, &model->arena, listed);
}

Status model_join(Model *model, const Run *run, const Filter *filter, const DatasetParts *parts, Arena *arena,
                  Dataset *dataset, uint32_t **members) {
    const MemberLocations *locations;
    TRY(model_locations(model, &locations));
    return locations_load(run, model->read, &model->corpus, locations, filter, parts, arena, dataset,
                          members);
}

Status model_passing(Model *model, const MemberLocations *locations, const Filter *filter, Arena *arena,
                     uint32_t **members, size_t *count) {
    if (filter->where_count || filter->word_count) {
        Run run = service_run(model->service);
        Dataset dataset;
        TRY(locations_load(&run, model->read, &model->corpus, locations, filter,
                           &(DatasetParts){.without_ids = true}, arena, &dataset, members));
        *count = dataset.count;
        return STATUS_OK;
    }
    Document dated = {0};
    *count = 0;
    TRY(ALLOC(arena, *members, locations->sequences.count));
    for (size_t i = 0; i < locations->sequences.count; i++) {
        dated.timestamp = locations->times[locations->members[i]];
        bool matches;
        TRY(filter_matches(filter, &dated, &matches));
        if (matches)
            (*members)[(*count)++] = locations->members[i];
    }
    return STATUS_OK;
}

typedef struct {
    Model *model;
    ColumnRequest request;
    const Filter *filter;
} ColumnQuery;

static Status make_column(void *context, Arena *arena, void *part) {
    const ColumnQuery *query = context;
    MemberColumn *joined = part;
    Run run = service_run(query->model->service);
    DatasetParts parts = {.columns = &query->request, .column_count = 1, .without_ids = true};
    Dataset dataset;
    TRY(model_join(query->model, &run, query->filter, &parts, arena, &dataset, &joined->members));
    joined->count = dataset.count;
    joined->column = *dataset.columns;
    return STATUS_OK;
}

Status model_column(Model *model, ColumnRequest request, const Filter *filter, const MemberColumn **column) {
    SCOPED(buffer_free) Buffer name = {0};
    buffer_printf(&name, "%s %s", request.categorical ? "categories" : "numbers", request.name);
    TRY(buffer_status(&name));
    CacheRequest wanted = {.name = buffer_str(&name),
                           .size = sizeof **column,
                           .make = make_column,
                           .context = &(ColumnQuery){model, request, filter}};
    return model_derive(model, wanted, filter, (const void **)column);
}
