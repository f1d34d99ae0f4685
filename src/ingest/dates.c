#include "dates.h"

#include "kindred/document/calendar.h"
#include "kindred/document/time.h"

#include <math.h>
#include <stdio.h>

enum { COLUMN_NAME_SIZE = 128, SPREADSHEET_DAYS_TO_1970 = 25569 };

Status dates_open(Reader *reader) {
    const IngestOptions *options = reader->request.options;
    reader->date_order = options->date_order == OPTION_UNSET ? reader->request.schema->date_order
                                                             : (DateOrder)(options->date_order + 1);
    return options->tz ? calendar_open(options->tz, &reader->zone) : STATUS_OK;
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
    if (*evidence->day_first && *evidence->month_first)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_dates", "date_order",
            "`%.*s` has the day first in `%s` but the month first in `%s`. Write them one way, or "
            "choose with `date_order=day_first` or `date_order=month_first`.",
            STR_ARG(column), evidence->day_first, evidence->month_first);
    if (evidence->year_is_unsure || (*evidence->unsure && !*evidence->day_first && !*evidence->month_first))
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

/* A time that the clocks repeat or skip takes the offset from before the change. */
static int64_t local_to_utc(Reader *reader, int64_t local) {
    if (!reader->zone) {
        reader->assumed_utc = true;
        return local;
    }
    UErrorCode error = U_ZERO_ERROR;
    int32_t standard = 0, summer = 0;
    ucal_setMillis(reader->zone, (UDate)local, &error);
    ucal_getTimeZoneOffsetFromLocal(reader->zone, UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, &standard,
                                    &summer, &error);
    return local - standard - summer;
}

static Status refuse_time(Str column, Str value, const char *why) {
    char field[COLUMN_NAME_SIZE];
    str_copy_valid(field, sizeof field, column);
    return FAIL_FIELD(STATUS_INVALID, "invalid_timestamp", field, "`%.*s` in `%s` %s", STR_ARG(value), field,
                      why);
}

static Status set_counted_time(Reader *reader, Str column, Str value, double number) {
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
    reader->document.timestamp =
        unit == EPOCH_SPREADSHEET ? local_to_utc(reader, (int64_t)time) : (int64_t)time;
    return STATUS_OK;
}

Status record_set_time(Reader *reader, Str column, Str value, const WrittenTime *written) {
    static const char *const misfits[] = {
        [DATE_ORDER_UNKNOWN] = "is not a day of the calendar.",
        [DATE_ORDER_DAY_FIRST] = "is not a date with the month second. Another order takes `date_order=`.",
        [DATE_ORDER_MONTH_FIRST] = "is not a date with the month first. Another order takes `date_order=`.",
        [DATE_ORDER_YEAR_FIRST] = "is not a date with the year first. Another order takes `date_order=`.",
    };
    double number;
    int64_t time;
    bool counted = reader->request.options->epoch != OPTION_UNSET && cell_is_digits(value);
    if (counted || !written) {
        if (parse_count(value, &number))
            return set_counted_time(reader, column, value, number);
        return refuse_time(column, value,
                           "is not a time. Write it like 2024-03-01T08:00:00Z or as epoch seconds, "
                           "or name another column, or `none`, with `time_field=`.");
    }
    if (!written_time_resolve(written, reader->date_order, &time))
        return refuse_time(column, value,
                           misfits[written->needs_order ? reader->date_order : DATE_ORDER_UNKNOWN]);
    if (written->needs_order && !reader->request.schema->date_order)
        reader->request.schema->date_order = reader->date_order;
    reader->document.timestamp = written->has_offset ? time : local_to_utc(reader, time);
    return STATUS_OK;
}
