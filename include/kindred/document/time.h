/* Times, as milliseconds since 1970 in UTC, to and from text. Years run from 1 to 9999. */
#pragma once

#include "kindred/document/document.h"

enum { TIME_TEXT_SIZE = 32, DURATION_TEXT_SIZE = 24 };

#define TIME_MIN INT64_C(-62135596800000)
#define TIME_MAX INT64_C(253402300799999)

/* A bound such as `from`: RFC 3339, a bare date, or epoch milliseconds. UTC unless it has an offset; a
 * space may stand for the offset's `+`, as a query string leaves it. `option` names it in the error. */
Status time_parse(const char *option, Str text, int64_t *time);

/* "2023-01-09T08:05:00Z", with milliseconds only when there are some. Ends in a NUL. */
Str time_format(int64_t time, char text[TIME_TEXT_SIZE]);

/* A positive whole number and a unit (ms, s, m, h, d, w), or several: "90d", "1h30m". */
Status duration_parse(const char *option, Str text, int64_t *milliseconds);

/* In the largest unit up to days that divides it. Ends in a NUL. */
Str duration_format(int64_t milliseconds, char text[DURATION_TEXT_SIZE]);
