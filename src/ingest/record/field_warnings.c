/* Fields that were probably meant as the text, the time, the vector, numbers or the list of documents. */
#include "timestamps.h"

enum { PROSE_BYTES = 60, PROSE_SPACES = 4, VECTOR_COMMAS = 7 };

static bool has_at_least(Str text, char separator, size_t count) {
    for (size_t at = 0; count && at < text.length; at++)
        count -= text.data[at] == separator;
    return count == 0;
}

bool is_prose(Str text) {
    return text.length >= PROSE_BYTES || has_at_least(text, ' ', PROSE_SPACES);
}

static Resemblance resemblance_of(const Field *field, const Document *document) {
    Str text = field->text;
    if (field->type == FIELD_TEXT)
        return !document->text.data && is_prose(text) ? RESEMBLES_PROSE : RESEMBLES_NOTHING;
    if (field->type != FIELD_JSON || document->vector || text.length < 2 || text.data[0] != '[')
        return RESEMBLES_NOTHING;
    if (text.data[1] == '-' || cell_is_digits((Str){text.data + 1, 1}))
        return memchr(text.data, '.', text.length) && has_at_least(text, ',', VECTOR_COMMAS)
                   ? RESEMBLES_VECTOR
                   : RESEMBLES_NOTHING;
    if (document->text.data || document->counts)
        return RESEMBLES_NOTHING;
    return text.data[1] == '{'   ? RESEMBLES_RECORDS
           : text.data[1] == '"' ? RESEMBLES_STRINGS
                                 : RESEMBLES_NOTHING;
}

void field_warnings_observe(InputField *input, const Field *field, const Document *document) {
    if (field->type == FIELD_TEXT && input->uses[FIELD_TEXT] == 1 && document->timestamp == TIME_NONE)
        input->resembles_time |=
            (document->text.data || input->meaning.role == ROLE_TIME) && resembles_time(field->text);
    if (!input->resembles)
        input->resembles = resemblance_of(field, document);
    if (field->type == FIELD_TEXT && !input->has_words && cell_absence(field->text) == PRESENT) {
        NumberStyle style = cell_number_style(field->text);
        input->has_words = style == NOT_A_NUMBER;
        input->has_decimals |= style == POINT_NUMBER;
    }
}

Status field_warnings_report(Ingest *ingest, const InputField *input) {
    /* Whole numbers in quotes are more often codes than amounts. */
    if (input->has_decimals && !input->has_words && input->settled != FIELD_NUMBER)
        ingest_warn(
            ingest,
            "`%.*s` is a text field, though these values are all numbers. A field keeps the type of its "
            "first upload, so to cluster by it, send them unquoted under a new name or to a new corpus.",
            STR_ARG(input->name));
    if (input->resembles == RESEMBLES_VECTOR)
        ingest_warn(ingest, "`%.*s` was kept as a field. If it is an embedding, name it `vector`.",
                    STR_ARG(input->name));
    if (input->resembles_time && !ingest->report->time_field && !role_is_off(ingest, ROLE_TIME))
        ingest_warn(
            ingest,
            "`%.*s` was kept as a field, and the documents have no time. If it is their time, name it "
            "with `time_field=`, which also shows any value that cannot be read.",
            STR_ARG(input->name));
    if (ingest->report->text_field || role_is_off(ingest, ROLE_TEXT))
        return STATUS_OK;
    if (input->resembles == RESEMBLES_PROSE)
        ingest_warn(ingest, "No column was taken as the text. If `%.*s` is, say so with `text_field=`.",
                    STR_ARG(input->name));
    if (input->resembles < RESEMBLES_STRINGS || ingest->record > 1)
        return STATUS_OK;
    /* An id suggests a document, and a row of a table may well have a list of tags. */
    if (!ingest->report->id_field &&
        (input->resembles == RESEMBLES_RECORDS || ingest->document.field_count == 1))
        return FAIL_FIELD(STATUS_INVALID, "invalid_document", input->name.data,
                          "The input is one document with no text. If `%.*s` holds the documents, say so "
                          "with `records_field=`; if not, say `text_field=none`.",
                          STR_ARG(input->name));
    ingest_warn(
        ingest,
        "This is one document with no text. If `%.*s` holds the documents, say so with `records_field=`.",
        STR_ARG(input->name));
    return STATUS_OK;
}
