#include "kindred/document/time.h"

#include "kindred/document/date_parser.h"
#include "kindred/document/field.h"

#include <math.h>
#include <time.h>

/* A query string turns the `+` of an offset into a space, so that is put back. */
static bool parse_bound(Str text, int64_t *time) {
    double number;
    if (number_parse(text, &number)) {
        bool valid = number == floor(number) && number >= (double)TIME_MIN && number <= (double)TIME_MAX;
        *time = valid ? (int64_t)number : 0;
        return valid;
    }
    char mended[64];
    /* The offset comes after the 16 characters of "2024-03-01T08:00". */
    if (text.length > 16 && text.length <= sizeof mended) {
        memcpy(mended, text.data, text.length);
        char *space = memchr(mended + 16, ' ', text.length - 16);
        if (space && space + 1 < mended + text.length && space[1] >= '0' && space[1] <= '9' &&
            mended[4] == '-') {
            *space = '+';
            text.data = mended;
        }
    }
    WrittenTime written;
    return written_time_parse(text, &written) && !written.needs_order &&
           (!written.abbreviation || written.abbreviation->meaning != ABBREVIATION_SHARED) &&
           written_time_resolve(&written, DATE_ORDER_UNKNOWN, time);
}

Status time_parse(const char *option, Str text, int64_t *time) {
    /* Seconds or a year, read as milliseconds, would make a deletion take every document. */
    double number;
    if (number_parse(text, &number) && number != 0 && fabs(number) < 1e10)
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", option,
            "`%s` is `%.*s`, which is too small for epoch milliseconds. Multiply seconds by 1000, "
            "or give a time such as 2024-03-01T08:00:00Z.",
            option, STR_ARG(text));
    /* So would 202403010800 or 20240301080000, which as milliseconds are in 1976 and 2611. */
    if (number_parse(text, &number) &&
        ((number >= 1.9e11 && number < 2.1e11) || (number >= 1.9e13 && number < 2.1e13)))
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", option,
            "`%s` is `%.*s`, which may be a date or epoch milliseconds. Write it as in 2024-03-01T08:00:00Z.",
            option, STR_ARG(text));
    if (parse_bound(text, time))
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", option,
                      "`%s` must be a time such as 2024-03-01T08:00:00Z, or epoch milliseconds, not `%.*s`.",
                      option, STR_ARG(text));
}

static char *put_digits(char *at, int value, int digits, char after) {
    for (int i = digits; i-- > 0; value /= 10)
        at[i] = (char)('0' + value % 10);
    at[digits] = after;
    return at + digits + 1;
}

/* Every listed document has a time, and strftime() takes several times as long. */
Str time_format(int64_t time, char text[TIME_TEXT_SIZE]) {
    int64_t elapsed = (time < TIME_MIN ? TIME_MIN : time > TIME_MAX ? TIME_MAX : time) - TIME_MIN;
    struct tm date = {0};
    gmtime_r(&(time_t){TIME_MIN / 1000 + elapsed / 1000}, &date);
    int milliseconds = (int)(elapsed % 1000);
    char *at = put_digits(text, date.tm_year + 1900, 4, '-');
    at = put_digits(at, date.tm_mon + 1, 2, '-');
    at = put_digits(at, date.tm_mday, 2, 'T');
    at = put_digits(at, date.tm_hour, 2, ':');
    at = put_digits(at, date.tm_min, 2, ':');
    at = put_digits(at, date.tm_sec, 2, milliseconds ? '.' : 'Z');
    if (milliseconds)
        at = put_digits(at, milliseconds, 3, 'Z');
    *at = '\0';
    return (Str){text, (size_t)(at - text)};
}
