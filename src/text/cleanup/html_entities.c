/* HTML entities, as they arrive in posts. One that is not known stands for punctuation. */
#include "steps.h"

#include <libxml/HTMLparser.h>
#include <stdlib.h>

/* libxml2 2.14 deprecates htmlEntityLookup, and offers nothing in its place. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { LONGEST_NAME = 10 };

static UChar32 entity_code(const char *name) {
    if (name[0] != '#') {
        const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
        return entity ? (UChar32)entity->value : ';';
    }
    bool hex = (name[1] | 0x20) == 'x';
    long number = strtol(name + 1 + hex, NULL, hex ? 16 : 10);
    return number <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(number) ? (UChar32)number : ';';
}

/* Decodes what follows an ampersand at `at`, and returns where the text goes on. */
static size_t decode_one(Buffer *decoded, Str text, size_t at) {
    /* Text that was escaped twice has "&amp;gt;". */
    while (text.length - at >= 4 && memcmp(text.data + at, "amp;", 4) == 0)
        at += 4;
    size_t length = byte_at(text, at) == '#';
    while (length < LONGEST_NAME && is_ascii_alphanumeric(byte_at(text, at + length)))
        length++;
    if (length < 2 || byte_at(text, at + length) != ';') {
        append_character(decoded, '&');
        return at;
    }
    char name[LONGEST_NAME + 1] = {0};
    memcpy(name, text.data + at, length);
    append_character(decoded, entity_code(name));
    return at + length + 1;
}

bool decode_entities(Str text, Buffer *output) {
    size_t copied = 0;
    for (size_t ampersand; (ampersand = find_byte(text, copied, '&')) < text.length;) {
        buffer_append(output, text.data + copied, ampersand - copied);
        copied = decode_one(output, text, ampersand + 1);
    }
    return copy_rest(output, text, copied);
}
