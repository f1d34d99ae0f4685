#include "support/unit.h"

#include "kindred/base/random.h"
#include "kindred/document/dataset.h"
#include "kindred/document/date_parser.h"
#include "kindred/document/field.h"
#include "kindred/document/filter.h"
#include "kindred/document/time.h"

#include <stdio.h>
#include <time.h>

TEST(numbers_agree_with_the_c_library) {
    Random random = {1};
    for (int i = 0; i < 60000; i++) {
        char text[64], shortest[NUMBER_TEXT_SIZE];
        double value = random_normal(&random) * pow(10, (double)random_below(&random, 50) - 25), parsed, back;
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", 1 + (int)random_below(&random, 20), value);
        assert_true(number_parse(str_from(text), &parsed));
        assert_true(parsed == strtod(text, NULL));
        assert_true(number_parse(number_format(parsed, shortest), &back) && back == parsed);
        char *point = strchr(text, '.');
        if (point)
            *point = ',';
        assert_true(number_value(str_from(text), ',') == parsed);
    }
    char text[NUMBER_TEXT_SIZE];
    assert_string_equal(number_format(0.1, text).data, "0.1");
    assert_string_equal(number_format(-1200, text).data, "-1200");
    assert_string_equal(number_format(0.1 + 0.2, text).data, "0.30000000000000004");
    const char *refused[] = {"",    "-",     ".",  "1e", "1e+", "0x10",        "nan",
                             "inf", "1e999", " 1", "1 ", "1,5", "0.1234567:9", "0.123/5678"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_parse(str_from(refused[i]), &(double){0}));
}

TEST(times_agree_with_the_c_library) {
    Random random = {2};
    for (int i = 0; i < 20000; i++) {
        time_t seconds = TIME_MIN / 1000 + (int64_t)(random_next(&random) % ((TIME_MAX - TIME_MIN) / 1000));
        struct tm parts;
        char expected[64], text[TIME_TEXT_SIZE];
        gmtime_r(&seconds, &parts);
        snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900,
                 parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
        assert_string_equal(time_format(seconds * 1000, text).data, expected);
        int64_t time;
        assert_ok(time_parse("from", time_format(seconds * 1000 + i % 1000, text), &time));
        assert_int_equal(time, seconds * 1000 + i % 1000);
    }
}

TEST(one_moment_in_many_spellings) {
    const char *spellings[] = {"2023-01-09T13:30:00Z",
                               "2023-01-09t13:30:00.000000z",
                               "2023-01-09 13:30",
                               "2023/1/9 13:30:00 UTC",
                               "2023-01-09T05:30:00-08:00",
                               "2023-01-09 19:00:00 +0530",
                               "2023-01-09 14:30:00+01",
                               "20230109T133000Z",
                               "20230109133000",
                               "Mon Jan 09 13:30:00 +0000 2023",
                               "Mon, 09 Jan 2023 08:30:00 EST",
                               "09-Jan-2023 01:30PM",
                               "9-Jan-23 13:30",
                               "January 9th, 2023 at 1:30 p.m.",
                               "Jan 9, 2023, 1:30\u202fPM",
                               "9. Januar 2023 um 13.30 Uhr",
                               "9 janv. 2023 13h30",
                               "9 de enero de 2023 13:30",
                               "09.01.2023 13:30",
                               "9/1/23 1:30:00 pm",
                               "2023-01-09T14:30:00+01:00[Europe/Paris]",
                               "Mon Jan 09 2023 14:30:00 GMT+0100 (Central European Time)"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        WrittenTime written;
        int64_t time = 0;
        if (!written_time_parse(str_from(spellings[i]), &written) ||
            !written_time_resolve(&written, DATE_ORDER_DAY_FIRST, &time) || time != 1673271000000)
            fail_msg("%s gave %lld", spellings[i], (long long)time);
    }
}

TEST(bounds_are_never_guessed) {
    int64_t time;
    assert_ok(time_parse("to", STR("2023-01-09T14:30:00 01:00"), &time));
    assert_int_equal(time, 1673271000000);
    assert_ok(time_parse("to", STR("86400000000"), &time));
    assert_int_equal(time, 86400000000);
    const char *refused[] = {"",
                             "october",
                             "2023-02-29",
                             "2023-13-01",
                             "01/02/2023",
                             "2023-01-09T25:00",
                             "2023-01",
                             "2023-01-09 10:61",
                             "2023-01-09 14:00 AM",
                             "2023-01-09 10:00 IST",
                             "1e30",
                             "1700000000",
                             "2024",
                             "1.5"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_fails(time_parse("to", str_from(refused[i]), &time), "invalid_option");
}

TEST(durations) {
    int64_t length;
    char text[DURATION_TEXT_SIZE];
    assert_ok(duration_parse("retain", STR("1h30m"), &length));
    assert_int_equal(length, 5400000);
    assert_string_equal(duration_format(length, text).data, "90m");
    assert_ok(duration_parse("retain", STR("2w"), &length));
    assert_string_equal(duration_format(length, text).data, "14d");
    const char *refused[] = {"", "90", "d", "0s", "-1d", "1.5h", "1y", "999999999999w"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_fails(duration_parse("retain", str_from(refused[i]), &length), "invalid_option");
}

static bool matches(const Filter *filter, const Document *document) {
    bool found;
    assert_ok(filter_matches(filter, document, &found));
    return found;
}

static bool passes(const char *name, const char *value, const Document *document) {
    SCOPED(arena_free) Arena arena = {0};
    Filter filter = FILTER_ALL;
    bool taken;
    assert_ok(filter_parse_option(&arena, &filter, name, str_from(value), &taken));
    assert_true(taken && !filter_is_empty(&filter));
    return matches(&filter, document);
}

TEST(filters) {
    Field fields[] = {{STR("stars"), FIELD_NUMBER, 5},
                      {STR("ok"), FIELD_BOOLEAN, 1},
                      {STR("zip"), FIELD_TEXT, 0, STR("007")}};
    Document document = {STR("a"), STR("Lost #Baggage in ZÜRICH, 行李丢了"), 10000000000, fields, 3};
    const struct {
        const char *name, *value;
        bool passes;
    } cases[] = {{"from", "10000000000", true}, {"from", "10000000001", false},
                 {"to", "10000000000", false},  {"to", "10000000001", true},
                 {"where.stars", "5.0", true},  {"where.stars", "4", false},
                 {"where.ok", "true", true},    {"where.zip", "7", false},
                 {"where.zip", "007", true},    {"where.id", "a", true},
                 {"where.other", "a", false},   {"q", "zürich  LOST", true},
                 {"q", "lost found", false},    {"q", "bag", false},
                 {"q", "bag*", true},           {"q", "#baggage", true},
                 {"q", "李丢", true},           {"q", "\"in zürich\"", true},
                 {"q", "\"zürich in\"", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (passes(cases[i].name, cases[i].value, &document) != cases[i].passes)
            fail_msg("%s=%s", cases[i].name, cases[i].value);
    document.timestamp = TIME_NONE;
    assert_false(passes("to", "50000000000", &document) || passes("from", "0", &document));

    SCOPED(arena_free) Arena arena = {0};
    Filter filter = FILTER_ALL;
    for (const char *digit = "12345"; *digit; digit++) {
        assert_ok(filter_add_value(&arena, &filter, STR("stars"), (Str){digit, 1}));
        assert_int_equal(matches(&filter, &document), *digit == '5');
    }
    assert_ok(filter_add_value(&arena, &filter, STR("absent"), (Str){0}));
    assert_true(matches(&filter, &document));
    assert_fails(filter_check(&(Filter){.from = 2, .to = 1}), "invalid_option");
}

TEST(a_dataset_holds_columns_counts_and_vectors) {
    ColumnRequest wanted[] = {{"x", false}, {"x", true}};
    DatasetParts parts = {true, true, true, true, wanted, 2};
    Field ten = {STR("x"), FIELD_NUMBER, 10}, nine = {STR("x"), FIELD_NUMBER, 9},
          word = {STR("x"), FIELD_TEXT, 0, STR("many")};
    TermCount counts[] = {{STR("a"), 2}, {STR("b"), 3}};
    float vector[] = {1, 2, 3};
    Document documents[] = {{STR("0"), STR("first"), 5, &word, 1},
                            {STR("1"), {0}, 6, &ten, 1, counts, 2, vector, 2},
                            {STR("2"), STR(""), 7, &nine, 1, counts + 1, 1},
                            {STR("3")}};
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset;
    assert_ok(dataset_builder_create(&parts, 0, &builder));
    for (size_t d = 0; d < COUNT_OF(documents); d++)
        assert_ok(dataset_builder_add(builder, &documents[d]));
    assert_fails(dataset_builder_add(builder, &(Document){.vector = vector, .dimensions = 3}),
                 "vector_length");
    assert_ok(dataset_builder_finish(builder, &arena, &dataset));
    dataset_builder_free(&builder);

    assert_int_equal(dataset.count, 4);
    assert_string_equal(dataset.texts[0].data, "first");
    assert_true(!dataset.texts[1].data && dataset.texts[2].data && dataset.timestamps[2] == 7);
    const double *numbers = dataset_column(&dataset, "x", false)->numbers;
    assert_true(isnan(numbers[0]) && numbers[1] == 10 && numbers[2] == 9 && isnan(numbers[3]));
    const Column *categories = dataset_column(&dataset, "x", true);
    assert_memory_equal(categories->codes, ((int32_t[]){2, 1, 0, -1}), 4 * sizeof(int32_t));
    assert_string_equal(categories->levels[1].data, "10");
    assert_memory_equal(dataset.counts.starts, ((size_t[]){0, 0, 2, 3, 3}), 5 * sizeof(size_t));
    assert_string_equal(dataset.counts.names[dataset.counts.terms[2]].data, "b");
    assert_true(isnan(dataset.vectors[0]) && dataset.vectors[3] == 2 && isnan(dataset.vectors[4]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(times_agree_with_the_c_library),
        cmocka_unit_test(one_moment_in_many_spellings),
        cmocka_unit_test(bounds_are_never_guessed),
        cmocka_unit_test(durations),
        cmocka_unit_test(filters),
        cmocka_unit_test(a_dataset_holds_columns_counts_and_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
