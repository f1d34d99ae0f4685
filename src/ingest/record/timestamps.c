#include "timestamps.h"

#include "kindred/document/calendar.h"
#include "kindred/document/time.h"

#include <math.h>

enum { COLUMN_NAME_SIZE = 128, LONGEST_TIME = 100, SPREADSHEET_DAYS_TO_1970 = 25569 };

Status dates_open(Ingest *ingest) {
    const IngestOptions *options = ingest->request.options;
    ingest->date_order = options->date_order == OPTION_UNSET ? ingest->request.schema->date_order
                                                             : (DateOrder)(options->date_order + 1);
    return options->tz ? calendar_open(options->tz, &ingest->zone) : STATUS_OK;
}

void dates_close(Ingest *ingest) {
    zone_close(&ingest->zone);
    for (size_t i = 0; i < ingest->zones.keys.count; i++)
        zone_close(&(Zone *){BUFFER_ITEMS(&ingest->zones.values, MapValue)[i].pointer});
    str_map_free(&ingest->zones);
}

static bool parse_epoch_number(Str value, double *number) {
    Field field;
    bool parsed = cell_number(value, DECIMAL_POINT, &field) || cell_number(value, DECIMAL_COMMA, &field);
    *number = parsed ? field.number : 0;
    return parsed;
}

/* For times from 1973 on, the units' ranges do not overlap, so a number's size tells its unit. */
static int epoch_by_size(double number) {
    return number < 1e8    ? OPTION_UNSET
           : number < 1e11 ? EPOCH_SECONDS
           : number < 1e14 ? EPOCH_MILLISECONDS
           : number < 1e17 ? EPOCH_MICROSECONDS
                           : EPOCH_NANOSECONDS;
}

bool reads_as_time(const Ingest *ingest, Str value) {
    WrittenTime written;
    double number;
    return written_time_parse(value, &written) ||
           (parse_epoch_number(value, &number) &&
            (ingest->request.options->epoch != OPTION_UNSET || epoch_by_size(number) != OPTION_UNSET));
}

bool is_time_of_day(Str value) {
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
        year |= starts_with(four, STR("20")) && cell_is_digits(four);
        clock |= four.data[1] == ':' && is_time_of_day(four) && cell_is_digits((Str){four.data + 2, 2});
    }
    return (year && clock) || written_time_parse(value, &written);
}

bool is_spreadsheet_day(Str value) {
    double days; /* from 1982 to 2064 */
    return parse_epoch_number(value, &days) && days >= 30000 && days < 60000;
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

Status dates_settle(Ingest *ingest, const DateEvidence *evidence, Str column) {
    if (ingest->date_order)
        return STATUS_OK;
    bool conflicting = *evidence->day_first && *evidence->month_first;
    ingest->column_is_ambiguous = conflicting || evidence->year_is_unsure ||
                                  (*evidence->unsure && !*evidence->day_first && !*evidence->month_first);
    if (conflicting)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_dates", "date_order",
            "`%.*s` has the day first in `%s` but the month first in `%s`. Write them one way, or "
            "choose with `date_order=day_first` or `date_order=month_first`.",
            STR_ARG(column), evidence->day_first, evidence->month_first);
    if (ingest->column_is_ambiguous)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_dates", "date_order",
            "The dates in `%.*s`, such as `%s`, do not show which number is the day. Say so with "
            "`date_order=day_first` or `date_order=month_first`%s.",
            STR_ARG(column), evidence->unsure, evidence->year_is_unsure ? " or `date_order=year_first`" : "");
    ingest->date_order = *evidence->day_first     ? DATE_ORDER_DAY_FIRST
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

static Status set_epoch_time(Ingest *ingest, const TimeValue *given, double number) {
    Str column = given->column, value = given->value;
    static const double milliseconds[] = {1e3, 1, 1e-3, 1e-6};
    int unit = ingest->request.options->epoch;
    if (unit == OPTION_UNSET)
        unit = ingest->read_spreadsheet_days ? EPOCH_SPREADSHEET
               : number == 0                 ? EPOCH_SECONDS
                                             : epoch_by_size(number);
    if (unit == OPTION_UNSET)
        return refuse_time(
            column, value,
            "is too small a number to show its unit. Say it with `epoch=seconds`, "
            "`milliseconds` or `spreadsheet`, or keep the column as a field with `time_field=none`.");
    if (cell_is_rounded(value) && value.length < 14 && ingest->request.options->epoch == OPTION_UNSET)
        return refuse_time(column, value,
                           "seems to have been rounded, as spreadsheets do. Export it again, or "
                           "take it as it is by naming its unit with `epoch=`.");
    /* Spreadsheets keep too few decimals of a day for anything finer than seconds. */
    double time = unit == EPOCH_SPREADSHEET ? round((number - SPREADSHEET_DAYS_TO_1970) * 86400) * 1000
                                            : round(number * milliseconds[unit]);
    if (time < (double)TIME_MIN || time > (double)TIME_MAX)
        return refuse_time(column, value,
                           "is not between the years 1 and 9999. Name its unit with `epoch=`.");
    ingest->document.timestamp = (int64_t)time;
    return unit == EPOCH_SPREADSHEET ? record_set_local_time(ingest, given, NULL, (int64_t)time) : STATUS_OK;
}

Status time_add_clock(Ingest *ingest, TimeValue *time, Str clock) {
    ingest->joined_time.length = 0;
    buffer_printf(&ingest->joined_time, "%.*s %.*s", STR_ARG(time->value), STR_ARG(clock));
    TRY(buffer_status(&ingest->joined_time));
    time->value = buffer_str(&ingest->joined_time);
    time->is_written = written_time_parse(time->value, &time->written);
    return STATUS_OK;
}

Status record_set_time(Ingest *ingest, const TimeValue *given) {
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
    bool counted = ingest->request.options->epoch != OPTION_UNSET && cell_is_digits(value);
    if (counted || !given->is_written) {
        if (parse_epoch_number(value, &number))
            return set_epoch_time(ingest, given, number);
        return refuse_time(column, value,
                           "is not a time. Write it like 2024-03-01T08:00:00Z or as epoch seconds, "
                           "or name another column, or `none`, with `time_field=`.");
    }
    if (!written_time_resolve(written, ingest->date_order, &time))
        return refuse_time(column, value,
                           misfits[written->needs_order ? ingest->date_order : DATE_ORDER_UNKNOWN]);
    if (written->needs_order && !ingest->request.schema->date_order)
        ingest->request.schema->date_order = ingest->date_order;
    ingest->document.timestamp = time;
    return time_lacks_zone(given)
               ? record_set_local_time(ingest, given, written->abbreviation, time + written->offset)
               : STATUS_OK;
}
