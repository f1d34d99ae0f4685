#include "xml_events.h"

#include <malloc.h>
#include <stdlib.h>

/* Expat holds each tag whole, and keeps every open element and every name that it has met. */
enum { PARSER_BYTES = 32 << 20 };

/* Expat's allocator takes no context. */
static _Thread_local XmlEvents *current;

static size_t size_of(void *block) {
    return block ? malloc_usable_size(block) : 0;
}

static void *bounded_realloc(void *old, size_t size) {
    size_t others = current->parser_bytes - size_of(old);
    current->is_too_large |= others + size > PARSER_BYTES;
    void *block = current->is_too_large ? NULL : realloc(old, size);
    if (block)
        current->parser_bytes = others + size_of(block);
    return block;
}

static void *bounded_malloc(size_t size) {
    return bounded_realloc(NULL, size);
}

static void bounded_free(void *block) {
    current->parser_bytes -= size_of(block);
    free(block);
}

Status refuse_workbook(const char *part, const char *reason) {
    return FAIL(STATUS_MALFORMED, "malformed_workbook",
                "The workbook is damaged (`%.120s`: %s). Open it and save it again.", part, reason);
}

/* Most are a few bytes long, for which strlen() and memcpy() cost more than this loop. */
static inline void add_string(Buffer *piece, const char *text) {
    do {
        for (char *at = piece->data + piece->length, *end = piece->data + piece->capacity; at < end;)
            if (!(*at++ = *text++)) {
                piece->length = (size_t)(at - piece->data);
                return;
            }
        piece->length = piece->capacity;
    } while (buffer_reserve(piece, 1) == STATUS_OK);
}

static void on_open(void *events, const char *name, const char **attributes) {
    Buffer *piece = ((XmlEvents *)events)->piece;
    BUFFER_PUSH(piece, char, EVENT_OPEN);
    add_string(piece, name);
    for (; *attributes; attributes++)
        add_string(piece, *attributes);
    BUFFER_PUSH(piece, char, 0);
}

static void on_close(void *events, const char *name) {
    Buffer *piece = ((XmlEvents *)events)->piece;
    BUFFER_PUSH(piece, char, EVENT_CLOSE);
    add_string(piece, name);
}

static void on_text(void *events, const char *text, int length) {
    Buffer *piece = ((XmlEvents *)events)->piece;
    BUFFER_PUSH(piece, char, EVENT_TEXT);
    BUFFER_PUSH(piece, int, length);
    buffer_append(piece, text, (size_t)length);
}

static void on_document_type(void *context, UNUSED const char *name, UNUSED const char *system_id,
                             UNUSED const char *public_id, UNUSED int has_subset) {
    XmlEvents *events = context;
    events->has_document_type = true;
    XML_StopParser(events->parser, XML_FALSE);
}

static Status refuse_xml(const XmlEvents *events) {
    if (events->has_document_type)
        return refuse_workbook(events->part, "it declares a document type");
    if (events->is_too_large)
        return refuse_workbook(events->part, "its tags are too large or too deep");
    enum XML_Error error = XML_GetErrorCode(events->parser);
    return error == XML_ERROR_NO_MEMORY ? FAIL_NO_MEMORY()
                                        : refuse_workbook(events->part, XML_ErrorString(error));
}

static Status make_piece(void *context, Buffer *piece, bool *is_last) {
    XmlEvents *events = current = context;
    Str bytes;
    TRY(zip_member_next(&events->member, &bytes));
    TRY(buffer_reserve(piece, bytes.length));
    events->piece = piece;
    *is_last = !bytes.length;
    bool is_parsed = XML_Parse(events->parser, bytes.data, (int)bytes.length, *is_last) == XML_STATUS_OK;
    /* Without memory, an event may have been written in part. */
    if (piece->failed)
        piece->length = 0;
    TRY(buffer_status(piece));
    return is_parsed ? STATUS_OK : refuse_xml(events);
}

Status xml_events_open(XmlEvents *events, ZipFile *zip, const char *part) {
    static const XML_Memory_Handling_Suite memory = {bounded_malloc, bounded_realloc, bounded_free};
    int64_t member = zip_file_find(zip, part);
    if (member < 0)
        return refuse_workbook(part, "it is missing");
    *events = (XmlEvents){part, .ahead = {make_piece, events}};
    current = events;
    if (!(events->parser = XML_ParserCreate_MM(NULL, &memory, NULL)))
        return FAIL_NO_MEMORY();
    XML_SetUserData(events->parser, events);
    XML_SetElementHandler(events->parser, on_open, on_close);
    XML_SetCharacterDataHandler(events->parser, on_text);
    XML_SetStartDoctypeDeclHandler(events->parser, on_document_type);
    return zip_member_open(&events->member, zip, (uint64_t)member);
}

void xml_events_close(XmlEvents *events) {
    read_ahead_close(&events->ahead);
    zip_member_close(&events->member);
    current = events;
    XML_ParserFree(events->parser);
    current = NULL;
}
