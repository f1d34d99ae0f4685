#include "uploads.h"

#include "unit.h"

#include "kindred/document/field.h"
#include "kindred/document/time.h"

static Status describe(void *context, const Document *document) {
    Buffer *text = context;
    char scratch[TIME_TEXT_SIZE];
    buffer_append_str(text, document->id);
    buffer_printf(text, "|");
    buffer_append_str(text, document->text);
    buffer_printf(text, "|%s",
                  document->timestamp == TIME_NONE ? "" : time_format(document->timestamp, scratch).data);
    for (const Field *field = document->fields; field && field < document->fields + document->field_count;
         field++) {
        buffer_printf(text, "|%.*s%c", STR_ARG(field->name), " =:!~"[field->type]);
        buffer_append_str(text, field_text(field, scratch));
    }
    for (size_t i = 0; i < document->term_count; i++)
        buffer_printf(text, "|%.*s*%g", STR_ARG(document->counts[i].term), document->counts[i].count);
    for (size_t i = 0; i < document->dimensions; i++)
        buffer_printf(text, "|#%g", document->vector[i]);
    while (text->length && text->data[text->length - 1] == '|')
        text->length--;
    buffer_printf(text, "\n");
    return buffer_status(text);
}

Str upload(Arena *arena, IngestRequest request, const char *query, IngestReport *report) {
    IngestOptions options;
    assert_ok(options_reset(arena, ingest_options, &options));
    char *rest = query ? arena_copy(arena, query, strlen(query) + 1, 1) : NULL;
    for (char *value; (value = strsep(&rest, "&"));) {
        const Option *option;
        assert_ok(options_find(ingest_options, strsep(&value, "="), &option));
        assert_ok(option_parse(arena, option, value, &options));
    }
    SCOPED(buffer_free) Buffer text = {0};
    request.options = &options;
    request.sink = describe;
    request.context = &text;
    if (ingest_read(arena, &request, report) != STATUS_OK) {
        text.length = 0;
        buffer_printf(&text, "%s: %s\n", error_last()->code, error_last()->detail);
    }
    text.length -= text.length > 0;
    Str outcome;
    assert_ok(str_copy(arena, buffer_str(&text), &outcome));
    return outcome;
}

static bool is_expected(const char *outcome, const char *expected) {
    size_t code = strspn(expected, "abcdefghijklmnopqrstuvwxyz_");
    if (expected[code] != ':')
        return strcmp(outcome, expected) == 0;
    return strncmp(outcome, expected, code + 1) == 0 && strstr(outcome, expected + code + 2);
}

void assert_uploads(const UploadCase *cases, size_t count, Schema *schema) {
    size_t wrong = 0;
    for (const UploadCase *test = cases; test < cases + count; test++) {
        SCOPED(arena_free) Arena arena = {0};
        IngestRequest request = {.body = {.bytes = str_from(test->body), .content_type = test->content_type},
                                 .schema = schema};
        IngestReport report;
        const char *outcome = upload(&arena, request, test->query, &report).data;
        if (!is_expected(outcome, test->expected)) {
            print_error("%s\ngave\n%s\ninstead of\n%s\n\n", test->body, outcome, test->expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}
