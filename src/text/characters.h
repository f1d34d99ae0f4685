/* Classes of code points, from ICU's Unicode properties, and their folding. */
#pragma once

#include "kindred/text/tokenizer.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

typedef enum {
    CLASS_OTHER,
    CLASS_SPACE,
    CLASS_LETTER,
    CLASS_DIGIT,
    CLASS_MARK, /* combining or invisible: belongs to what it follows */
    CLASS_UNSPACED,
    CLASS_EMOJI,
} CharacterClass;

typedef struct {
    UChar32 code; /* 0 past the end */
    CharacterClass class;
    size_t end;
} Character;

static inline bool is_ascii_letter(int byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

static inline bool is_ascii_lower_case(int byte) {
    return (unsigned)(byte - 'a') < 26;
}

static inline bool is_ascii_digit(int byte) {
    return (unsigned)(byte - '0') < 10;
}

static inline bool is_ascii_alphanumeric(int byte) {
    return is_ascii_letter(byte) | is_ascii_digit(byte);
}

static inline bool is_one_of(int byte, const char *set) {
    bool found = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < strlen(set); i++)
        found |= (char)byte == set[i];
    return found;
}

static inline unsigned char byte_at(Str text, size_t at) {
    return at < text.length ? (unsigned char)text.data[at] : 0;
}

Character wide_character_at(Str text, size_t at);

static inline Character character_at(Str text, size_t at) {
    unsigned char byte = byte_at(text, at);
    if (byte >= 0x80)
        return wide_character_at(text, at);
    CharacterClass class = is_ascii_letter(byte)  ? CLASS_LETTER
                           : is_ascii_digit(byte) ? CLASS_DIGIT
                           : byte == ' '          ? CLASS_SPACE
                                                  : CLASS_OTHER;
    return (Character){byte, class, at + 1};
}

void append_character(Buffer *buffer, UChar32 code);

/* Where the emoji sequence that starts with `first` ends. */
size_t emoji_end(Str text, Character first);

/* Whether folding drops it. */
bool is_decoration(UChar32 code, UChar32 previous);

/* Appends `text` to `folded` in lower case; with `normalize`, in NFKC and without what is invisible. */
Status fold_unicode(Tokenizer *tokenizer, Str text, bool normalize);

/* As text_unwrap(), and with entities decoded and a space before each link. */
Status text_readable(Tokenizer *tokenizer, Str *text);

/* Adds the tokens of the social rules. */
Status split_social(Tokenizer *tokenizer, Str text);

/* Where the scheme://..., www.host, host.tld/path or e-mail address that starts at `begin` ends, or 0.
 * `*no_link_before` starts at 0, and sees to it that "a.b.c.d" is searched once. */
size_t link_end(Str text, size_t begin, size_t *no_link_before);

/* Where a handle or hashtag ends, given where its name starts. */
size_t name_end(Str text, size_t at);

/* Where a word of "#NYCFlight_delay2015" ends. */
size_t hashtag_word_end(Str tag, size_t at);
