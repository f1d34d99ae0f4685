/* Time zones, and the buckets of their calendars. */
#pragma once

#include "kindred/document/zone.h"

/* `zone` is a name or an offset, from the option `tz`. Weeks begin on Monday. */
Status calendar_open(const char *zone, Zone **calendar);
void calendar_close(Zone **calendar);

typedef enum { INTERVAL_MINUTE, INTERVAL_HOUR, INTERVAL_DAY, INTERVAL_WEEK, INTERVAL_MONTH } Interval;

/* By Interval; ends with NULL. */
extern const char *const interval_names[];

/* The finest of which about `buckets` or fewer cover a length of time; months if none does. */
Interval interval_for(int64_t length, size_t buckets);

/* The bounds [*count + 1] of the buckets from the one that holds `first` to the one that holds `last`. Fails
 * as "too_many_buckets" beyond `limit`. */
Status calendar_buckets(Arena *arena, const Zone *calendar, Interval interval, int64_t first, int64_t last,
                        size_t limit, int64_t **bounds, size_t *count);
