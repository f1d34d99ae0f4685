/* Fields that were probably meant as the text, the time, the vector, numbers or the list of documents. */
#include "dates.h"

enum { PROSE_BYTES = 60, PROSE_SPACES = 4, VECTOR_COMMAS = 7 };

static bool has_at_least(Str text, char separator, size_t count) {
    for (size_t at = 0; count && at < text.length; at++)
        count -= text.data[at] == separator;
    return count == 0;
}

bool is_prose(Str text) {
    return text.length >= PROSE_BYTES || has_at_least(text, ' ', PROSE_SPACES);
}

static Look look_of(const Field *field, const Document *document) {
    Str text = field->text;
    if (field->type == FIELD_TEXT)
        return !document->text.data && is_prose(text) ? LOOK_PROSE : LOOK_PLAIN;
    if (field->type != FIELD_JSON || document->vector || text.length < 2 || text.data[0] != '[')
        return LOOK_PLAIN;
    if (text.data[1] == '-' || cell_is_digits((Str){text.data + 1, 1}))
        return memchr(text.data, '.', text.length) && has_at_least(text, ',', VECTOR_COMMAS) ? LOOK_VECTOR
                                                                                             : LOOK_PLAIN;
    if (document->text.data || document->counts)
        return LOOK_PLAIN;
    return text.data[1] == '{' ? LOOK_RECORDS : text.data[1] == '"' ? LOOK_STRINGS : LOOK_PLAIN;
}

void look_at(Slot *slot, const Field *field, const Document *document) {
    if (field->type == FIELD_TEXT && slot->uses[FIELD_TEXT] == 1 && document->timestamp == TIME_NONE)
        slot->resembles_time |=
            (document->text.data || slot->meaning.role == ROLE_TIME) && resembles_time(field->text);
    if (!slot->look)
        slot->look = look_of(field, document);
    if (field->type == FIELD_TEXT && !slot->has_words && cell_absence(field->text) == PRESENT) {
        NumberStyle style = cell_style(field->text);
        slot->has_words = style == NOT_A_NUMBER;
        slot->has_decimals |= style == POINT_NUMBER;
    }
}

Status look_report(Reader *reader, const Slot *slot) {
    /* Whole numbers in quotes are more often codes than amounts. */
    if (slot->has_decimals && !slot->has_words && slot->settled != FIELD_NUMBER)
        reader_warn(
            reader,
            "`%.*s` is a text field, though these values are all numbers. A field keeps the type of its "
            "first upload, so to cluster by it, send them unquoted under a new name or to a new corpus.",
            STR_ARG(slot->name));
    if (slot->look == LOOK_VECTOR)
        reader_warn(reader, "`%.*s` was kept as a field. If it is an embedding, name it `vector`.",
                    STR_ARG(slot->name));
    if (slot->resembles_time && !reader->report->time_field && !role_is_off(reader, ROLE_TIME))
        reader_warn(
            reader,
            "`%.*s` was kept as a field, and the documents have no time. If it is their time, name it "
            "with `time_field=`, which also shows any value that cannot be read.",
            STR_ARG(slot->name));
    if (reader->report->text_field || role_is_off(reader, ROLE_TEXT))
        return STATUS_OK;
    if (slot->look == LOOK_PROSE)
        reader_warn(reader, "No column was taken as the text. If `%.*s` is, say so with `text_field=`.",
                    STR_ARG(slot->name));
    if (slot->look < LOOK_STRINGS || reader->record > 1)
        return STATUS_OK;
    /* An id suggests a document, and a row of a table may well have a list of tags. */
    if (!reader->report->id_field && (slot->look == LOOK_RECORDS || reader->document.field_count == 1))
        return FAIL_FIELD(STATUS_INVALID, "invalid_document", slot->name.data,
                          "The body is one document with no text. If `%.*s` holds the documents, send that "
                          "array alone or name it `documents`; if not, say `text_field=none`.",
                          STR_ARG(slot->name));
    reader_warn(reader,
                "This is one document with no text. If `%.*s` holds the documents, name it `documents`.",
                STR_ARG(slot->name));
    return STATUS_OK;
}
