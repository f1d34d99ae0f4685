/* A cluster is tested at the time of each of its documents, by the documents until then, so what is found
 * does not depend on how they were batched. An episode lasts until the cluster has been calm for a while, and
 * is one spike. */
#include "spike_events.h"

#include "kindred/base/clock.h"
#include "monitor_update.h"
#include "reported_episodes.h"
#include "stream_statistics.h"

/* All times are in units, which are hours unless the window is under a day. */
enum { CALM_UNITS = 6, HISTORY_UNITS = 1000, PERIODS_A_WINDOW = 6 };

static const int64_t period_sixtieths[] = {5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 960};

enum { LEAST_SPIKE = 8, LEAST_PAST_PERIODS = 2 };

/* To rule a stretch out costs about as much as to test two documents. */
enum { SHORT_STRETCH = 2 };

typedef struct {
    double ratio, surprise;
} Bar;

/* Chance passes the first less than once a week, over all of a monitor's clusters. */
static const Bar TO_BEGIN = {3, 11}, TO_GO_ON = {2, 5};

/* Each refit gives chance another try at the same documents, so hindsight needs twenty times the odds. */
static const double HINDSIGHT_SURPRISE = 3;

/* After a slow search of old documents, the next waits for this many times as long as it took. */
static const double REST = 10, SLOW_SECONDS = 0.02;

int64_t monitor_time_unit(const Monitor *monitor) {
    int64_t unit = monitor->spec.window / 24;
    return unit < MINUTE ? MINUTE : unit < HOUR ? unit : HOUR;
}

int64_t monitor_calm_time(const Monitor *monitor) {
    return CALM_UNITS * monitor_time_unit(monitor);
}

/* Rounded, so that a spike that goes on is not written again with each upload. */
int64_t monitor_spike_cooldown_end(const Monitor *monitor, int64_t time) {
    int64_t unit = monitor_time_unit(monitor);
    return (time / unit + 1) * unit + monitor_calm_time(monitor);
}

typedef struct {
    const Monitor *monitor;
    MonitorUpdate *update;
    int32_t id;
    const Buffer *reported; /* ReportedEpisode, of all clusters, in order of time */
    size_t joined;          /* so many of which have been passed */
    int64_t excited_until;
    MonitorEvent onset; /* without a period unless it is still to be raised */
    bool confirmed;
} ClusterScan;

/* Where the past of the periods that end at `time` begins. */
static int64_t past_start(const Monitor *monitor, int64_t time) {
    const Series *all = &monitor->assignments.by_time.all;
    int64_t earliest = later_of(time + 1 - monitor->spec.window, monitor->comparable_from);
    return series_at(all, series_rank(all, earliest));
}

static int64_t period_length(const Monitor *monitor, size_t period) {
    return period_sixtieths[period] * monitor_time_unit(monitor) / 60;
}

static bool fits_before(const Monitor *monitor, int64_t since, TimeSpan period) {
    int64_t unit = monitor_time_unit(monitor), length = period.to - period.from;
    return length <= later_of(unit, monitor->spec.window / PERIODS_A_WINDOW) &&
           period.from - since >= later_of(unit, LEAST_PAST_PERIODS * length);
}

/* Most periods fail by the cluster's own rate, which is quick to tell. */
static bool beats_own_rate(size_t count, int64_t length, size_t before, int64_t past_length, double ratio) {
    return count >= LEAST_SPIKE &&
           (double)count * (double)past_length >= ratio * (double)before * (double)length;
}

/* A bit for each period. */
typedef unsigned Periods;

/* Those of `periods` that may beat the cluster's own rate at some document from `first` to `last`. Each is
 * given the most documents that it has at any of them, and the thinnest past. */
static Periods rule_out(const ClusterScan *scan, Periods periods, size_t first, size_t last) {
    const Monitor *monitor = scan->monitor;
    const Series *series = time_index_series(&monitor->assignments.by_time, scan->id);
    int64_t early = series_at(series, first), late = series_at(series, last);
    int64_t since = past_start(monitor, early);
    size_t past = series_rank(series, past_start(monitor, late));
    for (size_t i = 0; periods >> i; i++) {
        if (!(periods >> i & 1))
            continue;
        int64_t length = period_length(monitor, i);
        TimeSpan latest = window_span(late, length);
        size_t start = series_rank(series, window_span(early, length).from);
        if (!fits_before(monitor, since, latest) ||
            !beats_own_rate(last + 1 - start, length, start > past ? start - past : 0, latest.from - since,
                            TO_GO_ON.ratio))
            periods &= ~(1U << i);
    }
    return periods;
}

/* Finds the most surprising of the periods that ends with the cluster's document at `place` and passes the
 * bar, or returns 0. No period reaches back to the documents that last excited the cluster. */
static double test_periods(ClusterScan *scan, Periods periods, size_t place, Bar bar, MonitorEvent *event) {
    const Monitor *monitor = scan->monitor;
    const TimeIndex *by_time = &monitor->assignments.by_time;
    const Series *series = time_index_series(by_time, scan->id);
    int64_t time = series_at(series, place), unit = monitor_time_unit(monitor);
    int64_t since = past_start(monitor, time);
    size_t first = series_rank(series, since);
    double best = 0;
    for (size_t i = 0; periods >> i; i++) {
        int64_t length = period_length(monitor, i);
        TimeSpan period = window_span(time, length);
        if (!(periods >> i & 1) || !fits_before(monitor, since, period) ||
            period.from + monitor_calm_time(monitor) < scan->excited_until)
            continue;
        size_t start = series_rank(series, period.from), count = place + 1 - start;
        if (!beats_own_rate(count, length, start - first, period.from - since, bar.ratio))
            continue;
        SpikeTest test = spike_test(by_time, scan->id, since, later_of(length, unit / 2), period);
        if ((double)count < bar.ratio * test.expected || test.surprise < bar.surprise ||
            test.surprise <= best)
            continue;
        best = test.surprise;
        *event = (MonitorEvent){EVENT_SPIKE, scan->id, -1, time, test.count, test.expected, length};
    }
    return best;
}

/* A muted cluster's spike is only remembered, so that unmuting does not raise it. */
static void close_episode(ClusterScan *scan) {
    bool muted = monitor_clusters(scan->monitor)[scan->id].muted || scan->monitor->absorbs_spikes;
    if (scan->confirmed)
        BUFFER_PUSH(muted ? &scan->update->spike_periods : &scan->update->events, MonitorEvent, scan->onset);
    scan->confirmed = false;
    scan->onset.period = 0;
}

/* An episode that runs into one that was reported is the same episode. */
static void join_reported(ClusterScan *scan, TimeSpan reported) {
    scan->confirmed &= reported.from >= scan->excited_until;
    close_episode(scan);
    scan->excited_until =
        later_of(scan->excited_until, monitor_spike_cooldown_end(scan->monitor, reported.to - 1));
}

static void judge(ClusterScan *scan, Periods periods, size_t place, int64_t time) {
    const Monitor *monitor = scan->monitor;
    bool excited = time < scan->excited_until;
    MonitorEvent event = {0};
    double surprise = test_periods(scan, periods, place, excited ? TO_GO_ON : TO_BEGIN, &event);
    if (!surprise)
        return;
    if (!excited) {
        if (scan->confirmed || time - scan->onset.time > monitor_calm_time(monitor))
            close_episode(scan);
        if (!scan->onset.period)
            scan->onset = event;
        bool in_hindsight =
            time + (monitor->reshaped ? 0 : monitor_calm_time(monitor)) <= monitor->scanned_to;
        if (in_hindsight && !monitor->absorbs_spikes && surprise < TO_BEGIN.surprise + HINDSIGHT_SURPRISE)
            return;
        scan->confirmed = true;
    }
    scan->excited_until = monitor_spike_cooldown_end(monitor, time);
    if (event.time != scan->onset.time &&
        (scan->confirmed || scan->excited_until > monitor_clusters(monitor)[scan->id].excited_until))
        BUFFER_PUSH(&scan->update->spike_periods, MonitorEvent, event);
}

static void join_reported_until(ClusterScan *scan, int64_t time) {
    const ReportedEpisode *reported = BUFFER_ITEMS(scan->reported, ReportedEpisode);
    size_t count = BUFFER_COUNT(scan->reported, ReportedEpisode);
    for (; scan->joined < count && reported[scan->joined].span.from <= time; scan->joined++)
        if (reported[scan->joined].cluster == scan->id)
            join_reported(scan, reported[scan->joined].span);
}

/* Halves the documents from `first` up to `end`, so that a calm stretch is passed over whole. */
static void scan_stretch(ClusterScan *scan, Periods periods, size_t first, size_t end) {
    const Series *series = time_index_series(&scan->monitor->assignments.by_time, scan->id);
    if (end > first + SHORT_STRETCH) {
        if (!(periods = rule_out(scan, periods, first, end - 1)))
            return;
        scan_stretch(scan, periods, first, (first + end) / 2);
        scan_stretch(scan, periods, (first + end) / 2, end);
        return;
    }
    for (size_t place = first; place < end; place++) {
        int64_t time = series_at(series, place);
        join_reported_until(scan, time);
        if (place + 1 == series_size(series) || series_at(series, place + 1) != time)
            judge(scan, periods, place, time);
    }
}

/* Appends the cluster's spikes from `from` on, and returns until when it is excited. */
static int64_t scan_cluster(const Monitor *monitor, int32_t id, int64_t from, const Buffer *episodes,
                            MonitorUpdate *update) {
    const Series *series = time_index_series(&monitor->assignments.by_time, id);
    ClusterScan scan = {monitor, update, id, episodes, .excited_until = INT64_MIN};
    scan_stretch(&scan, (1U << COUNT_OF(period_sixtieths)) - 1, series_rank(series, from),
                 series_rank(series, monitor->as_of + 1));
    join_reported_until(&scan, INT64_MAX);
    close_episode(&scan);
    return scan.excited_until;
}

/* Each cluster remembers its last episode. Only a search further back needs the events. */
static Status list_episodes(const Monitor *monitor, bool looks_back, int64_t from, Buffer *episodes) {
    for (int32_t id = 0; id < (int32_t)monitor_cluster_count(monitor); id++) {
        int64_t until = monitor_clusters(monitor)[id].excited_until;
        if (until == INT64_MIN)
            continue;
        ReportedEpisode last = {
            id, window_span(until - monitor_calm_time(monitor) - 1, monitor_time_unit(monitor))};
        BUFFER_PUSH(episodes, ReportedEpisode, last);
    }
    if (looks_back)
        TRY(reported_episodes_load(monitor, from - monitor_calm_time(monitor), episodes));
    reported_episodes_sort(episodes);
    return buffer_status(episodes);
}

static Status find_spikes(const Monitor *monitor, MonitorUpdate *update) {
    SCOPED(buffer_free) Buffer episodes = {0};
    bool looks_back =
        monitor->reshaped || monitor->unscanned + monitor_calm_time(monitor) < monitor->scanned_to;
    int64_t from = later_of(later_of(monitor->comparable_from, looks_back ? INT64_MIN : monitor->unscanned),
                            monitor->as_of - HISTORY_UNITS * monitor_time_unit(monitor));
    TRY(list_episodes(monitor, looks_back, from, &episodes));
    for (int32_t id = 0; id < (int32_t)monitor_cluster_count(monitor); id++) {
        const MonitorCluster *cluster = &monitor_clusters(monitor)[id];
        if (cluster->state != CLUSTER_LIVE)
            continue;
        int64_t until = scan_cluster(monitor, id, from, &episodes, update);
        if (!update->clusters.length &&
            (until > cluster->excited_until || update->events.length || update->spike_periods.length))
            TRY(monitor_update_begin(monitor, update));
        if (until > cluster->excited_until)
            monitor_update_clusters(update)[id].excited_until = until;
    }
    monitor_update_sort_events(update);
    return buffer_status(&update->events);
}

Status monitor_scan_for_spikes(Monitor *monitor, SpikeScan scan) {
    double began = clock_seconds();
    if (scan != SCAN_WHEN_RESTED) {
        monitor->reshaped = true;
        monitor->comparable_from = scan == SCAN_HISTORY ? INT64_MIN : monitor_window(monitor).from;
    }
    if (scan == SCAN_HISTORY)
        monitor->scanned_to = INT64_MIN;
    bool repeats =
        scan == SCAN_WHEN_RESTED && (monitor->reshaped || monitor->unscanned < monitor->scanned_to);
    if (monitor->as_of == TIME_NONE || (!monitor->reshaped && monitor->unscanned > monitor->as_of) ||
        (repeats && began < monitor->scan_rests_until))
        return STATUS_OK;
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    TRY(find_spikes(monitor, &update));
    if (repeats && clock_seconds() - began > SLOW_SECONDS)
        monitor->scan_rests_until = began + (1 + REST) * (clock_seconds() - began);
    if (update.clusters.length)
        TRY(monitor_update_commit(monitor, &update));
    const Series *all = &monitor->assignments.by_time.all;
    size_t ahead = series_rank(all, monitor->as_of + 1);
    monitor->unscanned = ahead < series_size(all) ? series_at(all, ahead) : INT64_MAX;
    monitor->scanned_to = monitor->as_of;
    monitor->reshaped = false;
    return STATUS_OK;
}
