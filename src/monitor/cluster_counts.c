/* The states, counts and trends of a monitor's clusters. */
#include "kindred/document/time.h"

#include "kindred/base/clock.h"
#include "kindred/view/members.h"
#include "kindred/view/sentiments.h"
#include "monitor_view.h"

#include <math.h>

const char *const shown_state_names[] = {"live", "muted", "faded", "merged", "all", NULL};

typedef struct {
    size_t size, current, previous;
    int64_t first_seen, last_seen;
} Counts;

typedef struct {
    int64_t period; /* as it is shown */
    size_t documents, unassigned, muted;
    TimeSpan current, previous, all;
    Counts *clusters; /* by id, as are the next */
    SentimentCounts *sentiment, *current_sentiment, *previous_sentiment;
} Tally;

static ShownState state_of(const MonitorCluster *cluster) {
    if (cluster->state == CLUSTER_LIVE)
        return cluster->muted ? SHOW_MUTED : SHOW_LIVE;
    return cluster->state == CLUSTER_FADED ? SHOW_FADED : SHOW_MERGED;
}

static void note_sightings(const MonitorView *own, Counts *counts) {
    for (int32_t id = 0; id < (int32_t)own->refit.view.cluster_count; id++) {
        const Series *series = time_index_series(&own->monitor->assignments.by_time, id);
        size_t seen = own->as_of == TIME_NONE ? 0 : series_rank(series, own->as_of + 1);
        counts[id].first_seen = seen ? series_at(series, 0) : TIME_NONE;
        counts[id].last_seen = seen ? series_at(series, seen - 1) : TIME_NONE;
    }
}

/* A trend compares the period that ends the span with the one before. */
static Status choose_period(const MonitorView *own, const char *asked, const Filter *filter, TimeSpan span,
                            int64_t *period, int64_t *shown) {
    bool whole_span = !asked && filter->from != TIME_NONE && span.from < span.to;
    *period = whole_span ? span.to - span.from : own->window < 2 * (int64_t)DAY ? (own->window + 1) / 2 : DAY;
    if (asked)
        TRY(duration_parse("period", str_from(asked), period));
    /* Without `to` the span takes in `as_of` itself, which is no round time. */
    *shown = whole_span && filter->to == TIME_NONE && *period > SECOND ? *period - *period % SECOND : *period;
    return STATUS_OK;
}

static Status take_tally(View *view, const char *asked, const Filter *filter, TimeSpan span, Tally *tally) {
    const MonitorView *own = (const MonitorView *)view;
    const TimeIndex *by_time;
    int64_t period;
    TRY(choose_period(own, asked, filter, span, &period, &tally->period));
    tally->current = (TimeSpan){span.to - period, span.to};
    tally->previous = (TimeSpan){tally->current.from - period, tally->current.from};
    tally->all = (TimeSpan){tally->previous.from < span.from ? tally->previous.from : span.from, span.to};
    TRY(ALLOC(&view->at->arena, tally->clusters, view->cluster_count));
    note_sightings(own, tally->clusters);
    TRY(view->functions->count_by_time(view, filter, tally->all, &by_time));
    for (int32_t id = 0; id < (int32_t)view->cluster_count; id++) {
        const Series *series = time_index_series(by_time, id);
        Counts *counts = &tally->clusters[id];
        counts->size = series_count(series, span);
        counts->current = series_count(series, tally->current);
        counts->previous = series_count(series, tally->previous);
        tally->muted += state_of(&own->clusters[id]) == SHOW_MUTED ? counts->size : 0;
    }
    tally->documents = series_count(&by_time->all, span);
    tally->unassigned = series_count(&by_time->unassigned, span);
    return STATUS_OK;
}

/* Largest first, of those in the state that was asked for. */
static Status order_clusters(View *view, int state, const Tally *tally, ClusterCounts *counts) {
    uint64_t *keys;
    uint32_t *order;
    TRY(ALLOC(&view->at->arena, keys, view->cluster_count));
    TRY(ALLOC(&view->at->arena, order, view->cluster_count));
    for (size_t id = 0; id < view->cluster_count; id++)
        keys[id] = tally->documents - tally->clusters[id].size;
    TRY(sort_by_key(keys, view->cluster_count, order));
    for (size_t i = 0; i < view->cluster_count; i++)
        if (state != SHOW_ALL && state != (int)state_of(&((MonitorView *)view)->clusters[order[i]]))
            order[i] = UINT32_MAX;
    counts->order = order;
    return STATUS_OK;
}

Status monitor_count_clusters(View *view, const ClusterQuery *query, const Filter *filter,
                              ClusterCounts *counts, cJSON *extras) {
    TimeSpan span = view->functions->span(view, filter);
    Filter timeless = filter_without_times(*filter);
    char period[DURATION_TEXT_SIZE];
    Tally *tally;
    Passing passing;
    TRY(ALLOC(&view->at->arena, tally, 1));
    counts->own = tally;
    TRY(take_tally(view, query->period, filter, span, tally));
    if (!view->members)
        TRY(query->only ? monitor_take_cluster(view, *query->only, tally->all)
                        : view->functions->take_members(view, tally->all));
    TRY(view_find_passing(view, &timeless, &passing));
    if (!filter_is_empty(filter))
        TRY(view_group_passing(view, &passing, span, counts));
    TRY(view_count_sentiments(view, &passing, span, &tally->sentiment));
    TRY(view_count_sentiments(view, &passing, tally->current, &tally->current_sentiment));
    TRY(view_count_sentiments(view, &passing, tally->previous, &tally->previous_sentiment));
    json_add_text(extras, "state", view->waiting ? "waiting" : "live");
    json_add_time(extras, "as_of", ((MonitorView *)view)->as_of);
    json_add_str(extras, "period", duration_format(tally->period, period));
    json_add_integer(extras, "documents", (int64_t)tally->documents);
    json_add_integer(extras, "unassigned", (int64_t)tally->unassigned);
    json_add_integer(extras, "muted", (int64_t)tally->muted);
    return order_clusters(view, query->state, tally, counts);
}

void monitor_add_counts(const View *view, const ClusterCounts *all, size_t id, cJSON *object) {
    const MonitorCluster *clusters = ((const MonitorView *)view)->clusters;
    const Tally *tally = all->own;
    const Counts *counts = &tally->clusters[id];
    ShownState state = state_of(&clusters[id]);
    json_add_text(object, "state", shown_state_names[state]);
    json_add_bool(object, "muted", clusters[id].muted);
    json_add_number(object, "merged_into",
                    state == SHOW_MERGED ? (double)cluster_heir(clusters, (int32_t)id) : NAN);
    json_add_integer(object, "size", (int64_t)counts->size);
    json_add_number(object, "share", counts->size ? (double)counts->size / (double)tally->documents : 0);
    json_add_sentiment_counts(object, "sentiment", &tally->sentiment[id]);
    json_add_time(object, "first_seen", counts->first_seen);
    json_add_time(object, "last_seen", counts->last_seen);
    cJSON *trend = json_add_object(object, "trend");
    double current = (double)counts->current, previous = (double)counts->previous;
    json_add_integer(trend, "current", (int64_t)counts->current);
    json_add_integer(trend, "previous", (int64_t)counts->previous);
    json_add_number(trend, "change", counts->previous ? (current - previous) / previous : NAN);
    json_add_sentiment_counts(trend, "current_sentiment", &tally->current_sentiment[id]);
    json_add_sentiment_counts(trend, "previous_sentiment", &tally->previous_sentiment[id]);
}
