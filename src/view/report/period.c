/* Which time a report covers, and its buckets. */
#include "contents.h"
#include "kindred/base/numbers.h"
#include "kindred/document/time.h"

enum { ENOUGH_MENTIONS = 30, MOST_BUCKETS_A_PERIOD = 42 };

/* In order of preference. Whole weeks, so that both periods have the same weekdays. */
static const int64_t usual_days[] = {7, 1, 28, 91, 364};

static int64_t to_local(const Zone *zone, int64_t time) {
    return time + zone_offset(zone, time);
}

/* Whole days stay whole when the clocks change. */
static TimeSpan period_before(const Zone *zone, TimeSpan span) {
    int64_t from = to_local(zone, span.from), length = to_local(zone, span.to) - from;
    int64_t start = length % DAY ? span.from - span_length(span) : zone_to_utc(zone, from - length);
    return (TimeSpan){start < TIME_MIN ? TIME_MIN : start, span.from};
}

/* A stream's first document comes a little after it was first listened to. */
static bool covers(const Series *all, TimeSpan span) {
    return span.from < span.to && series_rank(all, span.from + span_length(span) / 10 + 1) > 0;
}

/* Failing a usual length that can be compared, all that there is. */
static int64_t usual_start(const Zone *zone, const Series *all, int64_t earliest, int64_t end) {
    for (size_t i = 0; i < COUNT_OF(usual_days); i++) {
        TimeSpan span = {zone_to_utc(zone, to_local(zone, end) - usual_days[i] * DAY), end};
        if (covers(all, period_before(zone, span)) && series_count(all, span) >= ENOUGH_MENTIONS)
            return span.from;
    }
    size_t first = series_rank(all, earliest);
    return first < series_rank(all, end) ? series_at(all, first) : end;
}

static int64_t minute_of(int64_t time) {
    return time - (time - TIME_MIN) % MINUTE;
}

Status report_choose_periods(View *view, const cJSON *filter_json, Report *report) {
    Filter *filter = &report->filter;
    const TimeIndex *by_time;
    TRY(view_read_local_filter(view, filter_json, report->zone, filter));
    TRY(view->functions->count_by_time(view, &FILTER_ALL, ALL_TIME, &by_time));
    const Series *all = &by_time->all;
    TimeSpan *current = &report->current, shown = view->functions->span(view, filter);
    size_t until_now = series_rank(all, view->functions->span(view, &FILTER_ALL).to);
    report->newest = until_now ? series_at(all, until_now - 1) : TIME_NONE;
    *current = (TimeSpan){filter->from, filter->to};
    if (current->to == TIME_NONE && until_now)
        current->to = minute_of(shown.to == INT64_MAX ? report->newest : shown.to - 1) + MINUTE;
    if (current->to == TIME_NONE || current->to < current->from)
        current->to = current->from == TIME_NONE ? 0 : current->from;
    current->to = current->to > TIME_MAX ? TIME_MAX : current->to;
    if (current->from == TIME_NONE) {
        int64_t start = usual_start(report->zone, all, shown.from, current->to);
        current->from = start < current->to ? minute_of(start) : start;
    }
    report->previous = period_before(report->zone, *current);
    report->compared = covers(all, report->previous);
    filter->from = report->previous.from;
    filter->to = current->to;
    return STATUS_OK;
}

int64_t next_round_length(int64_t length) {
    static const int64_t minutes[] = {1, 5, 15, 30, 60, 3 * 60, 6 * 60, 12 * 60, 24 * 60, 72 * 60, 168 * 60};
    for (size_t i = 0; i < COUNT_OF(minutes); i++)
        if (minutes[i] * MINUTE > length)
            return minutes[i] * MINUTE;
    return 2 * length;
}

/* What is left over joins the last bucket, if it is less than half of one. */
static size_t buckets_in(TimeSpan span, int64_t length) {
    return span.from < span.to ? max_size(1, (size_t)((span_length(span) + length / 2) / length)) : 0;
}

static void fill_buckets(Bucket *buckets, size_t count, TimeSpan span, int64_t length) {
    for (size_t i = 0; i < count; i++) {
        int64_t from = span.from + (int64_t)i * length;
        buckets[i].span = (TimeSpan){from, i + 1 < count ? from + length : span.to};
    }
}

/* They start with each period, and not with the calendar, so that the two can be compared. */
Status report_lay_out_buckets(Arena *arena, Report *report) {
    int64_t length = MINUTE;
    while (buckets_in(report->current, length) > MOST_BUCKETS_A_PERIOD)
        length = next_round_length(length);
    size_t before = report->compared ? buckets_in(report->previous, length) : 0;
    report->bucket_length = length;
    report->previous_buckets = before;
    report->bucket_count = before + buckets_in(report->current, length);
    TRY(ALLOC(arena, report->buckets, report->bucket_count));
    fill_buckets(report->buckets, before, report->previous, length);
    fill_buckets(report->buckets + before, report->bucket_count - before, report->current, length);
    return STATUS_OK;
}

size_t report_find_bucket(const Report *report, int64_t time) {
    bool current = time >= report->current.from;
    size_t first = current ? report->previous_buckets : 0;
    size_t end = current ? report->bucket_count : report->previous_buckets;
    return min_size(first + (size_t)((time - report->buckets[first].span.from) / report->bucket_length),
                    end - 1);
}
