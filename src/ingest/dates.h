/* The values of a time column: written dates, and numbers counted from an epoch. */
#pragma once

#include "reader.h"

#include "kindred/document/date_parser.h"

/* Takes the time zone and the date order from the options and the corpus. */
Status dates_open(Reader *reader);
void dates_close(Reader *reader);

/* Whether the value would be read as a time without being told that it is one. */
bool looks_like_time(const Reader *reader, Str value);

/* Whether the value is a date, or has a year and a time of day among words that we cannot read. */
bool resembles_time(Str value);

/* Days since 1900, as a spreadsheet writes a date that has lost its format. */
bool looks_like_serial_day(Str value);

void dates_observe(DateEvidence *evidence, Str value);

/* Settles the order of day and month, unless it is known already or no date needs it. */
Status dates_settle(Reader *reader, const DateEvidence *evidence, Str column);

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
Status time_add_clock(Reader *reader, TimeValue *time, Str clock);

/* 8:05 or 08:05:00 PM. */
bool looks_like_clock(Str value);

Status record_set_time(Reader *reader, const TimeValue *time);
