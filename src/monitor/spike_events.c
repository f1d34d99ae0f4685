/* A run of raised periods is one spike. */
#include "spike_events.h"
#include "monitor_update.h"
#include "stream_statistics.h"

enum { MINUTE = 60000, HOUR = 60 * MINUTE, STEPS_A_PERIOD = 4, MOST_STEPS = 4000, CALM_PERIODS = 6 };

/* A slow swell shows only over several periods. */
enum { SCALE_STEP = 4, LONGEST_SCALE = 16, SCALES_A_WINDOW = 6 };

/* Late documents send the search far back, so it rests for this many times as long as it took. */
static const double REST = 10;

static int64_t period_of(const Monitor *monitor) {
    int64_t period = monitor->spec.window / 24;
    return period < MINUTE ? MINUTE : period < HOUR ? period : HOUR;
}

/* Rounded, so that a spike that goes on is not written again with each upload. */
int64_t monitor_spike_cooldown_end(const Monitor *monitor, int64_t time) {
    int64_t period = period_of(monitor);
    return (time / period + CALM_PERIODS + 1) * period;
}

static bool find_spike(const Monitor *monitor, bool excited, MonitorEvent *event) {
    const TimeIndex *by_time = &monitor->assignments.by_time;
    int64_t window = monitor->spec.window, shortest = period_of(monitor);
    size_t first = series_rank(&by_time->all, event->time + 1 - window);
    for (event->period = shortest;
         first < series_size(&by_time->all) && event->period <= LONGEST_SCALE * shortest &&
         (event->period == shortest || event->period <= window / SCALES_A_WINDOW);
         event->period *= SCALE_STEP) {
        SpikeTest test = spike_test(by_time, event->cluster, series_at(&by_time->all, first),
                                    window_span(event->time, event->period));
        event->count = test.count;
        event->expected = test.expected;
        if (excited ? test.raised : test.spikes)
            return true;
    }
    return false;
}

static Status judge(const Monitor *monitor, int32_t id, int64_t time, MonitorUpdate *update) {
    int64_t end = monitor_spike_cooldown_end(monitor, time);
    const MonitorCluster *cluster =
        (update->clusters.length ? monitor_update_clusters(update) : monitor_clusters(monitor)) + id;
    MonitorEvent event = {EVENT_SPIKE, id, -1, time};
    bool excited = time < cluster->excited_until;
    if (cluster->excited_until >= end || !find_spike(monitor, excited, &event))
        return STATUS_OK;
    if (!update->clusters.length)
        TRY(monitor_update_begin(monitor, update));
    monitor_update_clusters(update)[id].excited_until = end;
    if (!excited)
        BUFFER_PUSH(&update->events, MonitorEvent, event);
    return STATUS_OK;
}

Status monitor_scan_for_spikes(Monitor *monitor, SpikeScan scan) {
    double began = clock_seconds();
    if (monitor->as_of == TIME_NONE || monitor->unscanned > monitor->as_of ||
        (scan == SCAN_WHEN_RESTED && began < monitor->scan_rests_until))
        return STATUS_OK;
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    int64_t step = period_of(monitor) / STEPS_A_PERIOD,
            start = scan == SCAN_HISTORY ? INT64_MIN : monitor_window(monitor).from;
    int64_t steps = (monitor->as_of - (monitor->unscanned > start ? monitor->unscanned : start)) / step;
    for (steps = steps < MOST_STEPS ? steps : MOST_STEPS; steps >= 0; steps--)
        for (int32_t id = 0; id < (int32_t)monitor_cluster_count(monitor); id++)
            if (monitor_clusters(monitor)[id].state == CLUSTER_LIVE && !monitor_clusters(monitor)[id].muted)
                TRY(judge(monitor, id, monitor->as_of - steps * step, &update));
    if (scan == SCAN_WHEN_RESTED)
        monitor->scan_rests_until = began + (1 + REST) * (clock_seconds() - began);
    if (update.clusters.length)
        TRY(monitor_update_commit(monitor, &update));
    monitor->unscanned = INT64_MAX;
    return STATUS_OK;
}
