/* A column such as `status_id` may name a category and not the record. Taken for the id, it would make
 * different documents replace each other, so the first records are watched for that. */
#include "reader.h"

enum { SAMPLE = 2048, CLASHING_ONE_IN = 4 };

Status guessed_ids_note(Reader *reader) {
    const Document *document = &reader->document;
    const char *column = reader->report->id_field;
    if (reader->report->accepted >= SAMPLE || !document->id.data || !column || role_option(reader, ROLE_ID) ||
        reader->id_is_sure || strcmp(column, "id") == 0)
        return STATUS_OK;
    /* Without a text, any repeat counts. */
    uint64_t text = document->text.data ? str_hash(document->text, 0) : reader->record;
    uint32_t number;
    TRY(interner_add(&reader->first_ids, document->id, &number));
    reader->ids_sampled++;
    if (number == BUFFER_COUNT(&reader->first_texts, uint64_t))
        BUFFER_PUSH(&reader->first_texts, uint64_t, text);
    else
        reader->id_clashes += BUFFER_ITEMS(&reader->first_texts, uint64_t)[number] != text;
    return buffer_status(&reader->first_texts);
}

Status guessed_ids_check(const Reader *reader) {
    if (reader->id_clashes < 2 || reader->id_clashes * CLASHING_ONE_IN < reader->ids_sampled)
        return STATUS_OK;
    const char *column = reader->report->id_field;
    return FAIL_FIELD(
        STATUS_INVALID, "repeated_ids", "id_field",
        "`%s` was taken for the id, but %zu of the first %zu records repeat one with other "
        "content and would replace each other. Name the id column with `id_field=`, even if it is "
        "this one, or have ids given with `id_field=none`.",
        column, reader->id_clashes, reader->ids_sampled);
}
