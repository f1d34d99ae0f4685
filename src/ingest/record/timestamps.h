/* The values of a time column: written dates, and numbers counted from an epoch. */
#pragma once

#include "record.h"

#include "kindred/document/date_parser.h"

/* Takes the time zone and the date order from the options and the corpus. */
Status dates_open(Ingest *ingest);
void dates_close(Ingest *ingest);

/* Whether the value is a date, or a number whose unit of time is known. */
bool reads_as_time(const Ingest *ingest, Str value);

/* Whether the value is a date, or has a year and a time of day among words that we cannot read. */
bool resembles_time(Str value);

/* Days since 1900, as a spreadsheet writes a date that has lost its format. */
bool is_spreadsheet_day(Str value);

void dates_observe(DateEvidence *evidence, Str value);

/* Settles the order of day and month, unless it is known already or no date needs it. */
Status dates_settle(Ingest *ingest, const DateEvidence *evidence, Str column);

/* A record's time, and what it has elsewhere that may complete it. */
typedef struct {
    Str column, value;
    bool is_written; /* and then `written` is what written_time_parse() made of `value` */
    WrittenTime written;
    Str zone;
} TimeValue;

static inline bool time_lacks_clock(const TimeValue *time) {
    return time->is_written && !time->written.has_clock;
}

/* Whether a column of zones could change what it means. */
static inline bool time_lacks_zone(const TimeValue *time) {
    return !time->written.has_offset || time->written.abbreviation;
}

/* Joins a time of day to a date. */
Status time_add_clock(Ingest *ingest, TimeValue *time, Str clock);

/* 8:05 or 08:05:00 PM. */
bool is_time_of_day(Str value);

Status record_set_time(Ingest *ingest, const TimeValue *time);

/* time_zones.c: sets the time from `local`, which is what the clock showed. `abbreviation` may be NULL. */
Status record_set_local_time(Ingest *ingest, const TimeValue *time, const ZoneAbbreviation *abbreviation,
                             int64_t local);

/* Warns if any time was taken to be in UTC for want of a zone. */
void time_zones_warn(Ingest *ingest);
