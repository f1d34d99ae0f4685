/* Lengths of time, such as "90d" or "1h30m", to and from milliseconds. */
#include "kindred/document/time.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *name;
    int64_t milliseconds;
} UNITS[] = {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}, {"d", 86400000}, {"w", 604800000}};

/* A count of this many digits cannot overflow. */
enum { MOST_DIGITS = 12 };

/* One number and its unit from `*at`, or -1. */
static int64_t take_term(Str text, size_t *at) {
    int64_t count = 0;
    size_t start = *at;
    for (; *at < text.length && *at - start < MOST_DIGITS && text.data[*at] >= '0' && text.data[*at] <= '9';
         ++*at)
        count = count * 10 + (text.data[*at] - '0');
    for (size_t i = 0; *at > start && i < COUNT_OF(UNITS); i++) {
        size_t length = strlen(UNITS[i].name);
        if (text.length - *at >= length && memcmp(text.data + *at, UNITS[i].name, length) == 0) {
            *at += length;
            return count <= TIME_MAX / UNITS[i].milliseconds ? count * UNITS[i].milliseconds : -1;
        }
    }
    return -1;
}

Status duration_parse(const char *option, Str text, int64_t *milliseconds) {
    int64_t total = 0, term = 0;
    for (size_t at = 0; at < text.length && term >= 0 && total <= TIME_MAX; total += term)
        term = take_term(text, &at);
    if (term < 0 || total <= 0 || total > TIME_MAX)
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", option,
            "`%s` must be a length of time above zero, such as 30s, 10m, 12h, 90d or 2w, not `%.*s`.", option,
            STR_ARG(text));
    *milliseconds = total;
    return STATUS_OK;
}

Str duration_format(int64_t milliseconds, char text[DURATION_TEXT_SIZE]) {
    size_t unit = COUNT_OF(UNITS) - 2; /* days */
    while (milliseconds % UNITS[unit].milliseconds)
        unit--;
    snprintf(text, DURATION_TEXT_SIZE, "%" PRId64 "%s", milliseconds / UNITS[unit].milliseconds,
             UNITS[unit].name);
    return str_from(text);
}
