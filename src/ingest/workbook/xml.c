#include "xml.h"

static const char *without_prefix(const char *name) {
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (xml_is(without_prefix(*attributes), name))
            return attributes[1];
    return NULL;
}

size_t xml_count(const char *value, size_t absent) {
    size_t count = 0, digits = 0;
    for (; value && value[digits] >= '0' && value[digits] <= '9' && digits < 10; digits++)
        count = 10 * count + (size_t)(value[digits] - '0');
    return digits && !value[digits] ? count : absent;
}

static inline const char *take_string(const char **at) {
    const char *start = *at, *end = start;
    while (*end)
        end++;
    *at = end + 1;
    return start;
}

static Status take_open(XmlReader *reader, const char **at) {
    Xml *xml = &reader->xml;
    Buffer *attributes = &reader->attributes;
    const char *name = without_prefix(take_string(at));
    for (attributes->length = 0; **at;) {
        BUFFER_PUSH(attributes, const char *, take_string(at));
        BUFFER_PUSH(attributes, const char *, take_string(at));
    }
    ++*at;
    BUFFER_PUSH(attributes, const char *, NULL);
    if (attributes->failed)
        return FAIL_NO_MEMORY();
    if (!xml->skips)
        TRY(xml->open(xml, name, BUFFER_ITEMS(attributes, const char *)));
    reader->skipped_depth += xml->skips;
    return STATUS_OK;
}

static Status take_close(XmlReader *reader, const char **at) {
    Xml *xml = &reader->xml;
    const char *name = without_prefix(take_string(at));
    if (!xml->skips)
        return xml->close ? xml->close(xml, name) : STATUS_OK;
    xml->skips = --reader->skipped_depth;
    return STATUS_OK;
}

/* Text stops growing once it is too long for a record, for which its row is then refused. */
static void take_text(const XmlReader *reader, const char **at) {
    const Xml *xml = &reader->xml;
    int length;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    if (xml->text && !xml->skips && xml->text->length <= reader->longest_text)
        buffer_append(xml->text, *at, (size_t)length);
    *at += length;
}

static Status take_events(XmlReader *reader, Str piece) {
    for (const char *at = piece.data, *end = at + piece.length; at < end;) {
        char kind = *at++;
        if (kind == EVENT_TEXT)
            take_text(reader, &at);
        else
            TRY(kind == EVENT_OPEN ? take_open(reader, &at) : take_close(reader, &at));
    }
    return STATUS_OK;
}

Status xml_reader_open(XmlReader *reader, ZipFile *zip, const char *part, const Xml *xml) {
    reader->xml = *xml;
    reader->longest_text = zip->request->limits.document_bytes;
    TRY(xml_events_open(&reader->events, zip, part));
    reader->has_more = true;
    return STATUS_OK;
}

Status xml_reader_advance(XmlReader *reader) {
    Str piece;
    bool is_last;
    Status parsed = read_ahead_next(&reader->events.ahead, &piece, &is_last);
    reader->has_more = false;
    TRY(take_events(reader, piece));
    reader->has_more = !is_last;
    /* The events before a failure come first. Asking again gives its message, which they may have replaced.
     */
    return parsed == STATUS_OK ? STATUS_OK : read_ahead_next(&reader->events.ahead, &piece, &is_last);
}

Status xml_reader_finish(XmlReader *reader) {
    while (reader->has_more)
        TRY(xml_reader_advance(reader));
    return STATUS_OK;
}

void xml_reader_close(XmlReader *reader) {
    xml_events_close(&reader->events);
    buffer_free(&reader->attributes);
}

Status xml_read(ZipFile *zip, const char *part, const Xml *xml) {
    SCOPED(xml_reader_close) XmlReader reader = {0};
    TRY(xml_reader_open(&reader, zip, part, xml));
    return xml_reader_finish(&reader);
}
