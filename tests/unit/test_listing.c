#include "http/reply_cache.h"
#include "kindred/render/listing.h"
#include "support/unit.h"

#include <stdio.h>

static Status collect(void *buffer, Str piece) {
    buffer_append_str(buffer, piece);
    return buffer_status(buffer);
}

/* The text ends in a NUL. */
static Buffer render(ListingFormat format, size_t limit, const char *cursor, void (*fill)(Listing *)) {
    SCOPED(spool_free) Spool output = {.folder = P_tmpdir};
    SCOPED(listing_close) Listing *listing = NULL;
    assert_ok(listing_open(format, limit, cursor, &output, &listing));
    fill(listing);
    assert_ok(listing_finish(listing));
    assert_true(output.buffer.capacity <= 2 << 20);
    Buffer text = {0};
    assert_ok(spool_read(&output, collect, &text));
    buffer_append(&text, "", 1);
    return text;
}

static void assert_renders(ListingFormat format, void (*fill)(Listing *), const char *expected) {
    SCOPED(buffer_free) Buffer text = render(format, SIZE_MAX, NULL, fill);
    assert_string_equal(text.data, expected);
}

static void six_numbers(Listing *listing) {
    json_add_integer(listing_extras(listing), "total", 6);
    for (size_t i = listing_start(listing); i < 6 && listing_row(listing, i); i++)
        row_integer(listing, "n", (int64_t)i);
}

TEST(pages_join_up_and_the_last_has_no_cursor) {
    SCOPED(buffer_free) Buffer first = render(LISTING_JSON, 3, NULL, six_numbers);
    char cursor[32];
    assert_int_equal(sscanf(first.data,
                            "{\"items\":[{\"n\":0},{\"n\":1},{\"n\":2}],\"total\":6,\"next\":\"%31[^\"]",
                            cursor),
                     1);
    SCOPED(buffer_free) Buffer last = render(LISTING_JSON, 3, cursor, six_numbers);
    assert_string_equal(last.data, "{\"items\":[{\"n\":3},{\"n\":4},{\"n\":5}],\"total\":6,\"next\":null}\n");

    Listing *listing;
    cursor[strlen(cursor) - 1] = '4';
    assert_fails(listing_open(LISTING_JSON, 3, cursor, &(Spool){0}, &listing), "invalid_cursor");
    assert_fails(listing_open(LISTING_JSON, 3, "3", &(Spool){0}, &listing), "invalid_cursor");
}

static void nested_rows(Listing *listing) {
    const char *rows[] = {
        "{\"id\":\"a\",\"fields\":{\"x\":-1},\"terms\":[{\"term\":\"bag\",\"weight\":1},{\"term\":\"lost\"}]"
        "}",
        "{\"id\":\"b,\\\"\\nc\",\"fields\":{\"y\":true,\"x\":null},\"terms\":[]}",
    };
    for (size_t i = 0; i < 2 && listing_row(listing, i); i++) {
        cJSON *row;
        assert_ok(json_parse(str_from(rows[i]), &row));
        row_members(listing, row);
        row_floats(listing, "weights", (float[]){0.1f, NAN}, 2);
    }
}

TEST(csv_has_a_column_for_every_key_of_any_row) {
    assert_renders(LISTING_CSV, nested_rows,
                   "id,fields.x,terms,weights.0,weights.1,fields.y\r\n"
                   "a,-1,\"bag; lost\",0.1,,\r\n"
                   "\"b,\"\"\nc\",,\"\",0.1,,true\r\n");
}

TEST(ndjson_keeps_the_nesting) {
    assert_renders(
        LISTING_NDJSON, nested_rows,
        "{\"id\":\"a\",\"fields\":{\"x\":-1},\"terms\":[{\"term\":\"bag\",\"weight\":1},{\"term\":\"lost\"}],"
        "\"weights\":[0.1,null]}\n"
        "{\"id\":\"b,\\\"\\nc\",\"fields\":{\"y\":true,\"x\":null},\"terms\":[],\"weights\":[0.1,null]}\n");
}

static void formulas(Listing *listing) {
    for (const char *const *text = CHOICES("=1+1", "+a", "-a", "@united, hi", "\t=1", "'a", "a=b");
         *text && listing_row(listing, 0); text++)
        row_text(listing, "=name", *text);
}

TEST(text_stays_text_in_a_spreadsheet) {
    assert_renders(LISTING_CSV, formulas,
                   "'=name\r\n'=1+1\r\n'+a\r\n'-a\r\n\"'@united, hi\"\r\n\"'\t=1\"\r\n''a\r\na=b\r\n");
}

static void no_rows(Listing *listing) {
    listing_columns(listing, CHOICES("id", "cluster"));
}

TEST(an_empty_list_keeps_its_shape) {
    assert_renders(LISTING_CSV, no_rows, "id,cluster\r\n");
    assert_renders(LISTING_JSON, no_rows, "{\"items\":[],\"next\":null}\n");
}

enum { MANY = 200000 };

static void many_rows(Listing *listing) {
    for (size_t i = 0; i < MANY && listing_row(listing, i); i++) {
        row_text(listing, "text", "two\nlines, \"quoted\"");
        if (i == MANY - 1)
            row_members(listing, cJSON_Parse("{\"last\": true}"));
    }
}

TEST(a_long_list_passes_through_a_file) {
    SCOPED(buffer_free) Buffer text = render(LISTING_CSV, SIZE_MAX, NULL, many_rows);
    const Str header = STR("text,last\r\n"), row = STR("\"two\nlines, \"\"quoted\"\"\",\r\n");
    assert_int_equal(text.length, header.length + MANY * row.length + sizeof "true");
    for (size_t i = 0; i < MANY - 1; i++)
        assert_memory_equal(text.data + header.length + i * row.length, row.data, row.length);
}

static void lost_row(Listing *listing) {
    assert_true(listing_row(listing, 0));
    row_members(listing, NULL);
    assert_false(listing_row(listing, 1));
}

TEST(a_failure_stops_the_list_and_is_reported) {
    SCOPED(spool_free) Spool output = {0};
    SCOPED(listing_close) Listing *listing = NULL;
    assert_ok(listing_open(LISTING_JSON, 10, NULL, &output, &listing));
    lost_row(listing);
    assert_fails(listing_finish(listing), "out_of_memory");
}

static bool is_cached(ReplyCache *cache, Str url, uint64_t version) {
    SCOPED(reply_release) Reply *found = reply_cache_find(cache, url, version);
    return found;
}

TEST(the_reply_cache_keeps_what_is_current_and_used_within_its_budget) {
    static ReplyCache cache;
    reply_cache_init(&cache, 100000);
    SCOPED(reply_release) Reply *reply = NULL;
    assert_ok(reply_create(NULL, &reply));
    assert_non_null(buffer_extend(&reply->body.buffer, 5000));
    reply_cache_keep(&cache, STR("/hot"), 1, reply);
    reply_cache_keep(&cache, STR("/hot"), 2, reply);
    assert_false(is_cached(&cache, STR("/hot"), 1));
    reply_cache_keep(&cache, STR("/cold"), 1, reply);
    for (int i = 0; i < 100; i++) {
        reply_cache_keep(&cache, (Str){(const char *)&i, sizeof i}, 1, reply);
        assert_true(is_cached(&cache, STR("/hot"), 2));
        assert_in_range(reply->owners, 2, 21);
    }
    assert_false(is_cached(&cache, STR("/cold"), 1));
    reply_cache_clear(&cache);
    assert_int_equal(reply->owners, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_join_up_and_the_last_has_no_cursor),
        cmocka_unit_test(csv_has_a_column_for_every_key_of_any_row),
        cmocka_unit_test(ndjson_keeps_the_nesting),
        cmocka_unit_test(text_stays_text_in_a_spreadsheet),
        cmocka_unit_test(an_empty_list_keeps_its_shape),
        cmocka_unit_test(a_long_list_passes_through_a_file),
        cmocka_unit_test(a_failure_stops_the_list_and_is_reported),
        cmocka_unit_test(the_reply_cache_keeps_what_is_current_and_used_within_its_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
