/* A time zone's rules, from the system's tzdata. Times and offsets are milliseconds; offsets are ahead of
 * UTC. */
#pragma once

#include "kindred/base/str.h"

/* Never changes once open, so threads may share one. */
typedef struct Zone Zone;

/* `name` is such as Europe/Berlin, -05:00 or UTC+1. Succeeds with NULL when there is no such zone. */
Status zone_open(Str name, Zone **zone);
void zone_close(Zone **zone);

/* Whether it was given as an offset, and so is no place's. */
bool zone_is_fixed(const Zone *zone);

int64_t zone_offset(const Zone *zone, int64_t time);

/* A local time that the clocks repeat or skip takes the offset from before the change. */
int64_t zone_to_utc(const Zone *zone, int64_t local);

/* What an abbreviation such as CST means in this zone within half a year of `time`. False if nothing. */
bool zone_abbreviation_offset(const Zone *zone, const char *abbreviation, int64_t time, int64_t *offset);
