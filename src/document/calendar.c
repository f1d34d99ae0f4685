#include "kindred/document/calendar.h"

#include "kindred/base/buffer.h"
#include "kindred/document/time.h"

#include <stdio.h>
#include <unicode/ustring.h>

enum { ZONE_NAME_SIZE = 64 };

const char *const interval_names[] = {"minute", "hour", "day", "week", "month", NULL};

static const int64_t usual_lengths[] = {60000, 3600000, 86400000, 604800000, 2629800000};

Status calendar_open(const char *zone, UCalendar **calendar) {
    /* A query string turns the + of an offset into a space. */
    char name[ZONE_NAME_SIZE];
    bool offset = *zone == '+' || *zone == '-' || *zone == ' ';
    snprintf(name, sizeof name, "%s%s", !offset ? "" : *zone == '-' ? "GMT-" : "GMT+", zone + offset);
    UErrorCode error = U_ZERO_ERROR;
    UChar wide[ZONE_NAME_SIZE], canonical[ZONE_NAME_SIZE];
    u_strFromUTF8(wide, ZONE_NAME_SIZE, NULL, name, -1, &error);
    ucal_getCanonicalTimeZoneID(wide, -1, canonical, ZONE_NAME_SIZE, NULL, &error);
    if (U_FAILURE(error))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "tz",
                          "`tz` must be a time zone, such as Europe/Berlin or -05:00, not `%.80s`.", zone);
    *calendar = ucal_open(canonical, -1, "", UCAL_GREGORIAN, &error);
    ucal_setGregorianChange(*calendar, 2 * (UDate)TIME_MIN, &error);
    if (U_FAILURE(error))
        return FAIL_NO_MEMORY();
    /* Where the clocks skip or repeat midnight, a day begins at its first instant. */
    ucal_setAttribute(*calendar, UCAL_SKIPPED_WALL_TIME, UCAL_WALLTIME_NEXT_VALID);
    ucal_setAttribute(*calendar, UCAL_REPEATED_WALL_TIME, UCAL_WALLTIME_FIRST);
    return STATUS_OK;
}

void calendar_close(UCalendar **calendar) {
    if (*calendar)
        ucal_close(*calendar);
    *calendar = NULL;
}

Interval interval_for(int64_t length, size_t buckets) {
    Interval interval = INTERVAL_MINUTE;
    while (interval < INTERVAL_MONTH && length > usual_lengths[interval] * (int64_t)buckets)
        interval++;
    return interval;
}

/* Minutes and hours go by the offset, so that an hour which the clocks repeat is two buckets. */
static int64_t bucket_start(UCalendar *calendar, Interval interval, int64_t time, UErrorCode *error) {
    ucal_setMillis(calendar, (UDate)time, error);
    if (interval <= INTERVAL_HOUR)
        return time - ucal_get(calendar, UCAL_MILLISECONDS_IN_DAY, error) % usual_lengths[interval];
    int32_t day = ucal_get(calendar, UCAL_JULIAN_DAY, error);
    if (interval == INTERVAL_WEEK)
        day -= (ucal_get(calendar, UCAL_DAY_OF_WEEK, error) + 7 - UCAL_MONDAY) % 7;
    if (interval == INTERVAL_MONTH)
        day -= ucal_get(calendar, UCAL_DAY_OF_MONTH, error) - 1;
    ucal_clear(calendar);
    ucal_set(calendar, UCAL_JULIAN_DAY, day);
    return (int64_t)ucal_getMillis(calendar, error);
}

Status calendar_buckets(Arena *arena, UCalendar *calendar, Interval interval, int64_t first, int64_t last,
                        size_t limit, int64_t **bounds, size_t *count) {
    SCOPED(buffer_free) Buffer found = {0};
    UErrorCode error = U_ZERO_ERROR;
    int64_t length = usual_lengths[interval], bound = bucket_start(calendar, interval, first, &error);
    BUFFER_PUSH(&found, int64_t, bound);
    for (*count = 0; bound <= last && U_SUCCESS(error); ++*count) {
        if (*count == limit || (last - bound) / length > 2 * (int64_t)limit)
            return FAIL_FIELD(
                STATUS_INVALID, "too_many_buckets", "interval",
                "That is about %lld buckets of a %s, and the limit is %zu (max-timeline-buckets). "
                "Choose a longer `interval`, or narrow `from` and `to`.",
                (long long)((last - first) / length + 1), interval_names[interval], limit);
        int64_t next = bound;
        for (int64_t probe = bound + length; next <= bound && U_SUCCESS(error); probe += length / 4)
            next = bucket_start(calendar, interval, probe, &error);
        bound = next;
        BUFFER_PUSH(&found, int64_t, bound);
    }
    if (U_FAILURE(error))
        return FAIL(STATUS_INTERNAL, "calendar_failure", "The calendar failed: %s.", u_errorName(error));
    return BUFFER_FINISH(&found, arena, *bounds);
}
