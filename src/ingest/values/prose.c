#include "prose.h"

#include "cells.h"
#include "kindred/base/numbers.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* Words are counted in quarters, since a letter of a script without spaces is part of one. */
enum { BYTES_READ = 400, WORD = 4, PHRASE = 2 * WORD, SENTENCE = 4 * WORD, TOO_LONG_FOR_A_NAME = 8 * WORD };

static unsigned share_of_a_word(UChar32 letter) {
    int line_break = letter < 0x80 ? U_LB_ALPHABETIC : u_getIntPropertyValue(letter, UCHAR_LINE_BREAK);
    return line_break == U_LB_IDEOGRAPHIC || line_break == U_LB_CONDITIONAL_JAPANESE_STARTER ? WORD / 2
           : line_break == U_LB_COMPLEX_CONTEXT                                              ? WORD / 4
                                                                                             : 0;
}

static bool is_code_or_link(Str value) {
    return starts_with(value, STR("{")) || starts_with(value, STR("[{")) || starts_with(value, STR("[\"")) ||
           starts_with(value, STR("['")) ||
           (starts_with(value, STR("http")) && !memchr(value.data, ' ', value.length));
}

/* Names, titles and places have their words in capitals, which is what tells them from prose. */
Wording wording_of(Str value) {
    unsigned words = 0, uncapitalized = 0;
    bool in_word = false;
    for (size_t at = 0, end = is_code_or_link(value) ? 0 : min_size(value.length, BYTES_READ); at < end;) {
        UChar32 character;
        U8_NEXT_OR_FFFD((const uint8_t *)value.data, at, end, character);
        if (!u_isalpha(character)) {
            in_word &= !u_isUWhiteSpace(character);
            continue;
        }
        unsigned share = share_of_a_word(character);
        share = share || in_word ? share : WORD;
        words += share;
        uncapitalized += u_isupper(character) ? 0 : share;
        in_word = true;
    }
    bool is_running = 5 * uncapitalized >= 2 * words || words >= TOO_LONG_FOR_A_NAME;
    return (Wording){(words + WORD - 1) / WORD, is_running && words >= PHRASE,
                     is_running && words >= SENTENCE};
}
