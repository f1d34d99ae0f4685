#include "cell_formats.h"

#include "../values/cells.h"

#include "kindred/base/clock.h"
#include "kindred/base/number_text.h"
#include "kindred/document/time.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { EXACT_DIGITS = 15, DAYS_FROM_1900 = 25569, DAYS_FROM_1904 = 24107, LAST_DAY = 2957003 };

CellFormat cell_format_built_in(size_t id) {
    if (id == 22 || id == 77)
        return (CellFormat){SHOWS_DATE_AND_CLOCK};
    if (id == 46 || id == 79)
        return (CellFormat){SHOWS_DURATION};
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47 || (id >= 75 && id <= 80))
        return (CellFormat){SHOWS_CLOCK};
    bool is_date =
        (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
    return (CellFormat){is_date ? SHOWS_DATE : SHOWS_NUMBER};
}

CellFormat cell_format_parse(const char *code) {
    size_t zeros = strspn(code, "0");
    if (!code[zeros] && zeros <= EXACT_DIGITS)
        return (CellFormat){SHOWS_NUMBER, (uint8_t)zeros};
    bool date = false, clock = false, month_or_minute = false;
    for (const char *at = code; *at && *at != ';'; at += *at != '\0') {
        size_t elapsed = *at == '[' ? strspn(at + 1, "hHmMsS") : 0;
        if (elapsed && at[elapsed + 1] == ']')
            return (CellFormat){SHOWS_DURATION};
        int letter = tolower((unsigned char)*at);
        date |= letter == 'd' || letter == 'y';
        clock |= letter == 'h' || letter == 's';
        month_or_minute |= letter == 'm';
        if (*at == '"' || *at == '[')
            at = strchrnul(at + 1, *at == '[' ? ']' : '"');
        else if (strchr("\\_*", *at))
            at++;
    }
    if (clock)
        return (CellFormat){date ? SHOWS_DATE_AND_CLOCK : SHOWS_CLOCK};
    return (CellFormat){date || month_or_minute ? SHOWS_DATE : SHOWS_NUMBER};
}

Str clock_format(double seconds, char text[CELL_TEXT_SIZE]) {
    int64_t ms = llround(fmin(fabs(seconds), 1e12) * 1000);
    int length = snprintf(text, CELL_TEXT_SIZE, "%s%02" PRId64 ":%02d:%02d.%03d", seconds < 0 ? "-" : "",
                          ms / 3600000, (int)(ms / 60000 % 60), (int)(ms / 1000 % 60), (int)(ms % 1000));
    return (Str){text, (size_t)length - (ms % 1000 ? 0 : strlen(".000"))};
}

/* With no zone, since a spreadsheet has none. */
static Str date_format(Shows shows, bool from_1904, double days, char text[CELL_TEXT_SIZE]) {
    /* Excel counts a 29 February 1900, which there was not. */
    int64_t start = from_1904 ? DAYS_FROM_1904 : DAYS_FROM_1900 - (days >= 1 && days < 60);
    int64_t time = llround(days * DAY) - start * DAY;
    size_t length = time_format(time, text).length, date = strlen("2023-01-09");
    text[date] = ' ';
    return (Str){text, shows == SHOWS_DATE && time % DAY == 0 ? date : length - strlen("Z")};
}

Str cell_format_apply(CellFormat format, bool from_1904, Str stored, char text[CELL_TEXT_SIZE]) {
    double number;
    if (format.shows == SHOWS_NUMBER && stored.length >= format.digits && cell_is_digits(stored))
        return stored;
    /* A long number stays as it is stored: whole, or with the exponent that shows it to be rounded. */
    if (!stored.length || !number_parse(stored, &number) || fabs(number) >= 1e15)
        return stored;
    if (format.shows == SHOWS_DURATION || (format.shows == SHOWS_CLOCK && number < 1))
        return clock_format(number * DAY / 1000, text);
    if (format.shows != SHOWS_NUMBER && number > -DAYS_FROM_1900 && number < LAST_DAY)
        return date_format(format.shows, from_1904, number, text);
    if (number == floor(number))
        return (Str){text,
                     (size_t)snprintf(text, CELL_TEXT_SIZE, "%0*" PRId64, format.digits, (int64_t)number)};
    return number_format(number, text);
}
