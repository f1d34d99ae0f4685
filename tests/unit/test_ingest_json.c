#include "support/unit.h"
#include "support/uploads.h"

TEST(containers) {
    const UploadCase cases[] = {
        {"[\"a\", {\"id\": 7, \"text\": \"b\"}]", "|a\n7|b"},
        {"{\"documents\": [\"a\", \"b\"]}", "|a\n|b"},
        {"\"a\"\n\"b\"\n", "|a\n|b"},
        {"{\"text\":\"a\"}{\"text\":\"b\"}", "|a\n|b"},
        {"﻿{\n \"text\": \"a\"\n}", "|a"},
        {"[]", ""},
        {"\"0 \\\"a\\\", b\"\n\"1, c\"", "|0 \"a\", b\n|1, c"},
        {"{\"documents\": []}", ""},
        {" \n", "empty_body: empty"},
        {"{\"items\":[{\"id\":\"1\",\"text\":null,\"timestamp\":null,\"fields\":{\"a.b\":1,\"text\":\"x\"}}],"
         "\"next\":null}",
         "1|||a.b=1|text:x"},
        {"{\"id\":1,\"items\":[{\"text\":\"a\"}]}", "|a"},
        {"{\"id\":1,\"items\":[{\"text\":\"a\"}]}", "1|||items~[{\"text\":\"a\"}]", "records_field=none"},
        {"{\"notes\":[{\"text\":\"a\"}],\"text\":\"b\"}", "|b||notes~[{\"text\":\"a\"}]"},
        {"{\"a\":{\"b\":[{\"n\":1},[{\"n\":2}]]}}\n{\"a\":{\"b\":[{\"n\":3}]}}", "|||n=1\n|||n=2\n|||n=3",
         "records_field=a.b"},
        {"window.YTD.a.part0 = [\"a\"]window.YTD.a.part1 = [\"b\"];\nwindow.YTD.a.part2 = [\"c\"]",
         "|a\n|b\n|c"},
        {"window.YTD.a.part0 = [\"a\"]\nwindow.YTD", "malformed_json: ends before"},
        {"{\"documents\":[\"a\"],\"text_field\":\"x\"}", "unknown_option: query string"},
        {"[1]", "invalid_document: not a number"},
        {"[{}]", "invalid_document: empty"},
        {"{\"documents\": \"a\"}", "invalid_document: array"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(values) {
    const UploadCase cases[] = {
        {"[{\"id\":674294161479200769},{\"id\":674294161479200770},{\"id\":12.0}]",
         "674294161479200769\n674294161479200770\n12"},
        {"{\"n\":674294161479200769,\"f\":0.10,\"b\":false,\"z\":null,\"u\":{\"v\":{\"w\":\"x\"}},\"l\":[1,"
         "null,\"é\"]}",
         "|||n=674294161479200769|f=0.1|b!false|u.v.w:x|l~[1,null,\"é\"]"},
        {"[\"a\\ud83d\", \"\\ud83d\\u0041\\ude00 \\ud83d\\ude00 \\\\ud83d\"]", "|a�\n|�A� 😀 \\ud83d"},
        {"{\"counts\":{\"b\":2,\"a\":1.5,\"c\":0},\"vector\":[1,-2.5]}", "|||a*1.5|b*2|#1|#-2.5"},
        {"{\"vector\":\"AACAPwAAIMA=\"}", "|||#1|#-2.5"},
        {"{\"vector\":\"AACA\"}", "invalid_vector: base64"},
        {"{\"vector\":\"AADAfw==\"}", "invalid_vector: finite"},
        {"{\"vector\":[1,1e39]}", "invalid_vector: Item 2"},
        {"{\"vector\":[1]}\n{\"vector\":[1,2]}", "vector_length: Record 2"},
        {"{\"counts\":{\"a\":-1}}", "invalid_counts: `a`"},
        {"{\"counts\":{\"a\":1,\"a\":2}}", "invalid_counts: twice"},
        {"{\"counts\":{\"a\":1},\"counts\":{\"b\":2}}", "duplicate_field: counts"},
        {"{\"vector\":[1],\"vector\":[2]}", "duplicate_field: vector"},
        {"{\"id\":1.5}", "invalid_id: whole"},
        {"{\"id\":\"\"}", "invalid_id: bytes"},
        {"{\"id\":5.7e+17}", "rounded_ids: id_field=none"},
        {"{\"text\":[\"a \",{\"type\":\"bold\",\"text\":\"b\"},\"c\",\"d\"]}", "|a bc\nd"},
        {"{\"text\":[1]}", "invalid_text: a string"},
        {"{\"text\":5}", "invalid_text: a string"},
        {"{\"text\":\"a\",\"text\":\"b\"}", "duplicate_field: text"},
        {"{\"a\":{\"b\":1},\"a.b\":2}", "duplicate_field: a.b"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(names_and_times) {
    const UploadCase cases[] = {
        {"{\"Tweet Id\":\"1\",\"Body\":\"a\",\"created_at\":1673271000,\"date\":\"october\"}",
         "1|a|2023-01-09T13:30:00Z|date:october"},
        {"{\"id\":1,\"text\":\"a\",\"m\":{\"k\":9,\"t\":\"b\",\"o\":2}}", "9|b||id=1|text:a|m.o=2",
         "id_field=m.k&text_field=m.t"},
        {"{\"body\":\"a\"}", "unknown_field: It has: body", "text_field=bdy"},
        {"{\"id\":1,\"u\":{\"a\":1}}", "|||id=1|u:{\"a\":1}", "id_field=none&as_text=u"},
        {"{\"timestamp\":1673271000123}", "||2023-01-09T13:30:00.123Z"},
        {"{\"timestamp\":\"soon\"}", "invalid_timestamp: `soon`"},
        {"{\"timestamp\":1000}", "invalid_timestamp: epoch="},
        {"{\"timestamp\":1000}", "||1970-01-01T00:00:01Z", "epoch=milliseconds"},
        {"{\"timestamp\":\"2023-07-01 12:00\"}", "||2023-07-01T10:00:00Z", "tz=Europe/Berlin"},
        {"{\"timestamp\":\"2023-07-01 12:00\"}", "||2023-07-01T06:30:00Z", "tz= 05:30"},
        {"[\"a\"]", "invalid_option: `tz`", "tz=Mars/Base"},
        {"{\"date\":\"01/02/2023\"}\n{\"date\":\"01/13/2023\"}",
         "||2023-01-02T00:00:00Z\n||2023-01-13T00:00:00Z"},
        {"{\"date\":\"01/02/2023\"}\n{\"text\":\"a\"}", "ambiguous_dates: date_order=", "on_error=skip"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(broken_json) {
    const UploadCase cases[] = {
        {"{\"text\":\"a\"}\n{\"text\":b}\n", "malformed_json: Record 2, line 2"},
        {"{\"text\":\"a\"}\n{\"text\":\"b\"\n{\"text\":\"c\"}\n", "malformed_json: Record 2, line 2"},
        {"{\"documents\":[\"a\",\"b\",c]}", "malformed_json: Record 3"},
        {"{\"text\":\"a\"}\n{\"text\"", "malformed_json: on_error=skip"},
        {"[\"a\"", "malformed_json: ends before"},
        {"\"a\"\n\"b", "malformed_json: ends before", NULL, "application/json"},
        {"{\"a\":NaN}", "malformed_json: null for NaN"},
        {"// note\n[\n\"a\"\n]", "malformed_json: line 1"},
        {"not json", "ambiguous_input: input=text"},
        {"[\"a\"] tru", "malformed_json: Record 2"},
        {"{\"text\":\"a\n{\"text\":\"b\"}\n{\"text\":\n{\"text\":\"c\"}\nnonsense\n{\"id\":[]}\n\"d\"\n{\"te",
         "|b\n|c\n|d", "on_error=skip"},
        {"[\n\"a\",\nb,\n\"c\"]", "malformed_json: line 3", "on_error=skip"},
        {"[\042a\042,\n\042\351\042]", "invalid_charset: Line 2"},
        {"[\042\300\257\042]", "invalid_charset: charset="},
        {"[\042\351\200\042]", "|é€", "charset=windows-1252"},
        {"[\042\351\042]", "|é", NULL, "application/json; charset=\"ISO-8859-1\""},
        {"[\"a\"]", "invalid_option: `charset`", "charset=../x"},
        {"PK\003\004", "malformed_archive: workbook"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(services) {
    const UploadCase cases[] = {
        {"{\"data\":{\"id\":\"1\",\"text\":\"a &amp;amp; "
         "b\",\"author_id\":\"7\"},\"includes\":{\"users\":[{\"id\":\"7\",\"username\":\"ann\"}]}}",
         "1|a &amp; b||author_id:7|author:ann"},
        {"{\"id\":\"1\",\"text\":\"RT "
         "cut…\",\"referenced_tweets\":[{\"type\":\"retweeted\",\"id\":\"2\",\"text\":\"cut…\",\"note_"
         "tweet\":{\"text\":\"whole\"}}]}",
         "1|whole||repost_of:2"},
        {"{\"statuses\":[{\"id_str\":\"1\",\"full_text\":\"a\",\"favorite_count\":\"3\",\"label\":\"x\","
         "\"entities\":{}}],\"search_metadata\":{}}\n{\"limit\":{\"track\":4}}",
         "1|a||label:x|likes=3"},
        {"{\"id\":\"1\",\"content\":\"<p>a&hellip;</p><p><b>b</b> "
         "<i>c</i><br>d</p>\",\"account\":{\"acct\":\"ann\"}}",
         "1|a…\n\nb c\nd||author:ann"},
        {"{\"id\":\"1\",\"content\":\"<p>a</p>\",\"reblogs_count\":2,\"tags\":[]}", "1|a||reposts=2"},
        {"[{\"id\":\"9\",\"type\":\"mention\",\"account\":{\"acct\":\"ann\"},\"status\":{\"id\":\"1\","
         "\"content\":\"<p>a</p>\"}},"
         "{\"id\":\"8\",\"type\":\"follow\",\"created_at\":\"2023-01-09\",\"account\":{\"acct\":\"bo\"}}]",
         "1|a||type:mention"},
        {"{\"id\":\"box\",\"orderedItems\":[{\"type\":\"Announce\",\"actor\":\"ann\",\"published\":\"2023-01-"
         "08\",\"object\":\"2\",\"to\":[]},"
         "{\"type\":\"Create\",\"actor\":\"ann\",\"published\":\"2023-01-09\",\"object\":{\"id\":\"1\","
         "\"content\":\"<p>a</p>\"}}]}",
         "1|a|2023-01-09T00:00:00Z|author:ann"},
        {"{\"did\":\"d\",\"time_us\":1673271000000000,\"kind\":\"commit\",\"commit\":{\"collection\":\"c\","
         "\"rkey\":\"1\","
         "\"record\":{\"text\":\"a\",\"createdAt\":\"2099-01-01\"}}}\n"
         "{\"did\":\"d\",\"time_us\":1673271000000001,\"kind\":\"commit\",\"commit\":{\"operation\":"
         "\"delete\"}}",
         "at://d/c/1|a|2023-01-09T13:30:00Z|author_id:d"},
        {"{\"feed\":[{\"post\":{\"uri\":\"at://"
         "1\",\"record\":{\"text\":\"a\",\"createdAt\":\"2023-01-09\",\"langs\":[\"de\"]},\"likeCount\":2}}]"
         "}",
         "at://1|a|2023-01-09T00:00:00Z|language:de|likes=2"},
        {"{\"id\":\"1\",\"text\":\"&amp;\",\"public_metrics\":{\"like_count\":1}}",
         "1|&amp;||public_metrics.like_count=1", "layout=documents"},
    };
    assert_uploads(cases, COUNT_OF(cases), NULL);
}

TEST(batches_keep_their_types) {
    const UploadCase cases[] = {
        {"{\"n\":1,\"t\":\"a\",\"vector\":[1],\"timestamp\":\"13/01/2023\"}",
         "||2023-01-13T00:00:00Z|n=1|t:a|#1"},
        {"{\"n\":\"2\",\"t\":1.50,\"timestamp\":\"01/02/2023\"}", "||2023-02-01T00:00:00Z|n=2|t:1.50"},
        {"[{\"n\":\"NA\",\"t\":\"NA\"},{\"n\":\"many\"}]", "|||t:NA\n|||n:many"},
        {"{\"vector\":[1,2]}", "vector_length: others have 1"},
        {"{\"timestamp\":\"01/13/2023\"}", "invalid_timestamp: date_order="},
    };
    SCOPED(schema_free) Schema schema = {0};
    assert_uploads(cases, COUNT_OF(cases), &schema);
}

static void assert_outcome(IngestRequest request, const char *start) {
    SCOPED(arena_free) Arena arena = {0};
    IngestReport report;
    Str outcome = upload(&arena, request, NULL, &report);
    if (strncmp(outcome.data, start, strlen(start)) != 0)
        fail_msg("%.200s instead of %s", outcome.data, start);
}

TEST(limits) {
    Str body = STR("{\"a\":[[1]],\"b\":2,\"text\":\"a text of some length\"}");
    assert_outcome((IngestRequest){{body}, .limits.depth = 2}, "too_deep");
    assert_outcome((IngestRequest){{body}, .limits.fields = 1}, "too_many_fields");
    assert_outcome((IngestRequest){{body}, .limits.document_bytes = 40}, "document_too_large");
    assert_outcome((IngestRequest){{body}, .limits.body_bytes = 40}, "body_too_large");
    assert_outcome((IngestRequest){{body, .content_encoding = "br"}}, "unsupported_encoding");
    assert_outcome((IngestRequest){{body, .content_encoding = "gzip"}}, "malformed_gzip");
    assert_outcome((IngestRequest){{body}, .run = &(Run){.control = &(RunControl){.cancelled = true}}},
                   "cancelled");
    Str late_id = STR("{\"items\":[{\"a\":1},{\"a\":2},{\"a\":3},{\"a\":4}],\"id\":1}");
    assert_outcome((IngestRequest){{late_id}, .limits.document_bytes = 100}, "ambiguous_input");
    assert_outcome((IngestRequest){{STR("[\"a\"]")}, .with_envelope = true}, "missing_documents");
}

TEST(a_zero_byte_loses_no_text) {
    SCOPED(arena_free) Arena arena = {0};
    IngestReport report;
    assert_true(
        str_equal(upload(&arena, (IngestRequest){{STR("[\"a\\u0000b\"]")}}, NULL, &report), STR("|a\0b")));
    assert_true(
        str_equal(upload(&arena, (IngestRequest){{STR("id,text\n1,a\0b")}}, NULL, &report), STR("1|a\0b")));
}

/* The escapes fall on every side of the window's edge as the padding grows. */
TEST(a_list_far_larger_than_a_record_streams) {
    enum { COUNT = 9000 };
    for (int padding = 0; padding < 32; padding++) {
        SCOPED(arena_free) Arena arena = {0};
        SCOPED(buffer_free) Buffer body = {0}, expected = {0};
        buffer_printf(&body, "{\"k\":2,%*s\"documents\":[", padding, "");
        for (int i = 0; i < COUNT; i++) {
            buffer_printf(&body, "%s\"\\ud83d\\ude00\\ud83d\\\\é\"", i ? "," : "");
            buffer_printf(&expected, "%s|😀\ufffd\\é", i ? "\n" : "");
        }
        buffer_printf(&body, "],\"params\":{\"a\":[1]}}");
        IngestReport report;
        IngestRequest request = {
            {buffer_str(&body)}, .limits.document_bytes = 1000, .with_envelope = padding % 2};
        assert_true(str_equal(upload(&arena, request, NULL, &report), buffer_str(&expected)));
        if (request.with_envelope)
            assert_string_equal(report.envelope.data, "{\"k\":2,\"params\":{\"a\":[1]}}");
    }
}

/* Keys and values of every length fall on the window's edge, in a page that is held across several. */
TEST(a_held_list_outlasts_the_window) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer body = {0}, expected = {0};
    for (int i = 0; i < 20000; i++) {
        buffer_printf(&body, "%s{\"id\":%d,\"k%d\":\"%*s\",\"text\":\"\\t%d\"}", i ? "," : "{\"data\":[", i,
                      i % 7, 1 + i % 23, "v", i);
        buffer_printf(&expected, "%s%d|\t%d||k%d:%*s", i ? "\n" : "", i, i, i % 7, 1 + i % 23, "v");
    }
    buffer_printf(&body, "]}");
    IngestReport report;
    assert_true(str_equal(upload(&arena, (IngestRequest){{buffer_str(&body)}}, NULL, &report),
                          buffer_str(&expected)));
}

TEST(the_report_says_what_was_understood) {
    SCOPED(arena_free) Arena arena = {0};
    IngestReport report;
    Str body = STR("{\"body\":\"a\",\"x\":\"none\"}\n{\"id\":[],\"y\":1}\n{\"x\":1}\n{\"x\":2}");
    upload(&arena, (IngestRequest){{body}}, "on_error=skip", &report);
    assert_string_equal(report.text_field, "body");
    assert_true(report.accepted == 3 && report.skipped == 1 && report.errors[0].record == 2);
    assert_true(report.field_count == 1 && report.fields[0].type == FIELD_NUMBER);
    assert_non_null(strstr(report.warnings.items[0], "1 of its values"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers),
        cmocka_unit_test(values),
        cmocka_unit_test(names_and_times),
        cmocka_unit_test(broken_json),
        cmocka_unit_test(services),
        cmocka_unit_test(batches_keep_their_types),
        cmocka_unit_test(limits),
        cmocka_unit_test(a_zero_byte_loses_no_text),
        cmocka_unit_test(a_list_far_larger_than_a_record_streams),
        cmocka_unit_test(a_held_list_outlasts_the_window),
        cmocka_unit_test(the_report_says_what_was_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
