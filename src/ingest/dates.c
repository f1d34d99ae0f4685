#include "dates.h"

#include "local_times.h"

#include "kindred/document/calendar.h"
#include "kindred/document/time.h"

#include <math.h>
#include <stdio.h>

enum { COLUMN_NAME_SIZE = 128, LONGEST_TIME = 100, SPREADSHEET_DAYS_TO_1970 = 25569 };

Status dates_open(Reader *reader) {
    const IngestOptions *options = reader->request.options;
    reader->date_order = options->date_order == OPTION_UNSET ? reader->request.schema->date_order
                                                             : (DateOrder)(options->date_order + 1);
    return options->tz ? calendar_open(options->tz, &reader->zone) : STATUS_OK;
}

void dates_close(Reader *reader) {
    zone_close(&reader->zone);
    for (size_t i = 0; i < BUFFER_COUNT(&reader->zones, Zone *); i++)
        zone_close(&BUFFER_ITEMS(&reader->zones, Zone *)[i]);
    buffer_free(&reader->zones);
    interner_free(&reader->zone_names);
}

static bool parse_count(Str value, double *number) {
    Field field;
    bool parsed = cell_number(value, DECIMAL_POINT, &field) || cell_number(value, DECIMAL_COMMA, &field);
    *number = parsed ? field.number : 0;
    return parsed;
}

/* From 1973 on, each unit has sizes of its own. */
static int epoch_by_size(double number) {
    return number < 1e8    ? OPTION_UNSET
           : number < 1e11 ? EPOCH_SECONDS
           : number < 1e14 ? EPOCH_MILLISECONDS
           : number < 1e17 ? EPOCH_MICROSECONDS
                           : EPOCH_NANOSECONDS;
}

bool looks_like_time(const Reader *reader, Str value) {
    WrittenTime written;
    double number;
    return written_time_parse(value, &written) ||
           (parse_count(value, &number) &&
            (reader->request.options->epoch != OPTION_UNSET || epoch_by_size(number) != OPTION_UNSET));
}

bool looks_like_clock(Str value) {
    return value.length >= 4 && value.length <= 20 && cell_is_digits((Str){value.data, 1}) &&
           memchr(value.data, ':', 3);
}

bool resembles_time(Str value) {
    WrittenTime written;
    if (value.length > LONGEST_TIME || cell_is_digits(value))
        return false;
    bool year = false, clock = false;
    for (size_t at = 0; at + 4 <= value.length; at++) {
        Str four = {value.data + at, 4};
        year |= cell_starts(four, STR("20")) && cell_is_digits(four);
        clock |= four.data[1] == ':' && looks_like_clock(four) && cell_is_digits((Str){four.data + 2, 2});
    }
    return (year && clock) || written_time_parse(value, &written);
}

bool looks_like_serial_day(Str value) {
    double days; /* from 1982 to 2064 */
    return parse_count(value, &days) && days >= 30000 && days < 60000;
}

void dates_observe(DateEvidence *evidence, Str value) {
    WrittenTime written;
    int64_t time;
    if (!written_time_parse(value, &written) || !written.needs_order)
        return;
    bool day_first = written_time_resolve(&written, DATE_ORDER_DAY_FIRST, &time);
    bool month_first = written_time_resolve(&written, DATE_ORDER_MONTH_FIRST, &time);
    if (!written.year_is_unsure && day_first == month_first &&
        (!day_first || written.parts[0] == written.parts[1]))
        return;
    evidence->year_is_unsure |= written.year_is_unsure;
    char *example = written.year_is_unsure || day_first == month_first ? evidence->unsure
                    : day_first                                        ? evidence->day_first
                                                                       : evidence->month_first;
    if (!*example)
        str_copy_valid(example, sizeof evidence->unsure, value);
}

Status dates_settle(Reader *reader, const DateEvidence *evidence, Str column) {
    if (reader->date_order)
        return STATUS_OK;
    bool conflicting = *evidence->day_first && *evidence->month_first;
    reader->column_is_ambiguous = conflicting || evidence->year_is_unsure || (*evidence->unsure && !*evidence->day_first && !*evidence->month_first);
    if (conflicting)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_dates", "date_order",
            "`%.*s` has the day first in `%s` but the month first in `%s`. Write them one way, or "
            "choose with `date_order=day_first` or `date_order=month_first`.",
            STR_ARG(column), evidence->day_first, evidence->month_first);
    if (reader->column_is_ambiguous)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_dates", "date_order",
            "The dates in `%.*s`, such as `%s`, do not show which number is the day. Say so with "
            "`date_order=day_first` or `date_order=month_first`%s.",
            STR_ARG(column), evidence->unsure, evidence->year_is_unsure ? " or `date_order=year_first`" : "");
    reader->date_order = *evidence->day_first     ? DATE_ORDER_DAY_FIRST
                         : *evidence->month_first ? DATE_ORDER_MONTH_FIRST
                                                  : DATE_ORDER_UNKNOWN;
    return STATUS_OK;
}

static Status refuse_time(Str column, Str value, const char *why) {
    char field[COLUMN_NAME_SIZE];
    str_copy_valid(field, sizeof field, column);
    return FAIL_FIELD(STATUS_INVALID, "invalid_timestamp", field, "`%.*s` in `%s` %s", STR_ARG(value), field,
                      why);
}

static Status set_counted_time(Reader *reader, const TimeValue *given, double number) {
    Str column = given->column, value = given->value;
    static const double milliseconds[] = {1e3, 1, 1e-3, 1e-6};
    int unit = reader->request.options->epoch;
    if (unit == OPTION_UNSET)
        unit = reader->read_serial_days ? EPOCH_SPREADSHEET
               : number == 0            ? EPOCH_SECONDS
                                        : epoch_by_size(number);
    if (unit == OPTION_UNSET)
        return refuse_time(
            column, value,
            "is too small a number to show its unit. Say it with `epoch=seconds`, "
            "`milliseconds` or `spreadsheet`, or keep the column as a field with `time_field=none`.");
    if (cell_is_rounded(value) && value.length < 14 && reader->request.options->epoch == OPTION_UNSET)
        return refuse_time(column, value,
                           "seems to have been rounded, as spreadsheets do. Export it again, or "
                           "take it as it is by naming its unit with `epoch=`.");
    /* Spreadsheets keep too few decimals of a day for anything finer than seconds. */
    double time = unit == EPOCH_SPREADSHEET ? round((number - SPREADSHEET_DAYS_TO_1970) * 86400) * 1000
                                            : round(number * milliseconds[unit]);
    if (time < (double)TIME_MIN || time > (double)TIME_MAX)
        return refuse_time(column, value,
                           "is not between the years 1 and 9999. Name its unit with `epoch=`.");
    reader->document.timestamp = (int64_t)time;
    return unit == EPOCH_SPREADSHEET ? record_set_local_time(reader, given, NULL, (int64_t)time) : STATUS_OK;
}

Status time_add_clock(Reader *reader, TimeValue *time, Str clock) {
    reader->joined_time.length = 0;
    buffer_printf(&reader->joined_time, "%.*s %.*s", STR_ARG(time->value), STR_ARG(clock));
    TRY(buffer_status(&reader->joined_time));
    time->value = buffer_str(&reader->joined_time);
    time->is_written = written_time_parse(time->value, &time->written);
    return STATUS_OK;
}

Status record_set_time(Reader *reader, const TimeValue *given) {
    static const char *const misfits[] = {
        [DATE_ORDER_UNKNOWN] = "is not a day of the calendar.",
        [DATE_ORDER_DAY_FIRST] = "is not a date with the month second. Another order takes `date_order=`.",
        [DATE_ORDER_MONTH_FIRST] = "is not a date with the month first. Another order takes `date_order=`.",
        [DATE_ORDER_YEAR_FIRST] = "is not a date with the year first. Another order takes `date_order=`.",
    };
    Str column = given->column, value = given->value;
    const WrittenTime *written = &given->written;
    double number;
    int64_t time;
    bool counted = reader->request.options->epoch != OPTION_UNSET && cell_is_digits(value);
    if (counted || !given->is_written) {
        if (parse_count(value, &number))
            return set_counted_time(reader, given, number);
        return refuse_time(column, value,
                           "is not a time. Write it like 2024-03-01T08:00:00Z or as epoch seconds, "
                           "or name another column, or `none`, with `time_field=`.");
    }
    if (!written_time_resolve(written, reader->date_order, &time))
        return refuse_time(column, value,
                           misfits[written->needs_order ? reader->date_order : DATE_ORDER_UNKNOWN]);
    if (written->needs_order && !reader->request.schema->date_order)
        reader->request.schema->date_order = reader->date_order;
    reader->document.timestamp = time;
    return time_lacks_zone(given)
               ? record_set_local_time(reader, given, written->abbreviation, time + written->offset)
               : STATUS_OK;
}
