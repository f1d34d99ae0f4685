#include "fuzz.h"

#include "kindred/base/random.h"
#include "kindred/document/time.h"

#include <math.h>
#include <unicode/utf8.h>

static void require_utf8(Str text) {
    for (size_t at = 0; at < text.length;) {
        UChar32 character;
        U8_NEXT((const uint8_t *)text.data, at, text.length, character);
        REQUIRE(character >= 0);
    }
}

static Status check(void *schema, const Document *document) {
    require_utf8(document->id);
    require_utf8(document->text);
    REQUIRE(document->timestamp == TIME_NONE ||
            (document->timestamp >= TIME_MIN && document->timestamp <= TIME_MAX));
    for (size_t i = 0; i < document->field_count; i++) {
        const Field *field = &document->fields[i];
        require_utf8(field->name);
        require_utf8(field->text);
        REQUIRE(isfinite(field->number) && schema_find(schema, field->name) != INTERNER_ABSENT);
        for (size_t j = 0; j < i; j++)
            REQUIRE(!str_equal(field->name, document->fields[j].name));
    }
    for (size_t i = 0; i < document->term_count; i++) {
        require_utf8(document->counts[i].term);
        REQUIRE(document->counts[i].count > 0 && isfinite(document->counts[i].count));
    }
    for (size_t i = 0; i < document->dimensions; i++)
        REQUIRE(isfinite(document->vector[i]));
    return STATUS_OK;
}

void fuzz_upload(IngestBody body) {
    static const char *const settings[][2] = {{"id_field", "user.id"},      {"text_field", "content"},
                                              {"time_field", "date"},       {"tz", "Europe/Berlin"},
                                              {"charset", "windows-1252"},  {"layout", "mastodon"},
                                              {"date_order", "year_first"}, {"epoch", "spreadsheet"},
                                              {"quotes", "none"},           {"decimal", "comma"},
                                              {"header_row", "0"},          {"header_row", "2"},
                                              {"as_text", "user,score"},    {"records_field", "data.items"},
                                              {"records_field", "none"}};
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(schema_free) Schema schema = {0};
    Random random = {body.bytes.length};
    IngestOptions options;
    REQUIRE(options_reset(&arena, ingest_options, &options) == STATUS_OK);
    options.on_error = (int)random_below(&random, 2);
    size_t drawn = random_below(&random, 2 * COUNT_OF(settings));
    const Option *option;
    if (drawn < COUNT_OF(settings))
        REQUIRE(options_find(ingest_options, settings[drawn][0], &option) == STATUS_OK &&
                option_parse(&arena, option, settings[drawn][1], &options) == STATUS_OK);
    IngestLimits limits = {
        .body_bytes = 1 << 20, .document_bytes = random_below(&random, 4) ? 20000 : 400, .fields = 40};
    IngestRequest request = {body, &options, limits,  &schema,
                             NULL, check,    &schema, random_below(&random, 16) == 0};
    IngestReport report;
    /* The second time, the corpus has a schema. */
    for (int batch = 0; batch < 2; batch++) {
        Status status = ingest_read(&arena, &request, &report);
        REQUIRE(status <= STATUS_UNSUPPORTED || status == STATUS_TOO_LARGE);
        if (status != STATUS_OK)
            break;
    }
}
