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
    buffer_append_str(&strings->bytes.buffer, rich_text_unescape(&strings->text));
    BUFFER_PUSH(&strings->ends.buffer, size_t, spool_length(&strings->bytes));
    strings->text.length = 0;
    strings->count++;
    TRY(spool_settle(&strings->bytes));
    return spool_settle(&strings->ends);
}

static Status map_spool(Spool *spool, Str *mapped) {
    if (!spool->has_file) {
        *mapped = buffer_str(&spool->buffer);
        return STATUS_OK;
    }
    TRY(spool_flush(spool));
    void *start = mmap(NULL, spool->file_length, PROT_READ, MAP_SHARED, spool->file, 0);
    if (start == MAP_FAILED)
        return FAIL_NO_MEMORY();
    *mapped = (Str){start, spool->file_length};
    return STATUS_OK;
}

static void unmap_spool(Spool *spool, Str mapped) {
    if (spool->has_file && mapped.data)
        munmap((void *)mapped.data, mapped.length);
    spool_free(spool);
}

Status shared_strings_read(ZipFile *zip, const char *part, SharedStrings *strings) {
    strings->bytes.folder = strings->ends.folder = zip->request->spool_folder;
    TRY(xml_read(zip, part, &(Xml){strings, on_open, on_close}));
    TRY(map_spool(&strings->bytes, &strings->mapped_bytes));
    return map_spool(&strings->ends, &strings->mapped_ends);
}

Str shared_string(const SharedStrings *strings, size_t index) {
    const size_t *ends = (const void *)strings->mapped_ends.data;
    size_t start = index ? ends[index - 1] : 0;
    return (Str){strings->mapped_bytes.data + start, ends[index] - start};
}

void shared_strings_free(SharedStrings *strings) {
    unmap_spool(&strings->bytes, strings->mapped_bytes);
    unmap_spool(&strings->ends, strings->mapped_ends);
    buffer_free(&strings->text);
}
