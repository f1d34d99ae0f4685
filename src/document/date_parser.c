/* One scanner reads every way of writing a date: it collects the date's numbers, a month's name, the clock
 * and the offset in whatever order they come, and only then decides which number is which. */
#include "kindred/document/date_parser.h"

#include "kindred/base/clock.h"

#include "kindred/document/time.h"

#include <strings.h>
#include <time.h>

/* A lower-case word, padded with zeros. */
typedef char Name[12];

/* English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of any will do. */
static const Name MONTHS[][8] = {
    {"january", "januar", "janvier", "enero", "gennaio", "janeiro", "januari", "jänner"},
    {"february", "februar", "février", "fevrier", "febrero", "febbraio", "fevereiro", "februari"},
    {"march", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt"},
    {"april", "avril", "abril", "aprile"},
    {"may", "mai", "mayo", "maggio", "maio", "mei"},
    {"june", "juni", "juin", "junio", "giugno", "junho"},
    {"july", "juli", "juillet", "julio", "luglio", "julho"},
    {"august", "août", "aout", "agosto", "augustus"},
    {"september", "septembre", "septiembre", "settembre", "setembro"},
    {"october", "oktober", "octobre", "octubre", "ottobre", "outubro"},
    {"november", "novembre", "noviembre", "novembro"},
    {"december", "dezember", "décembre", "decembre", "diciembre", "dicembre", "dezembro"},
};
static const Name WEEKDAYS[] = {"monday",     "tuesday", "wednesday", "thursday", "friday",
                                "saturday",   "sunday",  "montag",    "dienstag", "mittwoch",
                                "donnerstag", "freitag", "samstag",   "sonntag"};
static const Name FILLERS[] = {"t", "at", "of", "the", "st", "nd", "rd", "th", "de", "um", "uhr", "à"};
static const Name MERIDIEMS[] = {"am", "pm"};

static const Name UTC_NAMES[] = {"z", "utc", "gmt", "ut"};

/* PST is also the Philippines', CDT Cuba's and BST Bangladesh's, but seldom. */
static const ZoneAbbreviation ABBREVIATIONS[] = {
    {"CST", 0, ABBREVIATION_SHARED},
    {"IST", 0, ABBREVIATION_SHARED},
    {"AST", 0, ABBREVIATION_SHARED},
    {"PST", -480, ABBREVIATION_USUAL},
    {"CDT", -300, ABBREVIATION_USUAL},
    {"BST", 60, ABBREVIATION_USUAL},
    {"HST", -600},
    {"AKST", -540},
    {"AKDT", -480},
    {"PDT", -420},
    {"MST", -420},
    {"MDT", -360},
    {"EST", -300},
    {"EDT", -240},
    {"BRT", -180},
    {"WET", 0},
    {"WEST", 60},
    {"CET", 60},
    {"MEZ", 60},
    {"WAT", 60},
    {"CEST", 120},
    {"MESZ", 120},
    {"EET", 120},
    {"SAST", 120},
    {"EEST", 180},
    {"MSK", 180},
    {"EAT", 180},
    {"PKT", 300},
    {"WIB", 420},
    {"HKT", 480},
    {"SGT", 480},
    {"AWST", 480},
    {"JST", 540},
    {"KST", 540},
    {"ACST", 570},
    {"AEST", 600},
    {"ACDT", 630},
    {"AEDT", 660},
    {"NZST", 720},
    {"NZDT", 780},
};

const ZoneAbbreviation *zone_abbreviation_find(Str word) {
    if (word.length < 3 || word.length >= sizeof ABBREVIATIONS->name)
        return NULL;
    for (const ZoneAbbreviation *known = ABBREVIATIONS; known < ABBREVIATIONS + COUNT_OF(ABBREVIATIONS);
         known++)
        if (*known->name == (*word.data & ~32) && !known->name[word.length] &&
            strncasecmp(known->name, word.data, word.length) == 0)
            return known;
    return NULL;
}

typedef struct {
    const char *at, *end;
    int numbers[3], widths[3], count;
    int month;
    bool dashes, has_meridiem, has_numeric_offset;
    WrittenTime *written;
} Scan;

static char peek(const Scan *scan, size_t ahead) {
    return (size_t)(scan->end - scan->at) > ahead ? scan->at[ahead] : '\0';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Takes `mark` if a digit follows it. */
static bool take_mark(Scan *scan, char mark) {
    bool found = peek(scan, 0) == mark && is_digit(peek(scan, 1));
    scan->at += found;
    return found;
}

static int take_digits(Scan *scan, int most, int *width) {
    int value = 0;
    for (*width = 0; *width < most && is_digit(peek(scan, 0)); ++*width)
        value = value * 10 + (*scan->at++ - '0');
    return value;
}

/* Whether `word`, a Name, is in the list or, from three letters, begins one of its words. */
static bool is_listed(const Name *list, size_t count, Str word, bool abbreviated) {
    for (const Name *end = list + count; list < end; list++)
        if (memcmp(*list, word.data, 2) == 0 && memcmp(*list, word.data, word.length) == 0 &&
            (!(*list)[word.length] || (abbreviated && word.length >= 3)))
            return true;
    return false;
}

#define IS_LISTED(list, word, abbreviated) is_listed(list, COUNT_OF(list), word, abbreviated)

static bool date_is_complete(const Scan *scan) {
    return scan->count + (scan->month != 0) == 3;
}

/* 8:05, 08:05:00.123, 08.05, 8h05, 080500, or the 8 of "8 PM". */
static bool scan_clock(Scan *scan) {
    int width, parts[3] = {take_digits(scan, 2, &width)}, count = 1;
    char mark = peek(scan, 0);
    bool compact = is_digit(mark), marked = mark == ':' || mark == '.' || mark == 'h';
    while (count < 3 && (compact ? is_digit(peek(scan, 0)) : marked && take_mark(scan, mark)))
        parts[count++] = take_digits(scan, 2, &width);
    int64_t fraction = 0;
    if (count == 3 && (take_mark(scan, '.') || take_mark(scan, ','))) {
        fraction = take_digits(scan, 3, &width);
        fraction *= width == 1 ? 100 : width == 2 ? 10 : 1;
        while (is_digit(peek(scan, 0)))
            scan->at++;
    }
    int64_t clock = (int64_t)parts[0] * HOUR + parts[1] * MINUTE + parts[2] * SECOND + fraction;
    scan->written->clock = clock;
    scan->written->has_clock = true;
    return !is_digit(peek(scan, 0)) && parts[1] < 60 && parts[2] <= 60 && clock <= DAY;
}

static bool scan_offset(Scan *scan, int sign) {
    size_t digits = 0;
    while (is_digit(peek(scan, digits)))
        digits++;
    int width, hours = take_digits(scan, digits == 3 ? 1 : 2, &width);
    take_mark(scan, ':');
    int minutes = take_digits(scan, 2, &width);
    bool first = !scan->has_numeric_offset;
    scan->has_numeric_offset = scan->written->has_offset = true;
    scan->written->abbreviation = NULL;
    scan->written->offset = sign * ((int64_t)hours * HOUR + minutes * MINUTE);
    return first && digits <= 4 && width != 1 && hours < 24 && minutes < 60;
}

static bool scan_number(Scan *scan) {
    size_t digits = 1;
    while (is_digit(peek(scan, digits)))
        digits++;
    if (!scan->written->has_clock && (date_is_complete(scan) || (digits <= 2 && peek(scan, digits) == ':')))
        return scan_clock(scan);
    if (date_is_complete(scan))
        return false;
    if (scan->count == 0 && !scan->month && (digits == 8 || digits == 14)) {
        for (; scan->count < 3; scan->count++)
            scan->numbers[scan->count] = take_digits(scan, scan->count ? 2 : 4, &scan->widths[scan->count]);
        return scan->numbers[0] >= 1900 && scan->numbers[0] < 2200;
    }
    scan->numbers[scan->count] = take_digits(scan, 4, &scan->widths[scan->count]);
    scan->count++;
    return digits <= 2 || digits == 4;
}

static bool scan_meridiem(Scan *scan, bool afternoon) {
    WrittenTime *written = scan->written;
    if (scan->has_meridiem || (written->clock >= 13 * HOUR && !afternoon))
        return false;
    scan->has_meridiem = true;
    written->clock = written->clock % (12 * HOUR) + (afternoon ? 12 * HOUR : 0);
    return true;
}

/* The length of a no-break space here, as some systems write before AM, or 0. */
static size_t wide_space(const Scan *scan) {
    if (peek(scan, 0) == '\xc2' && peek(scan, 1) == '\xa0')
        return 2;
    return peek(scan, 0) == '\xe2' && peek(scan, 1) == '\x80' && peek(scan, 2) == '\xaf' ? 3 : 0;
}

static bool at_letter(const Scan *scan) {
    unsigned char c = (unsigned char)peek(scan, 0);
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= 128 && !wide_space(scan));
}

static bool scan_word(Scan *scan) {
    Name lower = {0};
    Str word = {lower, 0};
    for (; at_letter(scan); scan->at++) {
        if (word.length + 1 == sizeof lower)
            return false;
        lower[word.length++] = *scan->at & 0x80 ? *scan->at : (char)(*scan->at | 32);
    }
    WrittenTime *written = scan->written;
    char initial = lower[0];
    if (written->has_clock && (initial == 'a' || initial == 'p')) {
        bool dotted = word.length == 1 && peek(scan, 0) == '.' && (peek(scan, 1) | 32) == 'm';
        scan->at += dotted ? 2 : 0;
        if (dotted || IS_LISTED(MERIDIEMS, word, false))
            return scan_meridiem(scan, initial == 'p');
    }
    if (written->has_clock && IS_LISTED(UTC_NAMES, word, false))
        return written->has_offset = true;
    const ZoneAbbreviation *abbreviation = written->has_clock ? zone_abbreviation_find(word) : NULL;
    if (abbreviation && !written->has_offset) {
        written->abbreviation = abbreviation;
        written->offset = (int64_t)abbreviation->minutes * MINUTE;
    }
    if (abbreviation)
        return written->has_offset = true;
    if (IS_LISTED(FILLERS, word, false) || IS_LISTED(WEEKDAYS, word, true))
        return true;
    for (int i = 0; !scan->month && scan->count < 3 && i < 12; i++) {
        if (IS_LISTED(MONTHS[i], word, true)) {
            scan->month = i + 1;
            return true;
        }
    }
    return false;
}

static bool scan_piece(Scan *scan) {
    char c = *scan->at;
    if (is_digit(c))
        return scan_number(scan);
    if (at_letter(scan))
        return scan_word(scan);
    if (scan->written->has_clock && (take_mark(scan, '+') || take_mark(scan, '-')))
        return scan_offset(scan, c == '-' ? -1 : 1);
    /* The zone's name after its offset, as Java and JavaScript write it. */
    if (scan->written->has_offset &&
        ((c == '[' && scan->end[-1] == ']') || (c == '(' && scan->end[-1] == ')'))) {
        scan->at = scan->end;
        return true;
    }
    size_t wide = wide_space(scan);
    scan->at += wide ? wide : 1;
    scan->dashes |= c == '-' && scan->count == 1;
    return wide || c == '-' || c == ' ' || c == '/' || c == '.' || c == ',';
}

/* Two digits are 1969 to 2068, as in POSIX. */
static int full_year(int year) {
    return year + (year < 69 ? 2000 : 1900);
}

static bool arrange_date(const Scan *scan) {
    WrittenTime *written = scan->written;
    int last = scan->count - 1;
    bool year_first = scan->widths[0] == 4;
    int year_at = year_first ? 0 : last, year = scan->numbers[year_at];
    if (scan->widths[year_at] == 1 || scan->widths[last - year_at] == 4)
        return false;
    if (!year_first && !scan->month) {
        written->needs_order = true;
        written->year_is_unsure = scan->dashes && scan->widths[0] == 2 && scan->widths[2] == 2;
        written->year_is_last = scan->widths[2] == 4;
        written->parts[0] = scan->numbers[0];
        written->parts[1] = scan->numbers[1];
        written->parts[2] = scan->widths[2] == 2 ? full_year(year) : year;
        return scan->widths[1] <= 2;
    }
    written->parts[0] = scan->widths[year_at] == 2 ? full_year(year) : year;
    written->parts[1] = scan->month ? scan->month : scan->numbers[1];
    written->parts[2] = scan->numbers[last - year_at];
    return true;
}

bool written_time_parse(Str text, WrittenTime *written) {
    *written = (WrittenTime){0};
    if (text.length < 6 || text.length > 100)
        return false;
    Scan scan = {.at = text.data, .end = text.data + text.length, .written = written};
    while (scan.at < scan.end)
        if (!scan_piece(&scan))
            return false;
    return date_is_complete(&scan) && arrange_date(&scan);
}

bool written_time_resolve(const WrittenTime *written, DateOrder order, int64_t *time) {
    const int *parts = written->parts;
    int year = parts[0], month = parts[1], day = parts[2];
    if (written->needs_order && order == DATE_ORDER_YEAR_FIRST) {
        if (written->year_is_last)
            return false;
        year = full_year(parts[0]);
        day = parts[2] % 100;
    } else if (written->needs_order) {
        year = parts[2];
        month = parts[order == DATE_ORDER_MONTH_FIRST ? 0 : 1];
        day = parts[order == DATE_ORDER_MONTH_FIRST ? 1 : 0];
    }
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    int64_t midnight = (int64_t)timegm(&date) * SECOND;
    /* timegm() moves a day that the calendar lacks into another month. */
    if (year < 1 || date.tm_mon != month - 1 || date.tm_mday != day)
        return false;
    *time = midnight + written->clock - written->offset;
    return *time >= TIME_MIN && *time <= TIME_MAX;
}
