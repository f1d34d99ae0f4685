#include "joined.h"

#include "../monitors/view.h"
#include "survivors.h"

Status model_keep(Model *model, Recipe recipe, const Filter *filter, const void **part) {
    if (model->monitor) {
        void *fresh = arena_alloc(&model->arena, 1, recipe.size);
        *part = fresh;
        return fresh ? recipe.make(recipe.context, &model->arena, fresh) : STATUS_NO_MEMORY;
    }
    CachedPart *cached;
    SCOPED(buffer_free) Buffer name = {0};
    BUFFER_PUSH(&name, size_t, recipe.name.length);
    buffer_append_str(&name, recipe.name);
    filter_write_key(filter ? filter : &FILTER_ALL, &name);
    TRY(buffer_status(&name));
    recipe.bundle = model->result.bundle;
    recipe.name = buffer_str(&name);
    TRY(cache_obtain(model->service->models, &recipe, &cached));
    *part = cached_value(cached);
    BUFFER_PUSH(&model->derived, CachedPart *, cached);
    if (model->derived.failed)
        cache_give_back(&cached);
    return buffer_status(&model->derived);
}

Status model_derive(Model *model, Recipe recipe, const Filter *filter, const void **part) {
    if (!model->monitor)
        TRY(survivors_edition(model->survivors, &recipe.edition));
    return model_keep(model, recipe, filter, part);
}

static Status list_entries(const MonitorView *view, Arena *arena, Roster *roster) {
    roster->sequences = (SequenceList){view->members.sequences, view->entries.count};
    TRY(ALLOC(arena, roster->members, view->entries.count));
    TRY(ALLOC(arena, roster->times, view->entries.count));
    for (uint32_t member = 0; member < view->entries.count; member++) {
        roster->members[member] = member;
        roster->times[member] = view->entries.items[member].time;
    }
    return STATUS_OK;
}

Status model_roster(Model *model, const Roster **roster) {
    if (!model->monitor)
        return survivors_roster(model->survivors, roster);
    Roster *listed;
    TRY(ALLOC(&model->arena, listed, 1));
    *roster = listed;
    return list_entries(model->monitor, &model->arena, listed);
}

Status model_join(Model *model, const Run *run, const Filter *filter, const DatasetParts *parts, Arena *arena,
                  Dataset *dataset, uint32_t **members) {
    const Roster *roster;
    TRY(model_roster(model, &roster));
    return roster_load(run, model->read, &model->corpus, roster, filter, parts, arena, dataset, members);
}

Status model_passing(Model *model, const Roster *roster, const Filter *filter, Arena *arena,
                     uint32_t **members, size_t *count) {
    if (filter->where_count || filter->word_count) {
        Run run = service_run(model->service);
        Dataset dataset;
        TRY(roster_load(&run, model->read, &model->corpus, roster, filter,
                        &(DatasetParts){.without_ids = true}, arena, &dataset, members));
        *count = dataset.count;
        return STATUS_OK;
    }
    Document dated = {0};
    *count = 0;
    TRY(ALLOC(arena, *members, roster->sequences.count));
    for (size_t i = 0; i < roster->sequences.count; i++) {
        dated.timestamp = roster->times[roster->members[i]];
        bool matches;
        TRY(filter_matches(filter, &dated, &matches));
        if (matches)
            (*members)[(*count)++] = roster->members[i];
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
    Recipe recipe = {.name = buffer_str(&name),
                     .size = sizeof **column,
                     .make = make_column,
                     .context = &(ColumnQuery){model, request, filter}};
    return model_derive(model, recipe, filter, (const void **)column);
}
