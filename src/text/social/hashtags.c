/* A hashtag, and the words that it is made of. */
#include "scanner.h"

size_t name_end(Str text, size_t at) {
    while (is_ascii_alphanumeric(byte_at(text, at)))
        at++;
    for (Character next; is_word_part(next = character_at(text, at)) || next.code == '_';)
        at = next.end;
    return at;
}

static bool is_capital(Character character) {
    return character.code < 0x80 ? character.code >= 'A' && character.code <= 'Z' : u_isupper(character.code);
}

/* Whether the last of several capitals starts a word, as in #NYCFlight and #ILove, or ends an abbreviation,
 * as in #NSWfires, #COflood and #CEOs. `before` counts the capitals before it. */
static bool capital_starts_word(Str tag, Character previous, Character capital, size_t before) {
    Character after = character_at(tag, capital.end);
    if (!u_islower(after.code) || (after.code == 's' && !u_islower(character_at(tag, after.end).code)))
        return false;
    if (before == 1)
        return previous.code == 'I';
    return capital.code >= 0x80 || after.code >= 0x80 || is_one_of(capital.code, "AEIOUS") ||
           is_one_of(after.code, "aeiouyhlrw");
}

size_t hashtag_word_end(Str tag, size_t at) {
    Character last = character_at(tag, at);
    for (size_t length = 1, capitals = is_capital(last); last.end < tag.length; length++) {
        /* Most of a word is small letters, and none ends before one of those. */
        while (is_ascii_lower_case(last.code) && is_ascii_lower_case(byte_at(tag, last.end))) {
            last.code = byte_at(tag, last.end++);
            length++;
        }
        if (last.end == tag.length)
            break;
        Character next = character_at(tag, last.end);
        if (next.code == '_' || (last.class == CLASS_DIGIT) != (next.class == CLASS_DIGIT))
            break;
        if (is_capital(next) ? (capitals ? capital_starts_word(tag, last, next, capitals) : length > 1)
                             : capitals > 1 && u_islower(next.code))
            break;
        capitals = is_capital(next) ? capitals + 1 : 0;
        last = next;
    }
    return last.end;
}

Status scan_hashtag(Scanner *scanner, size_t end) {
    Str tag = span(scanner, scanner->at, end);
    scanner->at = end;
    scanner->tagged = true;
    bool compound = hashtag_word_end(tag, 1) < tag.length;
    TRY(emit(scanner, compound ? TOKEN_COMPOUND : TOKEN_WORD, tag));
    for (size_t at = 1; compound && at < tag.length; at++) {
        if (tag.data[at] == '_')
            continue;
        Str word = {tag.data + at, hashtag_word_end(tag, at) - at};
        TRY(emit(scanner, character_at(word, 0).class == CLASS_DIGIT ? TOKEN_NUMBER : TOKEN_WORD, word));
        at += word.length - 1;
    }
    scanner->tagged = false;
    return STATUS_OK;
}
