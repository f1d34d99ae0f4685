/* The values of a time column: written dates, and numbers counted from an epoch. */
#pragma once

#include "reader.h"

#include "kindred/document/written_time.h"

/* Takes the time zone and the date order from the options and the corpus. */
Status dates_open(Reader *reader);

/* Whether the value would be read as a time without being told that it is one. */
bool looks_like_time(const Reader *reader, Str value);

/* Days since 1900, as a spreadsheet writes a date that has lost its format. */
bool looks_like_serial_day(Str value);

void dates_observe(DateEvidence *evidence, Str value);

/* Settles the order of day and month, unless it is known already or no date needs it. */
Status dates_settle(Reader *reader, const DateEvidence *evidence, Str column);

/* Sets the record's timestamp. `written` is what written_time_parse() made of `value`, or NULL. */
Status record_set_time(Reader *reader, Str column, Str value, const WrittenTime *written);
