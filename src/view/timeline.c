/* Documents by calendar bucket and cluster. */
#include "kindred/base/interner.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/document/calendar.h"
#include "kindred/document/time.h"
#include "kindred/view/reads.h"

#include <math.h>

/* Without an `interval`, the finest that gives about this many is taken. */
enum { USUAL_BUCKETS = 200 };

typedef struct {
    TimeSpan span;
    Interval interval;
    size_t stride;   /* intervals in a bucket */
    int64_t *bounds; /* [buckets + 1] */
    size_t buckets, documents;
    int32_t *clusters; /* [columns]; the last is the unassigned */
    Str *names;
    size_t columns;
    size_t first;     /* the bucket at which the page begins */
    size_t counted;   /* buckets from there on */
    uint32_t *counts; /* [counted][columns] */
} Timeline;

static Status choose_columns(View *view, const TimeIndex *by_time, bool with_muted, Timeline *timeline) {
    int32_t count = (int32_t)view->cluster_count;
    TRY(ALLOC(&view->at->arena, timeline->clusters, (size_t)count + 1));
    for (int32_t i = 0; i <= count; i++) {
        int32_t id = i < count ? i : CLUSTER_NONE;
        size_t documents = series_count(time_index_series(by_time, id), timeline->span);
        if (id >= 0 &&
            ((view->clusters[id].muted && !with_muted) || (!view->clusters[id].live && !documents)))
            continue;
        timeline->clusters[timeline->columns++] = id;
        timeline->documents += documents;
    }
    return STATUS_OK;
}

static void join_buckets(Timeline *timeline, size_t most) {
    size_t intervals = timeline->buckets;
    timeline->stride = chunk_count(intervals, most);
    timeline->buckets = chunk_count(intervals, timeline->stride);
    for (size_t i = 1; i <= timeline->buckets; i++)
        timeline->bounds[i] = timeline->bounds[min_size(i * timeline->stride, intervals)];
}

static Status lay_out(View *view, const TimelineRequest *request, Zone *calendar, Timeline *timeline) {
    TimeSpan *span = &timeline->span;
    span->from = span->from < TIME_MIN ? TIME_MIN : span->from;
    bool empty = span->from >= span->to;
    timeline->interval = request->interval != OPTION_UNSET
                             ? (Interval)request->interval
                             : interval_for(empty ? 0 : span->to - span->from, USUAL_BUCKETS);
    if (empty)
        return STATUS_OK;
    const Settings *settings = view->at->service->settings;
    size_t most_buckets = (size_t)settings->max_timeline_buckets,
           most_cells = (size_t)settings->max_timeline_cells;
    bool chosen = request->interval != OPTION_UNSET;
    TRY(calendar_buckets(&view->at->arena, calendar, timeline->interval, span->from, span->to - 1,
                         chosen ? most_buckets : INT32_MAX, &timeline->bounds, &timeline->buckets));
    if (!chosen)
        join_buckets(timeline, max_size(1, min_size(most_buckets, most_cells / timeline->columns)));
    else if (timeline->buckets * timeline->columns > most_cells)
        return FAIL_FIELD(
            STATUS_INVALID, "too_many_buckets", "interval",
            "%zu buckets of %zu clusters, with the unassigned, are %zu counts, and the limit is %zu "
            "(max-timeline-cells). Choose a longer `interval` or leave it out, or narrow `from` and `to`.",
            timeline->buckets, timeline->columns, timeline->buckets * timeline->columns, most_cells);
    return STATUS_OK;
}

/* The first and last buckets count only what is in the span. */
static Status count_page(Arena *arena, const TimeIndex *by_time, const Listing *listing, bool wide,
                         Timeline *timeline) {
    size_t rows_a_bucket = wide ? 1 : timeline->columns;
    timeline->first = min_size(listing_start(listing) / rows_a_bucket, timeline->buckets);
    timeline->counted = timeline->buckets - timeline->first;
    timeline->counted =
        min_size(timeline->counted, min_size(timeline->counted, listing_limit(listing) / rows_a_bucket) + 2);
    TRY(ALLOC(arena, timeline->counts, timeline->counted * timeline->columns));
    for (size_t column = 0; timeline->counted && column < timeline->columns; column++) {
        const Series *series = time_index_series(by_time, timeline->clusters[column]);
        const int64_t *bounds = timeline->bounds + timeline->first;
        size_t rank = series_rank(series, timeline->first ? bounds[0] : timeline->span.from);
        for (size_t i = 0; i < timeline->counted; i++) {
            size_t next =
                series_rank(series, bounds[i + 1] < timeline->span.to ? bounds[i + 1] : timeline->span.to);
            timeline->counts[i * timeline->columns + column] = (uint32_t)(next - rank);
            rank = next;
        }
    }
    return STATUS_OK;
}

/* Charts tell series apart by name, so no two are the same. */
static Status name_columns(Arena *arena, const Str *labels, bool wide, Timeline *timeline) {
    SCOPED(interner_free) Interner taken = {0};
    SCOPED(buffer_free) Buffer name = {0};
    uint32_t number;
    TRY(ALLOC(arena, timeline->names, timeline->columns));
    timeline->names[timeline->columns - 1] = STR("unassigned");
    TRY(interner_add(&taken, STR("unassigned"), &number));
    if (wide)
        TRY(interner_add(&taken, STR("time"), &number));
    for (size_t column = 0; column + 1 < timeline->columns; column++) {
        name.length = 0;
        buffer_append_str(&name, labels[timeline->clusters[column]]);
        while (!name.failed && interner_find(&taken, buffer_str(&name)) != INTERNER_ABSENT)
            buffer_printf(&name, " (%d)", timeline->clusters[column]);
        TRY(buffer_status(&name));
        TRY(interner_add(&taken, buffer_str(&name), &number));
        TRY(str_copy(arena, buffer_str(&name), &timeline->names[column]));
    }
    return STATUS_OK;
}

static void list_long(const Timeline *timeline, Listing *listing) {
    size_t columns = timeline->columns, end = (timeline->first + timeline->counted) * columns;
    listing_columns(listing, CHOICES("time", "end", "cluster", "label", "count"));
    for (size_t cell = listing_start(listing); cell < end && listing_row(listing, cell); cell++) {
        int32_t cluster = timeline->clusters[cell % columns];
        row_time(listing, "time", timeline->bounds[cell / columns]);
        row_time(listing, "end", timeline->bounds[cell / columns + 1]);
        row_number(listing, "cluster", cluster < 0 ? NAN : (double)cluster);
        row_str(listing, "label", cluster < 0 ? (Str){0} : timeline->names[cell % columns]);
        row_integer(listing, "count", timeline->counts[cell - timeline->first * columns]);
    }
}

static Status list_wide(Arena *arena, const Timeline *timeline, Listing *listing) {
    const char **keys;
    TRY(ALLOC(arena, keys, timeline->columns));
    for (size_t column = 0; column < timeline->columns; column++)
        if (!(keys[column] = json_key(arena, timeline->names[column])))
            return STATUS_NO_MEMORY;
    listing_columns(listing, CHOICES("time"));
    for (size_t i = 0; i < timeline->counted && listing_row(listing, timeline->first + i); i++) {
        row_time(listing, "time", timeline->bounds[timeline->first + i]);
        for (size_t column = 0; column < timeline->columns; column++)
            row_integer(listing, keys[column], timeline->counts[i * timeline->columns + column]);
    }
    return STATUS_OK;
}

static void add_extras(const Timeline *timeline, const char *zone, cJSON *extras) {
    json_add_text(extras, "interval", interval_names[timeline->interval]);
    json_add_integer(extras, "stride", (int64_t)timeline->stride);
    json_add_text(extras, "tz", zone);
    json_add_time(extras, "from", timeline->buckets ? timeline->span.from : TIME_NONE);
    json_add_time(extras, "to", timeline->buckets ? timeline->span.to : TIME_NONE);
    json_add_integer(extras, "documents", (int64_t)timeline->documents);
    cJSON *columns = json_add_array(extras, "columns");
    for (size_t column = 0; column < timeline->columns; column++) {
        cJSON *item = json_add_object(columns, NULL);
        json_add_number(item, "cluster",
                        timeline->clusters[column] < 0 ? NAN : (double)timeline->clusters[column]);
        json_add_str(item, "name", timeline->names[column]);
    }
}

/* A bound that was not given is the first or last document. */
static TimeSpan close_span(TimeSpan span, const Series *all) {
    if (!series_size(all))
        return span.from == INT64_MIN || span.to == INT64_MAX ? (TimeSpan){0} : span;
    return (TimeSpan){span.from == INT64_MIN ? series_at(all, 0) : span.from,
                      span.to == INT64_MAX ? series_at(all, series_size(all) - 1) + 1 : span.to};
}

Status view_list_timeline(View *view, const TimelineRequest *request, const cJSON *filter_json,
                          Listing *listing) {
    SCOPED(calendar_close) Zone *calendar = NULL;
    const TimeIndex *by_time;
    Filter filter;
    Str *labels;
    TRY(calendar_open(request->tz, &calendar));
    TRY(view_read_local_filter(view, filter_json, calendar, &filter));
    TimeSpan span = view->waiting ? (TimeSpan){0} : view->functions->span(view, &filter);
    TRY(view->functions->count_by_time(view, &filter, span, &by_time));
    Timeline timeline = {close_span(span, &by_time->all), .stride = 1};
    TRY(choose_columns(view, by_time, request->with_muted, &timeline));
    TRY(lay_out(view, request, calendar, &timeline));
    TRY(count_page(&view->at->arena, by_time, listing, request->wide, &timeline));
    view_release(view);
    TRY(view->functions->labels(view, &labels));
    TRY(name_columns(&view->at->arena, labels, request->wide, &timeline));
    add_extras(&timeline, request->tz, listing_extras(listing));
    if (request->wide)
        return list_wide(&view->at->arena, &timeline, listing);
    list_long(&timeline, listing);
    return STATUS_OK;
}
