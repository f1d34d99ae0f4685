#include "kindred/view/members.h"

uint32_t locations_find(const MemberLocations *locations, int64_t sequence) {
    size_t place = sequence_place(&locations->sequences, sequence);
    bool found = place < locations->sequences.count && locations->sequences.items[place] == sequence;
    return found ? locations->members[place] : INTERNER_ABSENT;
}

Status locations_load(const Run *run, Arena *arena, const Snapshot *at, const MemberLocations *locations,
                      const Filter *filter, const DatasetParts *parts, Loaded *loaded) {
    TRY(load_documents(run, arena, &(DocumentSource){at, &locations->sequences, .filter = filter}, parts,
                       loaded));
    for (size_t i = 0; i < loaded->dataset.count; i++)
        loaded->places[i] = locations->members[loaded->places[i]];
    return STATUS_OK;
}

Status locations_sentiments(const Snapshot *at, const MemberLocations *locations, Sentiment *by_member) {
    SCOPED(arena_free) Arena scratch = {0};
    Sentiment *in_order;
    TRY(ALLOC(&scratch, in_order, locations->sequences.count));
    TRY(sentiments_of_stored(at, locations->sequences, in_order));
    for (size_t i = 0; i < locations->sequences.count; i++)
        by_member[locations->members[i]] = in_order[i];
    return STATUS_OK;
}

Status members_fetch(const Snapshot *at, const Members *all, const uint32_t *members, size_t count,
                     Arena *arena, StoredDocument **found) {
    Str *ids;
    int64_t *sequences;
    TRY(ALLOC(arena, *found, count));
    if (!all->sequences) {
        TRY(ALLOC(arena, ids, count));
        for (size_t i = 0; i < count; i++)
            ids[i] = all->ids[members[i]];
        return documents_fetch(at->read, &at->corpus, ids, count, arena, *found);
    }
    TRY(ALLOC(arena, sequences, count));
    for (size_t i = 0; i < count; i++)
        sequences[i] = all->sequences[members[i]];
    TRY(documents_fetch_numbered(at->read, &at->corpus, sequences, count, arena, *found));
    for (size_t i = 0; i < count; i++)
        (*found)[i].document.timestamp = all->times[members[i]];
    return STATUS_OK;
}

const void *view_derive(View *view, CacheRequest wanted, const Filter *filter) {
    SCOPED(buffer_free) Buffer name = {0};
    BUFFER_PUSH(&name, size_t, wanted.name.length);
    buffer_append_str(&name, wanted.name);
    BUFFER_PUSH(&name, unsigned, filter ? view->at->corpus.shadowed : 0);
    BUFFER_PUSH(&name, Narrowing, view->narrowing);
    filter_write_key(filter ? filter : &FILTER_ALL, &name);
    wanted.name = buffer_str(&name);
    if (buffer_status(&name) != STATUS_OK)
        return NULL;
    const void *part = held_part(&view->derived, wanted.name);
    if (part || view->functions->cache_key(view, filter != NULL, &wanted) != STATUS_OK)
        return part;
    return cache_obtain(view->at->service->cache, &wanted, &view->derived);
}

/* What is left to do of a filter, and to which members. */
typedef struct {
    MemberLocations locations;
    Filter filter;
} Narrowed;

static Status keep_holding(const Snapshot *at, const Condition *condition, Derived derived, Arena *arena,
                           MemberLocations *locations) {
    const MemberLocations all = *locations;
    Sentiment *sentiments;
    DistinctSentiments distinct;
    bool holds[SENTIMENT_VALUES];
    TRY(ALLOC(arena, sentiments, all.sequences.count));
    TRY(ALLOC(arena, locations->sequences.items, all.sequences.count));
    TRY(ALLOC(arena, locations->members, all.sequences.count));
    TRY(sentiments_of_stored(at, all.sequences, sentiments));
    TRY(sentiments_distinct(arena, sentiments, all.sequences.count, &distinct));
    for (size_t i = 0; i < distinct.count; i++)
        holds[i] = condition_holds(condition, derived_field(derived, distinct.values[i], &(Field){0}));
    locations->sequences.count = 0;
    for (size_t i = 0; i < all.sequences.count; i++)
        if (holds[distinct.places[i]]) {
            locations->members[locations->sequences.count] = all.members[i];
            locations->sequences.items[locations->sequences.count++] = all.sequences.items[i];
        }
    return STATUS_OK;
}

/* Applies the conditions on derived fields from what is remembered, so that a poll judges no text again. */
static Status narrow(const Snapshot *at, const MemberLocations *locations, const Filter *filter, Arena *arena,
                     Narrowed *rest) {
    *rest = (Narrowed){*locations, *filter};
    rest->filter.where_count = 0;
    TRY(ALLOC(arena, rest->filter.where, filter->where_count));
    for (size_t i = 0; i < filter->where_count; i++) {
        Derived derived = derived_find(filter->where[i].field, at->corpus.shadowed);
        if (derived == NOT_DERIVED)
            rest->filter.where[rest->filter.where_count++] = filter->where[i];
        else
            TRY(keep_holding(at, &filter->where[i], derived, arena, &rest->locations));
    }
    return STATUS_OK;
}

Status locations_filter(View *view, const MemberLocations *locations, const Filter *filter, Arena *arena,
                        Passing *passing) {
    SCOPED(arena_free) Arena scratch = {0};
    Narrowed rest;
    TRY(narrow(view->at, locations, filter, &scratch, &rest));
    if (rest.filter.where_count || filter->word_count) {
        Run run = service_run(view->at->service);
        Loaded loaded;
        TRY(locations_load(&run, arena, view->at, &rest.locations, &rest.filter,
                           &(DatasetParts){.without_ids = true}, &loaded));
        *passing = (Passing){locations, loaded.places, loaded.dataset.count};
        return STATUS_OK;
    }
    TimeSpan span = {filter->from, filter->to == TIME_NONE ? INT64_MAX : filter->to};
    uint32_t *members;
    TRY(ALLOC(arena, members, rest.locations.sequences.count));
    *passing = (Passing){locations, members};
    for (size_t i = 0; i < rest.locations.sequences.count; i++)
        if (span_holds(span, locations->times[rest.locations.members[i]]))
            members[passing->count++] = rest.locations.members[i];
    return STATUS_OK;
}

typedef struct {
    View *view;
    const Filter *filter;
    ColumnRequest column;
} Joining;

static Status make_passing(void *context, Arena *arena, void *part) {
    const Joining *joining = context;
    const MemberLocations *locations;
    TRY(joining->view->functions->locations(joining->view, &locations));
    return locations_filter(joining->view, locations, joining->filter, arena, part);
}

Status view_find_passing(View *view, const Filter *filter, Passing *passing) {
    CacheRequest wanted = {.name = STR("passing"),
                           .size = sizeof *passing,
                           .make = make_passing,
                           .context = &(Joining){view, filter}};
    const Passing *kept;
    TRY(OBTAIN(kept, view_derive(view, wanted, filter)));
    *passing = *kept;
    /* The locations are another cached part, which may have been made again since. */
    return view->functions->locations(view, &passing->locations);
}

static Status make_sequences(void *context, Arena *arena, void *part) {
    View *view = context;
    const MemberLocations *locations;
    int64_t *by_member;
    TRY(view->functions->locations(view, &locations));
    TRY(ALLOC(arena, by_member, view->members->count));
    for (size_t i = 0; i < locations->sequences.count; i++)
        by_member[locations->members[i]] = locations->sequences.items[i];
    *(int64_t **)part = by_member;
    return STATUS_OK;
}

Status view_find_sequences(View *view, const int64_t **by_member) {
    CacheRequest wanted = {
        .name = STR("sequences"), .size = sizeof *by_member, .make = make_sequences, .context = view};
    const int64_t *const *kept;
    TRY(OBTAIN(kept, view_derive(view, wanted, &FILTER_ALL)));
    *by_member = *kept;
    return STATUS_OK;
}

Status view_group_passing(View *view, const Passing *passing, TimeSpan span, ClusterCounts *counts) {
    const Members *all = view->members;
    int32_t *clusters;
    TRY(ALLOC(&view->at->arena, clusters, all->count));
    memset(clusters, CLUSTER_NONE, all->count * sizeof *clusters);
    for (const uint32_t *member = passing->members; member < passing->members + passing->count; member++)
        if (span_holds(span, passing->locations->times[*member]))
            clusters[*member] = all->assignments.labels[*member];
    counts->passing = *passing;
    return group_by_label(&view->at->arena, clusters, all->count, all->k, &counts->groups);
}

static Status make_time_index(void *context, Arena *arena, void *part) {
    const Joining *joining = context;
    TimeIndex *by_time = part;
    Passing passing;
    TRY(view_find_passing(joining->view, joining->filter, &passing));
    for (const uint32_t *member = passing.members; member < passing.members + passing.count; member++)
        time_index_add(by_time, joining->view->members->assignments.labels[*member],
                       passing.locations->times[*member]);
    TRY(time_index_settle(by_time));
    /* The cache goes by the arena's size. Each time is in its cluster's series and in that of all. */
    arena->size += 2 * by_time->all.times.capacity;
    return STATUS_OK;
}

static void release_time_index(void *part) {
    time_index_free(part);
}

Status view_count_passing(View *view, const Filter *filter, const TimeIndex **by_time) {
    Filter timeless = filter_without_times(*filter);
    CacheRequest wanted = {.name = STR("times"),
                           .size = sizeof **by_time,
                           .make = make_time_index,
                           .release = release_time_index,
                           .context = &(Joining){view, &timeless}};
    return OBTAIN(*by_time, view_derive(view, wanted, &timeless));
}

static Status make_derived_column(const Joining *joining, Derived derived, Arena *arena,
                                  MemberColumn *column) {
    SCOPED(arena_free) Arena scratch = {0};
    Sentiment *by_member, *by_row;
    Passing passing;
    TRY(view_find_passing(joining->view, joining->filter, &passing));
    TRY(ALLOC(&scratch, by_member, joining->view->members->count));
    TRY(ALLOC(&scratch, by_row, column->count = passing.count));
    TRY(locations_sentiments(joining->view->at, passing.locations, by_member));
    for (size_t i = 0; i < passing.count; i++)
        by_row[i] = by_member[passing.members[i]];
    TRY(COPY(arena, column->members, passing.members, passing.count));
    return derived_column(arena, derived, joining->column, by_row, passing.count, &column->column);
}

static Status make_column(void *context, Arena *arena, void *part) {
    const Joining *joining = context;
    View *view = joining->view;
    Derived derived = derived_find(str_from(joining->column.name), view->at->corpus.shadowed);
    if (derived != NOT_DERIVED)
        return make_derived_column(joining, derived, arena, part);
    SCOPED(arena_free) Arena scratch = {0};
    Narrowed rest;
    Run run = service_run(view->at->service);
    DatasetParts parts = {.columns = &joining->column, .column_count = 1, .without_ids = true};
    const MemberLocations *locations;
    Loaded loaded;
    TRY(view->functions->locations(view, &locations));
    TRY(narrow(view->at, locations, joining->filter, &scratch, &rest));
    TRY(locations_load(&run, arena, view->at, &rest.locations, &rest.filter, &parts, &loaded));
    *(MemberColumn *)part = (MemberColumn){loaded.dataset.count, loaded.places, *loaded.dataset.columns};
    return STATUS_OK;
}

Status view_column(View *view, ColumnRequest request, const Filter *filter, const MemberColumn **column) {
    SCOPED(buffer_free) Buffer name = {0};
    buffer_printf(&name, "%s %s", request.categorical ? "categories" : "numbers", request.name);
    TRY(buffer_status(&name));
    CacheRequest wanted = {.name = buffer_str(&name),
                           .size = sizeof **column,
                           .make = make_column,
                           .context = &(Joining){view, filter, request}};
    return OBTAIN(*column, view_derive(view, wanted, filter));
}
