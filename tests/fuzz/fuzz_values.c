/* Numbers, times, durations and search words: what is read must read the same once written again. */
#include "fuzz.h"

#include "ingest/values/cell_numbers.h"
#include "kindred/document/field.h"
#include "kindred/document/filter.h"
#include "kindred/document/time.h"

static void check_number(Str text, const char *terminated) {
    char written[NUMBER_TEXT_SIZE];
    double number, again;
    if (number_parse(text, &number))
        REQUIRE(number == strtod(terminated, NULL) && number_parse(number_format(number, written), &again) &&
                again == number);
    Field field;
    NumberStyle style = cell_number_style(text);
    REQUIRE(cell_number(text, DECIMAL_POINT, &field) == (style != NOT_A_NUMBER && style != COMMA_NUMBER));
    REQUIRE(cell_number(text, DECIMAL_COMMA, &field) == (style != NOT_A_NUMBER && style != POINT_NUMBER));
}

static void check_time(Str text) {
    char written[TIME_TEXT_SIZE];
    int64_t time, again;
    if (time_parse("from", text, &time) == STATUS_OK)
        REQUIRE(time_parse("from", time_format(time, written), &again) == STATUS_OK && again == time);
    if (duration_parse("retain", text, &time) == STATUS_OK)
        REQUIRE(duration_parse("retain", duration_format(time, written), &again) == STATUS_OK &&
                again == time);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 120)
        return -1;
    SCOPED(arena_free) Arena arena = {0};
    Str text = {(const char *)data, size}, copy;
    REQUIRE(str_copy(&arena, text, &copy) == STATUS_OK);
    check_number(text, copy.data);
    check_time(text);
    Filter filter = FILTER_ALL;
    bool found;
    if (filter_set_words(&arena, &filter, text) != STATUS_OK)
        return 0;
    REQUIRE(filter_matches(&filter, &(Document){.text = text, .timestamp = TIME_NONE}, &found) == STATUS_OK);
    /* A text finds itself, unless some of it is markup or is negated. */
    REQUIRE(found || memchr(data, '<', size) || memchr(data, '&', size) || memchr(data, '\\', size) ||
            memchr(data, '.', size) || memchr(data, '-', size));
    return 0;
}
