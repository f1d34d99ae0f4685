/* HTML entities, as they arrive in posts. Only those that can be part of a word need their true value; any
 * other stands for punctuation. */
#include "characters.h"

#include <stdlib.h>

enum { LONGEST_NAME = 10 };

typedef struct {
    const char *name;
    UChar32 code;
} Entity;

static const Entity entities[] = {{"apos", '\''},
                                  {"rsquo", '\''},
                                  {"nbsp", ' '},
                                  {"shy", 0xad},
                                  {"szlig", u'ß'},
                                  {"aelig", u'æ'},
                                  {"oelig", u'œ'},
                                  {"oslash", u'ø'},
                                  {"Oslash", u'Ø'},
                                  {"zwj", 0x200d},
                                  {0}};

/* "&eacute;" is 'e' and a combining acute. */
static const Entity accents[] = {{"grave", 0x300}, {"acute", 0x301}, {"circ", 0x302},
                                 {"tilde", 0x303}, {"uml", 0x308},   {"ring", 0x30a},
                                 {"caron", 0x30c}, {"cedil", 0x327}, {0}};

static UChar32 find_entity(const Entity *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->code;
}

static void append_entity(Buffer *decoded, const char *name) {
    UChar32 code = find_entity(entities, name), accent = find_entity(accents, name + 1);
    if (name[0] == '#') {
        bool hex = (name[1] | 0x20) == 'x';
        long number = strtol(name + 1 + hex, NULL, hex ? 16 : 10);
        code = number <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(number) ? (UChar32)number : 0;
    } else if (accent) {
        append_character(decoded, name[0]);
        code = accent;
    }
    append_character(decoded, code ? code : ';');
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
    append_entity(decoded, name);
    return at + length + 1;
}

Status decode_entities(Buffer *decoded, Str *text) {
    size_t at = 0;
    decoded->length = 0;
    for (const char *found; at < text->length && (found = memchr(text->data + at, '&', text->length - at));) {
        size_t ampersand = (size_t)(found - text->data);
        buffer_append(decoded, text->data + at, ampersand - at);
        at = decode_one(decoded, *text, ampersand + 1);
    }
    if (at) {
        buffer_append(decoded, text->data + at, text->length - at);
        *text = buffer_str(decoded);
    }
    return buffer_status(decoded);
}
