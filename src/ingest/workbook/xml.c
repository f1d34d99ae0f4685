#include "xml.h"

#include <expat.h>
#include <malloc.h>
#include <stdlib.h>

/* Expat holds each tag whole, and keeps every open element and every name that it has met. */
enum { PARSER_BYTES = 32 << 20 };

typedef struct {
    Xml *xml;
    const char *part;
    size_t longest_text, skipped_depth, bytes;
    bool is_too_large;
    XML_Parser parser;
    Status status;
} Reading;

/* Expat's allocator takes no context. */
static _Thread_local Reading *current;

static size_t size_of(void *block) {
    return block ? malloc_usable_size(block) : 0;
}

static void *bounded_realloc(void *old, size_t size) {
    size_t others = current->bytes - size_of(old);
    current->is_too_large |= others + size > PARSER_BYTES;
    void *block = current->is_too_large ? NULL : realloc(old, size);
    if (block)
        current->bytes = others + size_of(block);
    return block;
}

static void *bounded_malloc(size_t size) {
    return bounded_realloc(NULL, size);
}

static void bounded_free(void *block) {
    current->bytes -= size_of(block);
    free(block);
}

Status refuse_workbook(const char *part, const char *reason) {
    return FAIL(STATUS_MALFORMED, "malformed_workbook",
                "The workbook is damaged (`%.120s`: %s). Open it and save it again.", part, reason);
}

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

static void stop_unless_ok(Reading *reading, Status status) {
    reading->status = status;
    if (status != STATUS_OK)
        XML_StopParser(reading->parser, XML_FALSE);
}

static void on_open(void *context, const char *name, const char **attributes) {
    Reading *reading = context;
    Xml *xml = reading->xml;
    if (!xml->skips && reading->status == STATUS_OK)
        stop_unless_ok(reading, xml->open(xml, without_prefix(name), attributes));
    reading->skipped_depth += xml->skips;
}

static void on_close(void *context, const char *name) {
    Reading *reading = context;
    Xml *xml = reading->xml;
    if (xml->skips)
        xml->skips = --reading->skipped_depth;
    else if (xml->close && reading->status == STATUS_OK)
        stop_unless_ok(reading, xml->close(xml, without_prefix(name)));
}

/* Text stops growing once it is too long for a record, for which its row is then refused. */
static void on_text(void *context, const char *text, int length) {
    const Reading *reading = context;
    const Xml *xml = reading->xml;
    if (xml->text && !xml->skips && xml->text->length <= reading->longest_text)
        buffer_append(xml->text, text, (size_t)length);
}

static void on_document_type(void *context, UNUSED const char *name, UNUSED const char *system_id,
                             UNUSED const char *public_id, UNUSED int has_subset) {
    Reading *reading = context;
    stop_unless_ok(reading, refuse_workbook(reading->part, "it declares a document type"));
}

static Status parse_piece(void *context, Str piece) {
    Reading *reading = context;
    if (XML_Parse(reading->parser, piece.data, (int)piece.length, !piece.length) == XML_STATUS_OK)
        return STATUS_OK;
    TRY(reading->status);
    if (reading->is_too_large)
        return refuse_workbook(reading->part, "its tags are too large or too deep");
    enum XML_Error error = XML_GetErrorCode(reading->parser);
    return error == XML_ERROR_NO_MEMORY ? FAIL_NO_MEMORY()
                                        : refuse_workbook(reading->part, XML_ErrorString(error));
}

Status xml_read(ZipFile *zip, const char *part, Xml *xml) {
    static const XML_Memory_Handling_Suite memory = {bounded_malloc, bounded_realloc, bounded_free};
    int64_t member = zip_file_find(zip, part);
    if (member < 0)
        return refuse_workbook(part, "it is missing");
    Reading reading = {xml, part, zip->request->limits.document_bytes}, *outer = current;
    current = &reading;
    reading.parser = XML_ParserCreate_MM(NULL, &memory, NULL);
    Status status = reading.parser ? STATUS_OK : FAIL_NO_MEMORY();
    if (reading.parser) {
        XML_SetUserData(reading.parser, &reading);
        XML_SetElementHandler(reading.parser, on_open, on_close);
        XML_SetCharacterDataHandler(reading.parser, on_text);
        XML_SetStartDoctypeDeclHandler(reading.parser, on_document_type);
        status = zip_file_read(zip, (uint64_t)member, parse_piece, &reading);
        XML_ParserFree(reading.parser);
    }
    current = outer;
    return status;
}
