/* A monitor's clusters as clients see them: what the last refit said of each, with its present counts. */
#include "../view/clusters.h"
#include "../view/counting.h"
#include "kindred/base/sort.h"
#include "kindred/document/time.h"
#include "monitor_view.h"

#include <math.h>

enum { SECOND = 1000, DAY = 86400000 };

const char *const shown_state_names[] = {"live", "muted", "faded", "merged", "all", NULL};

typedef struct {
    size_t size, current, previous;
    int64_t first_seen, last_seen;
} Counts;

typedef struct {
    int64_t period; /* as it is shown */
    size_t documents, unassigned, muted;
    Counts *clusters; /* by id */
    Passing *passing; /* NULL without a filter */
} Tally;

static ShownState state_of(const MonitorCluster *cluster) {
    if (cluster->state == CLUSTER_LIVE)
        return cluster->muted ? SHOW_MUTED : SHOW_LIVE;
    return cluster->state == CLUSTER_FADED ? SHOW_FADED : SHOW_MERGED;
}

static void note_sightings(const MonitorView *view, Counts *counts) {
    for (int32_t id = 0; id < (int32_t)view->cluster_count; id++) {
        const Series *series = time_index_series(&view->monitor->assignments.by_time, id);
        size_t seen = view->as_of == TIME_NONE ? 0 : series_rank(series, view->as_of + 1);
        counts[id].first_seen = seen ? series_at(series, 0) : TIME_NONE;
        counts[id].last_seen = seen ? series_at(series, seen - 1) : TIME_NONE;
    }
}

/* The monitor's members have been taken, and `passed` [count] are those that pass all but the span. */
static Status keep_passing(Model *model, TimeSpan span, const Passed *passed, Tally *tally) {
    size_t count = 0;
    for (size_t i = 0; i < passed->count; i++)
        if (span_holds(span, passed->locations->times[passed->members[i]]))
            passed->members[count++] = passed->members[i];
    TRY(ALLOC(&model->arena, tally->passing, 1));
    return passing_make(model, passed->locations, passed->members, count, tally->passing);
}

static Status take_tally(Model *model, const char *period, const cJSON *filter_json, Tally *tally) {
    const MonitorView *view = model->monitor;
    SCOPED(time_index_free) TimeIndex own = {0};
    const TimeIndex *by_time;
    Filter filter;
    TRY(model_read_filter(model, filter_json, &filter));
    TimeSpan span = view_span(view, &filter);
    *tally = (Tally){view->window < 2 * (int64_t)DAY ? (view->window + 1) / 2 : DAY};
    bool whole_span = !period && filter.from != TIME_NONE && span.from < span.to;
    if (period)
        TRY(duration_parse("period", str_from(period), &tally->period));
    else if (whole_span)
        tally->period = span.to - span.from;
    TimeSpan current = {span.to - tally->period, span.to},
             previous = {current.from - tally->period, current.from};
    /* Without `to` the span takes in `as_of` itself, which is no round time. */
    if (whole_span && filter.to == TIME_NONE && tally->period > SECOND)
        tally->period -= tally->period % SECOND;
    TRY(ALLOC(&model->arena, tally->clusters, view->cluster_count));
    note_sightings(view, tally->clusters);
    Passed passed = {0};
    by_time = &view->monitor->assignments.by_time;
    if (filter.where_count || filter.word_count) {
        TRY(view_take_members(model,
                              (TimeSpan){previous.from < span.from ? previous.from : span.from, span.to}));
        TRY(model_find_passed(model, &filter, &model->arena, &passed));
        TRY(passed_count(model, &passed, &own));
        by_time = &own;
    }
    for (int32_t id = 0; id < (int32_t)view->cluster_count; id++) {
        const Series *series = time_index_series(by_time, id);
        Counts *counts = &tally->clusters[id];
        counts->size = series_count(series, span);
        counts->current = series_count(series, current);
        counts->previous = series_count(series, previous);
        tally->muted += state_of(&view->clusters[id]) == SHOW_MUTED ? counts->size : 0;
    }
    tally->documents = series_count(&by_time->all, span);
    tally->unassigned = series_count(&by_time->unassigned, span);
    if (!passed.locations && !filter_is_empty(&filter)) {
        TRY(view_take_members(model, span));
        TRY(model_find_passed(model, &filter, &model->arena, &passed));
    }
    monitor_let_go(model);
    return passed.locations ? keep_passing(model, span, &passed, tally) : STATUS_OK;
}

/* All but the counts, which are those of the refit's sample. */
static Status add_description(cJSON *object, Model *model, size_t id, const Passing *passing) {
    SCOPED(json_free) cJSON *described = NULL;
    TRY(model_describe_cluster(model, id, STR(""), passing, &described));
    for (const char *const *key = CHOICES("id", "label", "size", "share"); *key; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(described, *key);
    for (const cJSON *member = described->child; member; member = member->next)
        json_add_copy(object, member->string, member);
    return STATUS_OK;
}

static Status render(Model *model, const Tally *tally, size_t id, cJSON **reply) {
    const MonitorView *view = model->monitor;
    const Counts *counts = &tally->clusters[id];
    ShownState state = state_of(&view->clusters[id]);
    SCOPED(json_free) cJSON *object = json_object();
    Str label;
    TRY(view_label(&model->arena, view, id, &label));
    json_add_integer(object, "id", (int64_t)id);
    json_add_str(object, "label", label);
    json_add_text(object, "state", shown_state_names[state]);
    json_add_bool(object, "muted", view->clusters[id].muted);
    json_add_number(object, "merged_into",
                    state == SHOW_MERGED ? (double)cluster_heir(view->clusters, (int32_t)id) : NAN);
    json_add_integer(object, "size", (int64_t)counts->size);
    json_add_number(object, "share", counts->size ? (double)counts->size / (double)tally->documents : 0);
    json_add_time(object, "first_seen", counts->first_seen);
    json_add_time(object, "last_seen", counts->last_seen);
    cJSON *trend = json_add_object(object, "trend");
    double current = (double)counts->current, previous = (double)counts->previous;
    json_add_integer(trend, "current", (int64_t)counts->current);
    json_add_integer(trend, "previous", (int64_t)counts->previous);
    json_add_number(trend, "change", counts->previous ? (current - previous) / previous : NAN);
    TRY(add_description(object, model, id, tally->passing));
    *reply = json_take(&object);
    return STATUS_OK;
}

Status monitor_list_clusters(Model *model, const ClusterRequest *request, const cJSON *filter,
                             Listing *listing) {
    const MonitorView *view = model->monitor;
    Tally tally;
    uint64_t *keys;
    uint32_t *order;
    TRY(take_tally(model, request->period, filter, &tally));
    TRY(ALLOC(&model->arena, keys, view->cluster_count));
    TRY(ALLOC(&model->arena, order, view->cluster_count));
    for (size_t id = 0; id < view->cluster_count; id++)
        keys[id] = tally.documents - tally.clusters[id].size;
    TRY(sort_by_key(keys, view->cluster_count, order));
    listing_columns(listing, CHOICES("id", "label", "state"));
    for (size_t i = listing_start(listing); i < view->cluster_count; i++) {
        cJSON *object;
        if (request->state != SHOW_ALL && request->state != (int)state_of(&view->clusters[order[i]]))
            continue;
        if (!listing_row(listing, i))
            break;
        TRY(render(model, &tally, order[i], &object));
        row_members(listing, object);
    }
    cJSON *extras = listing_extras(listing);
    char period[DURATION_TEXT_SIZE];
    json_add_text(extras, "state", view->waiting ? "waiting" : "live");
    json_add_time(extras, "as_of", view->as_of);
    json_add_str(extras, "period", duration_format(tally.period, period));
    json_add_integer(extras, "documents", (int64_t)tally.documents);
    json_add_integer(extras, "unassigned", (int64_t)tally.unassigned);
    json_add_integer(extras, "muted", (int64_t)tally.muted);
    return STATUS_OK;
}

Status monitor_get_cluster(Model *model, Str id, const char *period, const cJSON *filter, cJSON **reply) {
    size_t cluster;
    Tally tally;
    TRY(model_find_cluster(model, id, false, &cluster));
    TRY(take_tally(model, period, filter, &tally));
    return render(model, &tally, cluster, reply);
}
