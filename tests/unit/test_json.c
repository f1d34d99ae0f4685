#include "kindred/base/print.h"
#include "kindred/base/random.h"
#include "kindred/document/document.h"
#include "kindred/render/json.h"
#include "support/unit.h"

static void assert_prints(const cJSON *tree, const char *expected) {
    SCOPED(arena_free) Arena arena = {0};
    Str text;
    assert_ok(json_print(&arena, tree, &text));
    assert_string_equal(text.data, expected);
}

static void assert_reads_as(const char *text, const char *expected) {
    SCOPED(json_free) cJSON *tree = NULL;
    assert_ok(json_parse(str_from(text), &tree));
    assert_prints(tree, expected);
}

TEST(values_are_written_exactly_and_briefly) {
    SCOPED(json_free) cJSON *values = json_array();
    json_add_integer(values, NULL, 9007199254740991);
    json_add_float(values, NULL, 0.1f);
    json_add_number(values, NULL, NAN);
    json_add_str(values, NULL, STR("a\0b\"\\\n\x01\xff\xc3\xa9"));
    json_add_str(values, NULL, (Str){0});
    json_add_time(values, NULL, 86400000);
    json_add_time(values, NULL, TIME_NONE);
    json_add_raw(values, NULL, STR("{\"n\":674294161479200769}"));
    assert_prints(values, "[9007199254740991,0.1,null,\"a\\u0000b\\\"\\\\\\n\\u0001\\ufffd\xc3\xa9\",null,"
                          "\"1970-01-02T00:00:00Z\",null,{\"n\":674294161479200769}]");
}

TEST(any_float_reads_back_the_same) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)random_next(&random)}, sizeof value);
        if (!isfinite(value))
            continue;
        SCOPED(buffer_free) Buffer text = {0};
        json_write_number(&text, float_as_written(value));
        SCOPED(json_free) cJSON *tree = NULL;
        assert_ok(json_parse(buffer_str(&text), &tree));
        assert_true(cJSON_IsNumber(tree) && (float)tree->valuedouble == value);
    }
}

static int allocations_left;

static void *failing_malloc(size_t size) {
    return allocations_left-- == 0 ? NULL : malloc(size);
}

TEST(a_tree_that_lost_a_node_is_never_written) {
    cJSON_InitHooks(&(cJSON_Hooks){failing_malloc, free});
    for (int failing = 0; allocations_left <= 0; failing++) {
        allocations_left = failing;
        SCOPED(json_free) cJSON *tree = json_object();
        json_add_text(json_add_object(json_add_array(tree, "items"), NULL), "term", "bag");
        json_add_integer(tree, "k", 2);
        SCOPED(buffer_free) Buffer text = {0};
        if (allocations_left < 0)
            assert_fails(json_write(&text, tree), "out_of_memory");
        else
            assert_prints(tree, "{\"items\":[{\"term\":\"bag\"}],\"k\":2}");
    }
    cJSON_InitHooks(NULL);
}

TEST(reading_keeps_what_cjson_alone_would_lose) {
    assert_reads_as("{\"a\\u0000b\": \"c\\u0000d\\\\u0000\"}", "{\"a\\u0000b\":\"c\\u0000d\\\\u0000\"}");
    assert_reads_as("[674294161479200769, -9007199254740993, 9007199254740992, 0.12345678901234568]",
                    "[\"674294161479200769\",\"-9007199254740993\",9007199254740992,0.12345678901234568]");
    assert_reads_as("\xef\xbb\xbf{\"id\": 1, \"ID\": 2} \n", "{\"id\":1,\"ID\":2}");
}

TEST(reading_is_strict) {
    const char *const *malformed = CHOICES("", "{", "{} {}", "{\"a\":1,}", "\"\\uZZZZ\"", "\"\\u12",
                                           "\"\xff\"", "\"\xc0\x80\"", "\"a\nb\"", "\"\\", "NaN");
    cJSON *tree;
    for (; *malformed; malformed++)
        assert_fails(json_parse(str_from(*malformed), &tree), "malformed_json");
    assert_fails(json_parse(STR("{}\0x"), &tree), "malformed_json");
    assert_fails(json_parse(STR("[1e999]"), &tree), "invalid_number");
    assert_fails(json_parse(STR("{\"params\": {\"k\": 1, \"k\": 2}}"), &tree), "duplicate_key");
    assert_string_equal(error_last()->field, "params.k");
    char deep[5000];
    memset(deep, '[', sizeof deep);
    assert_fails(json_parse((Str){deep, sizeof deep}, &tree), "too_deep");
}

typedef struct {
    int64_t restarts, ngrams[2];
    double tolerance;
    int init, standardize;
    TextList stop_words;
} Values;

static const Option options[] = {
    {"restarts", OPTION_INTEGER, offsetof(Values, restarts), "3", "Starts.", 1, 10},
    {"ngrams", OPTION_RANGE, offsetof(Values, ngrams), "1,1", "Lengths.", 1, 3},
    {"tolerance", OPTION_NUMBER, offsetof(Values, tolerance), NULL, "Stop.", 0, 1},
    {"init", OPTION_CHOICE, offsetof(Values, init), NULL, "Seeds.", .choices = CHOICES("plus", "random")},
    {"standardize", OPTION_BOOLEAN, offsetof(Values, standardize), NULL, "Scale."},
    {"stop_words", OPTION_LIST, offsetof(Values, stop_words), "auto", "Words.", .choices = CHOICES("auto")},
    {0},
};

static Status read_options(Arena *arena, const char *text, Values *values) {
    SCOPED(json_free) cJSON *tree = NULL;
    TRY(json_parse(str_from(text), &tree));
    return json_read_options(arena, options, CHOICES("k"), tree, values);
}

TEST(options_are_echoed_as_they_were_read) {
    const char *full = "{\"restarts\":5,\"ngrams\":[1,2],\"tolerance\":0.25,\"init\":\"random\","
                       "\"standardize\":false,\"stop_words\":[\"a,b\",\"auto\"]}";
    const char *cases[][2] = {
        {full, full},
        {"{\"k\": 4, \"restarts\": null}", "{\"restarts\":3,\"ngrams\":[1,1],\"stop_words\":\"auto\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(arena_free) Arena arena = {0};
        Values values;
        assert_ok(read_options(&arena, cases[i][0], &values));
        SCOPED(json_free) cJSON *echo = json_object();
        json_echo_options(echo, options, &values);
        assert_prints(echo, cases[i][1]);
    }
}

TEST(wrong_options_are_refused) {
    SCOPED(arena_free) Arena arena = {0};
    Values values;
    const char *const *wrong =
        CHOICES("[]", "{\"restarts\": \"3\"}", "{\"restarts\": 1.5}", "{\"ngrams\": []}",
                "{\"ngrams\": [1,2,3]}", "{\"standardize\": 1}", "{\"stop_words\": \"a\"}",
                "{\"stop_words\": [1]}", "{\"init\": \"plus\\u0000\"}", "{\"ngrams\": [2,1]}");
    for (; *wrong; wrong++)
        assert_fails(read_options(&arena, *wrong, &values), "invalid_option");
    assert_non_null(strstr(error_last()->detail, "[2,1]"));
    assert_fails(read_options(&arena, "{\"Restarts\": 1}", &values), "unknown_option");
    assert_non_null(strstr(error_last()->detail, "stop_words, k."));
}

TEST(options_describe_themselves) {
    SCOPED(json_free) cJSON *described = json_describe_options(options);
    assert_prints(cJSON_GetArrayItem(described, 1),
                  "{\"name\":\"ngrams\",\"type\":\"range\",\"default\":[1,1],"
                  "\"help\":\"Lengths.\",\"minimum\":1,\"maximum\":3}");
    assert_prints(cJSON_GetArrayItem(described, 3), "{\"name\":\"init\",\"type\":\"choice\",\"default\":null,"
                                                    "\"help\":\"Seeds.\",\"choices\":[\"plus\",\"random\"]}");
}

TEST(a_problem_stays_json_whatever_it_quotes) {
    error_set(STATUS_INVALID, "bad", "a\"b", "No `%s`.", "\"\n\xff");
    error_last()->record = 7;
    SCOPED(json_free) cJSON *problem = json_problem(error_last());
    assert_prints(problem, "{\"title\":\"Unprocessable Content\",\"status\":422,\"code\":\"bad\","
                           "\"detail\":\"No `\\\"\\n?`.\",\"field\":\"a\\\"b\",\"record\":7}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_written_exactly_and_briefly),
        cmocka_unit_test(any_float_reads_back_the_same),
        cmocka_unit_test(a_tree_that_lost_a_node_is_never_written),
        cmocka_unit_test(reading_keeps_what_cjson_alone_would_lose),
        cmocka_unit_test(reading_is_strict),
        cmocka_unit_test(options_are_echoed_as_they_were_read),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(options_describe_themselves),
        cmocka_unit_test(a_problem_stays_json_whatever_it_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
