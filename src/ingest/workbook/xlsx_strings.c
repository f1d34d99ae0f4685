#include "xlsx_strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { ESCAPE = sizeof "_x000D_" - 1 };

void rich_text_open(Xml *xml, const char *name, Buffer *text) {
    xml->skips = xml_is(name, "rPh");
    xml->text = xml_is(name, "t") ? text : NULL;
}

/* The UTF-16 unit that is escaped here, or -1. */
static UChar32 escaped_unit(const char *at, const char *end) {
    if (end - at < ESCAPE || at[0] != '_' || at[1] != 'x' || at[ESCAPE - 1] != '_')
        return -1;
    for (size_t i = 2; i < ESCAPE - 1; i++)
        if (!isxdigit((unsigned char)at[i]))
            return -1;
    return (UChar32)strtol(at + 2, NULL, 16);
}

Str rich_text_unescape(Buffer *text) {
    const char *at = text->length ? memchr(text->data, '_', text->length) : NULL;
    if (!at)
        return buffer_str(text);
    const char *end = text->data + text->length;
    for (text->length = (size_t)(at - text->data); at < end;) {
        UChar32 character = escaped_unit(at, end);
        if (character < 0) {
            text->data[text->length++] = *at++;
            continue;
        }
        at += ESCAPE;
        UChar32 next = escaped_unit(at, end);
        if (U16_IS_LEAD(character) && U16_IS_TRAIL(next)) {
            character = U16_GET_SUPPLEMENTARY(character, next);
            at += ESCAPE;
        }
        U8_APPEND_UNSAFE((uint8_t *)text->data, text->length, U_IS_SURROGATE(character) ? 0xfffd : character);
    }
    return buffer_str(text);
}

static void unmap(MappedSpool *list) {
    if (list->mapped.data)
        munmap((void *)list->mapped.data, list->mapped.length);
    list->mapped = (Str){0};
}

/* After each item, so that none lies partly in the file. */
static Status settle(MappedSpool *list) {
    TRY(spool_settle(&list->spool));
    if (list->spool.file_length <= list->mapped.length)
        return STATUS_OK;
    unmap(list);
    size_t length = 2 * list->spool.file_length;
    void *start = mmap(NULL, length, PROT_READ, MAP_SHARED, list->spool.file, 0);
    if (start == MAP_FAILED)
        return FAIL_NO_MEMORY();
    list->mapped = (Str){start, length};
    return STATUS_OK;
}

static const void *item_at(const MappedSpool *list, size_t offset) {
    const Spool *spool = &list->spool;
    return offset < spool->file_length ? list->mapped.data + offset
                                       : buffer_str(&spool->buffer).data + (offset - spool->file_length);
}

static Status on_open(Xml *xml, const char *name, UNUSED const char **attributes) {
    rich_text_open(xml, name, &((SharedStrings *)xml->context)->text);
    return STATUS_OK;
}

static Status on_close(Xml *xml, const char *name) {
    SharedStrings *strings = xml->context;
    xml->text = NULL;
    if (!xml_is(name, "si"))
        return STATUS_OK;
    TRY(buffer_status(&strings->text));
    buffer_append_str(&strings->bytes.spool.buffer, rich_text_unescape(&strings->text));
    BUFFER_PUSH(&strings->ends.spool.buffer, size_t, spool_length(&strings->bytes.spool));
    strings->text.length = 0;
    strings->count++;
    TRY(settle(&strings->bytes));
    return settle(&strings->ends);
}

Status shared_strings_open(SharedStrings *strings, ZipFile *zip, const char *part) {
    strings->bytes.spool.folder = strings->ends.spool.folder = zip->request->spool_folder;
    return xml_reader_open(&strings->reader, zip, part, &(Xml){strings, on_open, on_close});
}

static size_t end_of(const SharedStrings *strings, size_t index) {
    return *(const size_t *)item_at(&strings->ends, index * sizeof(size_t));
}

Status shared_string(SharedStrings *strings, size_t index, Str *text) {
    while (index >= strings->count && strings->reader.has_more)
        TRY(xml_reader_advance(&strings->reader));
    *text = (Str){0};
    if (index < strings->count) {
        size_t start = index ? end_of(strings, index - 1) : 0;
        *text = (Str){item_at(&strings->bytes, start), end_of(strings, index) - start};
    }
    return STATUS_OK;
}

Status shared_strings_finish(SharedStrings *strings) {
    return xml_reader_finish(&strings->reader);
}

void shared_strings_free(SharedStrings *strings) {
    xml_reader_close(&strings->reader);
    unmap(&strings->bytes);
    unmap(&strings->ends);
    spool_free(&strings->bytes.spool);
    spool_free(&strings->ends.spool);
    buffer_free(&strings->text);
}
