/* Reads a date and time as people and programs write them, in two steps: parsing gives the parts as written,
 * and resolving gives the time once the order of day and month is known. */
#pragma once

#include "kindred/document/schema.h"

/* Letters that stand for an offset from UTC. */
typedef struct {
    char name[8];
    int minutes;
    enum {
        ABBREVIATION_SURE,
        ABBREVIATION_USUAL,
        ABBREVIATION_SHARED
    } meaning; /* if shared, `minutes` is 0 */
} ZoneAbbreviation;

/* In any letter case. NULL for an unknown one, and for the names of UTC. */
const ZoneAbbreviation *zone_abbreviation_find(Str word);

typedef struct {
    int parts[3];        /* year, month and day; if `needs_order`, the three numbers as written */
    bool needs_order;    /* 01/02/2023 */
    bool year_is_unsure; /* 23-01-09: the year could be at either end */
    bool year_is_last;   /* 01/02/2023: four digits cannot be a day */
    bool has_clock, has_offset;
    int64_t clock;                        /* milliseconds into the day */
    int64_t offset;                       /* milliseconds ahead of UTC */
    const ZoneAbbreviation *abbreviation; /* if that is all that `offset` comes from */
} WrittenTime;

/* False unless the whole of `text` is a date with a day, a month and a year, and perhaps a time. */
bool written_time_parse(Str text, WrittenTime *written);

/* The time, taking one without an offset as UTC. False when the calendar has no such day. */
bool written_time_resolve(const WrittenTime *written, DateOrder order, int64_t *time);
