/* Reads TZif files (RFC 9636). The C library has one zone for the whole process, and ICU's rules are as old
 * as its release. */
#include "kindred/document/zone.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>
#include <unistd.h>

enum {
    NAME_SIZE = 64,
    FILE_SIZE = 16 << 10,
    HEADER_SIZE = 44,
    TYPE_SIZE = 6,
    HOUR_SECONDS = 3600,
    DAY_SECONDS = 24 * HOUR_SECONDS
};

typedef struct {
    int64_t offset; /* seconds */
    Str abbreviation;
} Period;

/* Each year, on a weekday (0 is Sunday) of a week (5 is the last) of a month, by the clock before it. */
typedef struct {
    int month, week, weekday;
    int64_t clock;
} Change;

struct Zone {
    size_t count; /* of transitions */
    const char *times, *abbreviations;
    const uint8_t *type_after, *types; /* NULL for a fixed offset, which is `standard` */
    bool has_yearly_rule;              /* for what follows the last transition */
    Period standard, summer;
    Change to_summer, to_standard;
    char file[FILE_SIZE + 1];
};

static uint32_t read_32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

static int64_t transition(const Zone *zone, size_t index) {
    uint64_t value;
    memcpy(&value, zone->times + index * sizeof value, sizeof value);
    return (int64_t)be64toh(value);
}

static int take_number(const char **at, int most_digits) {
    int value = 0;
    for (; most_digits && isdigit((uint8_t) * *at); most_digits--)
        value = value * 10 + *(*at)++ - '0';
    return value;
}

static bool take(const char **at, char wanted) {
    bool found = **at == wanted;
    *at += found;
    return found;
}

/* [-]h[:mm[:ss]] */
static int64_t take_clock(const char **at) {
    int64_t sign = take(at, '-') ? -1 : 1, seconds = (int64_t)take_number(at, 3) * HOUR_SECONDS;
    for (int64_t unit = 60; unit && take(at, ':'); unit /= 60)
        seconds += take_number(at, 2) * unit;
    return sign * seconds;
}

/* CET-1 or <+03>-3, whose offsets count westwards. */
static Period take_period(const char **at, int64_t usual_offset) {
    bool quoted = take(at, '<');
    Str name = {*at, strcspn(*at, quoted ? ">" : "0123456789-,")};
    *at += name.length;
    take(at, '>');
    return (Period){**at == ',' ? usual_offset : -take_clock(at), name};
}

/* ,M3.5.0/3 */
static bool take_change(const char **at, Change *change) {
    if (!take(at, ',') || !take(at, 'M'))
        return false;
    change->month = take_number(at, 2);
    change->week = take(at, '.') ? take_number(at, 1) : 0;
    change->weekday = take(at, '.') ? take_number(at, 1) : 0;
    change->clock = take(at, '/') ? take_clock(at) : (int64_t)2 * HOUR_SECONDS;
    return true;
}

/* Without changes in this form, the last transition's offset holds for good. */
static void read_yearly_rule(Zone *zone, const char *at) {
    zone->standard = take_period(&at, 0);
    zone->summer = take_period(&at, zone->standard.offset + HOUR_SECONDS);
    zone->has_yearly_rule = take_change(&at, &zone->to_summer) && take_change(&at, &zone->to_standard);
}

typedef struct {
    uint64_t transitions, types, size;
} Block;

/* From byte 20 come six counts: UT flags, standard flags, leap seconds, transitions, types and abbreviation
 * bytes. */
static Block read_header(const char *header, uint64_t time_size) {
    uint64_t flags = (uint64_t)read_32(header + 20) + read_32(header + 24), leaps = read_32(header + 28);
    Block block = {read_32(header + 32), read_32(header + 36)};
    block.size = HEADER_SIZE + block.transitions * (time_size + 1) + block.types * TYPE_SIZE +
                 read_32(header + 40) + leaps * (time_size + 4) + flags;
    return block;
}

/* A block with 32-bit times comes first, then the one with 64, then the yearly rule on a line of its own. */
static bool read_rules(Zone *zone, size_t size) {
    uint64_t start = read_header(zone->file, 4).size;
    if (memcmp(zone->file, "TZif", 4) != 0 || start + HEADER_SIZE > size)
        return false;
    Block block = read_header(zone->file + start, 8);
    if (!block.types || start + block.size >= size)
        return false;
    zone->count = block.transitions;
    zone->times = zone->file + start + HEADER_SIZE;
    zone->type_after = (const uint8_t *)zone->times + 8 * zone->count;
    zone->types = zone->type_after + zone->count;
    zone->abbreviations = (const char *)zone->types + TYPE_SIZE * block.types;
    for (size_t i = 0; i < zone->count; i++)
        if (zone->type_after[i] >= block.types)
            return false;
    read_yearly_rule(zone, zone->file + start + block.size + 1);
    return zone->abbreviations + UINT8_MAX < zone->file + FILE_SIZE;
}

/* Zones begin with a capital, unlike the folder's other files, and with no dot a name cannot leave it. */
static Status read_file(const char *name, Zone *zone, bool *found) {
    char path[sizeof "/usr/share/zoneinfo/" + NAME_SIZE];
    if (!isupper((uint8_t)*name) || strchr(name, '.'))
        return STATUS_OK;
    snprintf(path, sizeof path, "/usr/share/zoneinfo/%s", name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, zone->file, FILE_SIZE);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (size < 0 && (cause == ENOENT || cause == ENOTDIR || cause == EISDIR))
        return STATUS_OK;
    *found = size >= 0 && read_rules(zone, (size_t)size);
    return *found ? STATUS_OK
                  : FAIL(STATUS_INTERNAL, "calendar_failure", "The time zone in %s could not be read.", path);
}

/* UTC, +05:30, -0800 or GMT+1. A query string turns the + into a space. */
static bool read_offset(const char *at, int64_t *offset) {
    bool named = strncasecmp(at, "UTC", 3) == 0 || strncasecmp(at, "GMT", 3) == 0;
    at += named ? 3 : 0;
    int sign = take(&at, '-') ? -1 : take(&at, '+') || take(&at, ' ');
    size_t digits = strspn(at, "0123456789");
    int hours = take_number(&at, digits == 3 ? 1 : 2);
    take(&at, ':');
    size_t minute_digits = strlen(at);
    int minutes = take_number(&at, 2);
    *offset = sign * ((int64_t)hours * HOUR_SECONDS + (int64_t)minutes * 60);
    return !*at && (sign ? digits > 0 : named && !digits) && minute_digits != 1 && hours < 24 && minutes < 60;
}

/* ICU knows the other names of zones, such as US/Eastern and JST, which tzdata may not have. */
static bool find_alias(char name[NAME_SIZE]) {
    UErrorCode error = U_ZERO_ERROR;
    UChar wide[NAME_SIZE], canonical[NAME_SIZE];
    u_strFromUTF8(wide, NAME_SIZE, NULL, name, -1, &error);
    int32_t length = ucal_getCanonicalTimeZoneID(wide, -1, canonical, NAME_SIZE, NULL, &error);
    u_strToUTF8(name, NAME_SIZE - 1, NULL, canonical, length, &error);
    return U_SUCCESS(error);
}

Status zone_open(Str given, Zone **zone) {
    char name[NAME_SIZE];
    str_copy_valid(name, sizeof name, given);
    if (!(*zone = calloc(1, sizeof **zone)))
        return FAIL_NO_MEMORY();
    bool found = read_offset(name, &(*zone)->standard.offset);
    Status status = found ? STATUS_OK : read_file(name, *zone, &found);
    if (status == STATUS_OK && !found && find_alias(name))
        status = read_file(name, *zone, &found);
    if (!found)
        zone_close(zone);
    return status;
}

void zone_close(Zone **zone) {
    free(*zone);
    *zone = NULL;
}

bool zone_is_fixed(const Zone *zone) {
    return !zone->types;
}

/* As local seconds. `year` counts from 1900. */
static int64_t change_in(const Change *change, int year) {
    bool from_end = change->week == 5;
    struct tm week = {.tm_year = year,
                      .tm_mon = change->month - !from_end,
                      .tm_mday = from_end ? -6 : 7 * change->week - 6};
    int64_t start = timegm(&week);
    return start + (int64_t)((change->weekday + 7 - week.tm_wday) % 7) * DAY_SECONDS + change->clock;
}

static Period period_by_rule(const Zone *zone, time_t second) {
    struct tm date = {0};
    gmtime_r(&second, &date);
    int64_t start = change_in(&zone->to_summer, date.tm_year) - zone->standard.offset;
    int64_t end = change_in(&zone->to_standard, date.tm_year) - zone->summer.offset;
    bool summer = start < end ? second >= start && second < end : second >= start || second < end;
    return summer ? zone->summer : zone->standard;
}

static Period period_at(const Zone *zone, int64_t time) {
    if (zone_is_fixed(zone))
        return zone->standard;
    int64_t second = time / 1000 - (time % 1000 < 0);
    size_t passed = 0;
    for (size_t end = zone->count; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (transition(zone, middle) <= second)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->count && zone->has_yearly_rule)
        return period_by_rule(zone, second);
    const uint8_t *type = zone->types + (size_t)TYPE_SIZE * (passed ? zone->type_after[passed - 1] : 0);
    return (Period){(int32_t)read_32(type), str_from(zone->abbreviations + type[5])};
}

int64_t zone_offset(const Zone *zone, int64_t time) {
    return period_at(zone, time).offset * 1000;
}

int64_t zone_to_utc(const Zone *zone, int64_t local) {
    int64_t before = zone_offset(zone, local - DAY_SECONDS * INT64_C(1000));
    if (zone_offset(zone, local - before) == before)
        return local - before;
    int64_t after = zone_offset(zone, local + DAY_SECONDS * INT64_C(1000));
    return local - (zone_offset(zone, local - after) == after ? after : before);
}

bool zone_abbreviation_offset(const Zone *zone, const char *abbreviation, int64_t time, int64_t *offset) {
    static const int64_t days_away[] = {0, -91, 91, -182, 182};
    size_t length = strlen(abbreviation);
    for (size_t i = 0; i < COUNT_OF(days_away); i++) {
        Period period = period_at(zone, time + days_away[i] * DAY_SECONDS * 1000);
        if (period.abbreviation.length == length &&
            strncasecmp(period.abbreviation.data, abbreviation, length) == 0) {
            *offset = period.offset * 1000;
            return true;
        }
    }
    return false;
}
