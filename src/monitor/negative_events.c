/* As for spikes, a cluster is tested at the time of each of its documents, by the documents until then. Each
 * search goes over a whole window again, so nothing is stored but the events. */
#include "negative_events.h"

#include "event_documents.h"
#include "kindred/base/mutex.h"
#include "kindred/document/time.h"
#include "kindred/view/sentiments.h"
#include "kindred/view/surprise.h"
#include "monitor_update.h"
#include "monitor_view.h"
#include "reported_episodes.h"
#include "spike_events.h"

static const int64_t period_sixtieths[] = {5, 15, 30, 60, 120, 240, 480, 960};

enum { LEAST_PAST = 20 };

/* Chance passes the first about once a month in a busy stream, over all of its clusters. */
static const double TO_BEGIN = 8.5, TO_GO_ON = 5;

/* The next search waits for this many times as long as the last took, the judging of texts aside. */
static const double REST = 20;

typedef struct {
    MonitorEvent onset; /* without a period until the evidence suffices */
    TimeSpan span;
} Episode;

typedef struct {
    View *view;
    Arena *arena;
    int64_t window, unit, calm;
    int64_t raise_from;
    const Sentiment *sentiments; /* by member */
    int64_t *all_times;          /* ascending */
    Buffer episodes;             /* Episode: those with an onset from `raise_from` on */
} Search;

static void search_free(Search *search) {
    buffer_free(&search->episodes);
    view_close(&search->view);
}

/* One cluster's judged documents, in order of time. */
typedef struct {
    int32_t id;
    size_t count;
    uint32_t *members;
    int64_t *times;
    size_t *negative_before;                         /* [count + 1] */
    size_t past, starts[COUNT_OF(period_sixtieths)]; /* where each began when last tried */
} History;

static Share share_between(const History *history, size_t from, size_t to) {
    return (Share){history->negative_before[to] - history->negative_before[from], to - from};
}

static void advance(const History *history, size_t *place, int64_t time) {
    while (history->times[*place] < time)
        ++*place;
}

static double allowance_until(const Search *search, int64_t time) {
    size_t count = search->view->members->count;
    size_t first = count_below(search->all_times, count, time + 1 - search->window);
    return busy_stream_allowance(count_below(search->all_times, count, time + 1) - first,
                                 (TimeSpan){search->all_times[first], time + 1});
}

/* Finds the most surprising period that ends just before `end`, or returns 0. */
static double test_periods(const Search *search, History *history, size_t end, MonitorEvent *event) {
    int64_t time = history->times[end - 1];
    double best = 0;
    advance(history, &history->past, time + 1 - search->window);
    for (size_t i = 0; i < COUNT_OF(period_sixtieths); i++) {
        int64_t length = period_sixtieths[i] * search->unit / 60;
        advance(history, &history->starts[i], time + 1 - length);
        if (history->starts[i] < history->past + LEAST_PAST)
            break;
        Share before = share_between(history, history->past, history->starts[i]);
        Share now = share_between(history, history->starts[i], end);
        double surprise = negative_turn_surprise(before, now);
        if (surprise <= best)
            continue;
        best = surprise;
        *event = (MonitorEvent){EVENT_NEGATIVE, history->id, -1, time, now.part, share_expected(before, now),
                                length};
    }
    return best < TO_GO_ON ? 0 : best - allowance_until(search, time);
}

/* The negative ones of its period, the most negative first. */
static Status find_documents(const Search *search, const History *history, MonitorEvent *event) {
    SCOPED(arena_free) Arena scratch = {0};
    MonitorEntry *entries;
    size_t count = 0;
    TRY(ALLOC(&scratch, entries, event->count));
    for (size_t i = count_below(history->times, history->count, event->time + 1 - event->period);
         count < event->count; i++) {
        Sentiment sentiment = search->sentiments[history->members[i]];
        if (sentiment.polarity == POLARITY_NEGATIVE)
            entries[count++] = (MonitorEntry){search->view->members->sequences[history->members[i]],
                                              .score = (float)-sentiment_score(sentiment)};
    }
    return event_documents_rank(search->arena, entries, count, &event->documents);
}

static Status close_episode(Search *search, const History *history, Episode episode) {
    if (!episode.onset.period || episode.onset.time < search->raise_from)
        return STATUS_OK;
    TRY(find_documents(search, history, &episode.onset));
    BUFFER_PUSH(&search->episodes, Episode, episode);
    return buffer_status(&search->episodes);
}

/* An episode is a run of periods that pass the lower bar, with no calm between them. */
static Status find_episodes(Search *search, History *history) {
    Episode episode = {.span.to = INT64_MIN};
    for (size_t end = 1; end <= history->count; end++) {
        MonitorEvent event = {0};
        if (end < history->count && history->times[end] == history->times[end - 1])
            continue;
        double surprise = test_periods(search, history, end, &event);
        if (surprise < TO_GO_ON)
            continue;
        if (event.time - event.period >= episode.span.to) {
            TRY(close_episode(search, history, episode));
            episode = (Episode){.span.from = event.time - event.period - search->calm};
        }
        episode.span.to = event.time + search->calm;
        if (surprise >= TO_BEGIN && !episode.onset.period)
            episode.onset = event;
    }
    return close_episode(search, history, episode);
}

/* `places` are in `order`. */
static Status search_cluster(Search *search, int32_t id, const uint32_t *order, const uint32_t *places,
                             size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    History history = {id, count};
    TRY(ALLOC(&scratch, history.members, count));
    TRY(ALLOC(&scratch, history.times, count));
    TRY(ALLOC(&scratch, history.negative_before, count + 1));
    for (size_t i = 0; i < count; i++) {
        history.members[i] = order[places[i]];
        history.times[i] = search->all_times[places[i]];
        history.negative_before[i + 1] =
            history.negative_before[i] +
            (search->sentiments[history.members[i]].polarity == POLARITY_NEGATIVE);
    }
    return find_episodes(search, &history);
}

static Status search_clusters(Search *search) {
    const View *view = search->view;
    const Members *members = view->members;
    uint64_t *keys;
    uint32_t *order;
    int32_t *clusters;
    Grouping groups;
    TRY(ALLOC(search->arena, order, members->count));
    TRY(ALLOC(search->arena, clusters, members->count));
    TRY(ALLOC(search->arena, search->all_times, members->count));
    TRY(ALLOC(search->arena, keys, members->count));
    for (size_t i = 0; i < members->count; i++)
        keys[i] = (uint64_t)(members->times[i] - TIME_MIN);
    TRY(sort_by_key(keys, members->count, order));
    for (size_t i = 0; i < members->count; i++) {
        search->all_times[i] = members->times[order[i]];
        clusters[i] =
            search->sentiments[order[i]].polarity ? members->assignments.labels[order[i]] : CLUSTER_NONE;
    }
    TRY(group_by_label(search->arena, clusters, members->count, view->cluster_count, &groups));
    for (size_t id = 0; id < view->cluster_count; id++)
        if (view->clusters[id].live && !view->clusters[id].muted)
            TRY(search_cluster(search, (int32_t)id, order, groups.members + groups.starts[id],
                               group_size(&groups, id)));
    return STATUS_OK;
}

static bool was_reported(const Episode *episode, const Buffer *reported) {
    for (size_t i = 0; i < BUFFER_COUNT(reported, ReportedEpisode); i++) {
        const ReportedEpisode *other = &BUFFER_ITEMS(reported, ReportedEpisode)[i];
        if (other->cluster == episode->onset.cluster && other->span.from < episode->span.to &&
            episode->span.from < other->span.to)
            return true;
    }
    return false;
}

void monitor_absorb_negative_turns(const Monitor *monitor, MonitorProgress *progress) {
    if (monitor->negative_scan.refits)
        progress->edited_until = monitor->negative_scan.as_of;
}

/* A data clock may have gone back since the edit. */
static bool comes_of_edit(const Monitor *monitor, const Episode *episode) {
    int64_t until = monitor->record.progress.edited_until;
    return until && episode->onset.time <= until && until <= monitor->as_of;
}

static Status raise_events(Monitor *monitor, const Search *search, int64_t from) {
    SCOPED(buffer_free) Buffer reported = {0};
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    const Episode *episodes = BUFFER_ITEMS(&search->episodes, Episode);
    TRY(reported_episodes_load_negative(monitor, from, &reported));
    TRY(buffer_status(&reported));
    for (size_t i = 0; i < BUFFER_COUNT(&search->episodes, Episode); i++)
        if (!was_reported(&episodes[i], &reported) && !comes_of_edit(monitor, &episodes[i]))
            BUFFER_PUSH(&update.events, MonitorEvent, episodes[i].onset);
    if (!update.events.length)
        return buffer_status(&update.events);
    monitor_update_sort_events(&update);
    TRY(monitor_update_begin(monitor, &update));
    return monitor_update_commit(monitor, &update);
}

/* Sets what the search will have seen, and the span that it reads. False if there is no news. */
static bool plan_search(Monitor *monitor, Search *search, NegativeScan *next, TimeSpan *span) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    const NegativeScan *last = &monitor->negative_scan;
    const MonitorProgress *progress = &monitor->record.progress;
    if (monitor->deleted || monitor->broken || !progress->refits || monitor->as_of == TIME_NONE)
        return false;
    *next = (NegativeScan){progress->refits, progress->sequence, monitor->as_of,
                           series_rank(&monitor->assignments.by_time.all, monitor->as_of + 1)};
    search->window = monitor->spec.window;
    search->unit = monitor_time_unit(monitor);
    search->calm = monitor_calm_time(monitor);
    search->raise_from = !last->refits
                             ? monitor_window(monitor).from
                             : (last->as_of < next->as_of ? last->as_of : next->as_of) - search->calm;
    *span =
        (TimeSpan){later_of(search->raise_from - search->window, monitor->comparable_from), next->as_of + 1};
    return next->refits != last->refits || next->sequence != last->sequence ||
           next->documents != last->documents;
}

Status monitor_scan_for_negative_turns(Monitor *monitor) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(search_free) Search search = {.arena = &scratch};
    NegativeScan next;
    TimeSpan span;
    if (clock_seconds() < monitor->negative_scan.rests_until || !plan_search(monitor, &search, &next, &span))
        return STATUS_OK;
    Status status = monitor_open_view(monitor->service, str_from(monitor->record.name), &search.view);
    if (status == STATUS_NOT_FOUND)
        return STATUS_OK;
    TRY(status);
    TRY(search.view->functions->take_members(search.view, span));
    TRY(view_sentiments(search.view, &search.sentiments));
    double began = clock_seconds();
    TRY(search_clusters(&search));
    view_close(&search.view);
    next.rests_until = began + (1 + REST) * (clock_seconds() - began);

    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&monitor->work);
    if (monitor->deleted || monitor->broken || monitor->record.progress.refits != next.refits)
        return STATUS_OK;
    if (search.episodes.length)
        TRY(raise_events(monitor, &search, span.from));
    monitor->negative_scan = next;
    return STATUS_OK;
}
