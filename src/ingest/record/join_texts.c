/* A text that is put together from several columns or keys. */
#include "record.h"

bool text_is_empty(Str text) {
    text = cell_trim(text);
    return !text.length ||
           (text.data[0] == '[' &&
            word_list_has(
                "[removed]|[deleted]|[deleted by user]|[ Removed by Reddit ]|[ Removed by moderator ]",
                text));
}

Status record_add_text(Ingest *ingest, Str part) {
    Str *text = &ingest->document.text;
    Buffer *joined = &ingest->joined_text;
    if (starts_with(part, STR("[")) && text_is_empty(part))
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
