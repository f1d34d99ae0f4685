#include "kindred/document/calendar.h"

#include "kindred/base/buffer.h"

#include <time.h>

const char *const interval_names[] = {"minute", "hour", "day", "week", "month", NULL};

/* By Interval, in milliseconds. A month is a twelfth of 365.25 days. */
static const int64_t usual_lengths[] = {60000, 3600000, 86400000, 604800000, 2629800000};

Status calendar_open(const char *zone, Zone **calendar) {
    TRY(zone_open(str_from(zone), calendar));
    if (*calendar)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", "tz",
                      "`tz` must be a time zone in the system's tzdata, such as Europe/Berlin, or an offset "
                      "such as -05:00, not `%.80s`.",
                      zone);
}

void calendar_close(Zone **calendar) {
    zone_close(calendar);
}

Interval interval_for(int64_t length, size_t buckets) {
    Interval interval = INTERVAL_MINUTE;
    while (interval < INTERVAL_MONTH && length > usual_lengths[interval] * (int64_t)buckets)
        interval++;
    return interval;
}

static int64_t time_into(int64_t time, Interval interval) {
    int64_t rest = time % usual_lengths[interval];
    return rest < 0 ? rest + usual_lengths[interval] : rest;
}

/* Minutes and hours go by the offset, so that an hour which the clocks repeat is two buckets. */
static int64_t bucket_start(const Zone *zone, Interval interval, int64_t time) {
    int64_t local = time + zone_offset(zone, time);
    if (interval <= INTERVAL_HOUR)
        return time - time_into(local, interval);
    int64_t midnight = local - time_into(local, INTERVAL_DAY);
    struct tm date = {0};
    gmtime_r(&(time_t){midnight / 1000}, &date);
    int days = interval == INTERVAL_WEEK    ? (date.tm_wday + 6) % 7
               : interval == INTERVAL_MONTH ? date.tm_mday - 1
                                            : 0;
    midnight -= days * usual_lengths[INTERVAL_DAY];
    /* Where the clocks skip or repeat midnight, a day begins at its first instant. */
    int64_t start = zone_to_utc(zone, midnight);
    while (start - 1000 + zone_offset(zone, start - 1000) >= midnight)
        start -= 1000;
    return start;
}

Status calendar_buckets(Arena *arena, const Zone *calendar, Interval interval, int64_t first, int64_t last,
                        size_t limit, int64_t **bounds, size_t *count) {
    SCOPED(buffer_free) Buffer found = {0};
    int64_t length = usual_lengths[interval], bound = bucket_start(calendar, interval, first);
    BUFFER_PUSH(&found, int64_t, bound);
    for (*count = 0; bound <= last; ++*count) {
        if (*count == limit || (last - bound) / length > 2 * (int64_t)limit)
            return FAIL_FIELD(
                STATUS_INVALID, "too_many_buckets", "interval",
                "That is about %lld buckets of a %s, and the limit is %zu (max-timeline-buckets). "
                "Choose a longer `interval`, or narrow `from` and `to`.",
                (long long)((last - first) / length + 1), interval_names[interval], limit);
        int64_t next = bound;
        for (int64_t probe = bound + length; next <= bound; probe += length / 4)
            next = bucket_start(calendar, interval, probe);
        bound = next;
        BUFFER_PUSH(&found, int64_t, bound);
    }
    return BUFFER_FINISH(&found, arena, *bounds);
}
