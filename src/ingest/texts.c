/* A text that is put together from several columns or keys. */
#include "reader.h"

Status text_names_split(Reader *reader) {
    const char *names = role_option(reader, ROLE_TEXT);
    if (!names || !strchr(names, ','))
        return STATUS_OK;
    TRY(ALLOC(&reader->scratch, reader->text_names, strlen(names)));
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        reader->text_names[reader->text_name_count++].name = cell_trim((Str){names, length});
    }
    return STATUS_OK;
}

bool text_is_empty(Str text) {
    text = cell_trim(text);
    return !text.length ||
           (text.data[0] == '[' &&
            word_list_has(
                "[removed]|[deleted]|[deleted by user]|[ Removed by Reddit ]|[ Removed by moderator ]",
                text));
}

Status record_add_text(Reader *reader, Str part) {
    Str *text = &reader->document.text;
    Buffer *joined = &reader->joined_text;
    if (cell_starts(part, STR("[")) && text_is_empty(part))
        part.length = 0;
    if (!text->length || text_is_empty(*text)) {
        *text = part.data ? part : STR("");
    } else if (!text_is_empty(part)) {
        if (text->data != joined->data) {
            joined->length = 0;
            buffer_append_str(joined, *text);
        }
        buffer_append_str(joined, STR("\n\n"));
        buffer_append_str(joined, part);
        *text = buffer_str(joined);
    }
    return buffer_status(joined);
}

Status text_report_pair(Reader *reader, Str title, Str body) {
    if (reader->report->text_field)
        return STATUS_OK;
    SCOPED(buffer_free) Buffer names = {0};
    buffer_printf(&names, "%.*s,%.*s", STR_ARG(title), STR_ARG(body));
    TRY(buffer_status(&names));
    return role_report(reader, ROLE_TEXT, buffer_str(&names));
}
