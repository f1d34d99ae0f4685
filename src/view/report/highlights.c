/* What was new, spiked or turned negative. It goes by the report's own mentions and not by a monitor's
 * events, so that it follows the filter and serves models too. */
#include "contents.h"

/* Fewer are no news, however unlikely. */
enum { LEAST_MENTIONS = 6 };

/* Spans overlap, so that none cuts a spike in two. Each needs a longer past to be compared with. */
enum { STEPS_A_SPAN = 4, MOST_SPANS = 200, LEAST_PAST_SPANS = 2 };

/* A spike is looked for in hundreds of spans, and the others once for each theme. */
static const double SPIKE_SURPRISE = 9.5, CHANGE_SURPRISE = 6;

/* A new theme had a few strays before, which fitted nothing better. */
static const double SPIKE_RATIO = 2.5, NEW_RATIO = 10;

static void keep_if_notable(Report *report, Highlight highlight) {
    size_t place = report->highlight_count;
    report->highlight_count += place < MOST_HIGHLIGHTS;
    for (; place && report->highlights[place - 1].test.surprise < highlight.test.surprise; place--)
        if (place < MOST_HIGHLIGHTS)
            report->highlights[place] = report->highlights[place - 1];
    if (place < MOST_HIGHLIGHTS)
        report->highlights[place] = highlight;
}

static bool find_new(Report *report, int32_t id) {
    const Comparison *own = &report->clusters[id], *all = &report->total;
    Share before = {counts_total(&own->previous), counts_total(&all->previous)};
    Share now = {counts_total(&own->current), counts_total(&all->current)};
    SpikeTest test = {now.part, share_expected(before, now), share_rise_surprise(before, now)};
    bool is_new = now.part >= LEAST_MENTIONS && test.surprise >= CHANGE_SURPRISE &&
                  (double)now.part >= NEW_RATIO * fmax(test.expected, (double)before.part);
    if (is_new)
        keep_if_notable(report, (Highlight){HIGHLIGHT_NEW, id, report->current, test});
    return is_new;
}

static void find_negative_turn(Report *report, int32_t id) {
    const Comparison *own = &report->clusters[id];
    Share before = {counts_negative(&own->previous), counts_judged(&own->previous)};
    Share now = {counts_negative(&own->current), counts_judged(&own->current)};
    SpikeTest test = {now.part, share_expected(before, now), negative_turn_surprise(before, now)};
    if (test.surprise >= CHANGE_SURPRISE)
        keep_if_notable(report, (Highlight){HIGHLIGHT_NEGATIVE, id, report->current, test});
}

/* A spike is at least this much above the theme's own rate, which is quicker to tell than the whole test. */
static bool could_spike(const Series *series, int64_t since, TimeSpan span) {
    size_t before = series_rank(series, span.from), count = series_rank(series, span.to) - before;
    return count >= LEAST_MENTIONS && (double)count * (double)(span.from - since) >=
                                          SPIKE_RATIO * (double)before * (double)span_length(span);
}

static void find_spike(Report *report, const TimeIndex *by_time, int32_t id) {
    const Series *series = time_index_series(by_time, id);
    const TimeSpan period = report->current;
    int64_t since = series_at(&by_time->all, 0);
    Highlight best = {HIGHLIGHT_SPIKE, id, .test.surprise = SPIKE_SURPRISE};
    for (int64_t length = next_round_length(span_length(period) / MOST_SPANS); length <= span_length(period);
         length = next_round_length(length))
        for (int64_t from = period.from; from + length <= period.to; from += length / STEPS_A_SPAN) {
            TimeSpan span = {from, from + length};
            if (from - since < LEAST_PAST_SPANS * length || !could_spike(series, since, span))
                continue;
            SpikeTest test = spike_test(by_time, id, since, length, span);
            if (test.surprise > best.test.surprise && (double)test.count >= SPIKE_RATIO * test.expected)
                best = (Highlight){HIGHLIGHT_SPIKE, id, span, test};
        }
    if (best.test.count)
        keep_if_notable(report, best);
}

Status report_find_highlights(const View *view, const Mentions *mentions, Report *report) {
    SCOPED(time_index_free) TimeIndex by_time = {0};
    for (const uint32_t *member = mentions->members; member < mentions->members + mentions->count; member++)
        time_index_add(&by_time, mentions->clusters[*member], mentions->times[*member]);
    TRY(time_index_settle(&by_time));
    for (int32_t id = 0; id < (int32_t)view->cluster_count; id++) {
        if (counts_total(&report->clusters[id].current) < LEAST_MENTIONS ||
            (report->compared && find_new(report, id)))
            continue;
        find_spike(report, &by_time, id);
        if (report->compared)
            find_negative_turn(report, id);
    }
    return STATUS_OK;
}
