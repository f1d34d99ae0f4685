/* The social tokenizer. Words follow Unicode's word rules (UAX 29), except that a dot, colon or underscore
 * ends one, since people leave out the space after them. */
#include "scanner.h"

#include <strings.h>

enum { KEYCAP = 0x20e3, SHORTEST_UNIT = 3 };

static bool skip_link(Scanner *scanner) {
    size_t end = link_end(scanner->text, scanner->at, &scanner->no_link_before);
    if (end) {
        scanner->at = end;
        scanner->joined = false;
    }
    return end;
}

/* The "l" of "l'avion", which is a word of its own. */
static bool is_elision(Str before, Character after) {
    static const char *const elided[] = {"l",  "d",  "j",   "m",    "n",    "s",    "t",    "c",
                                         "qu", "un", "all", "dall", "dell", "nell", "sull", "jusqu"};
    if (after.code < 0x80 && !is_one_of(after.code | 0x20, "aeiouyh"))
        return false;
    for (size_t i = 0; i < COUNT_OF(elided); i++)
        if (strlen(elided[i]) == before.length && strncasecmp(elided[i], before.data, before.length) == 0)
            return true;
    return false;
}

static size_t word_end(const Scanner *scanner) {
    Str text = scanner->text;
    size_t end = scanner->at;
    for (Character next = character_at(text, end);; next = character_at(text, end)) {
        if (next.code == '\'' || next.code == u'’') {
            next = character_at(text, next.end);
            if (next.class != CLASS_LETTER || is_elision(span(scanner, scanner->at, end), next))
                return end;
        } else if (!is_word_part(next)) {
            break;
        }
        end = next.end;
    }
    /* C#, C++ */
    size_t signs =
        byte_at(text, end) == '#' ? 1 : 2 * (byte_at(text, end) == '+' && byte_at(text, end + 1) == '+');
    bool named = end - scanner->at == 1 && !is_ascii_letter(byte_at(text, end + signs));
    return named ? end + signs : end;
}

/* "U.S.A." is "usa". */
static bool scan_initials(Scanner *scanner) {
    Str text = scanner->text;
    size_t end = scanner->at + 1;
    while (byte_at(text, end) == '.' && is_ascii_letter(byte_at(text, end + 1)) &&
           !is_word_part(character_at(text, end + 2)))
        end += 2;
    if (end == scanner->at + 1)
        return false;
    Buffer *folded = &scanner->tokenizer->folded;
    size_t offset = folded->length;
    for (size_t at = scanner->at; at < end; at += 2)
        append_character(folded, text.data[at] | 0x20);
    push(scanner, TOKEN_WORD, span(scanner, scanner->at, end), offset);
    scanner->at = end;
    return true;
}

static Status scan_word(Scanner *scanner) {
    if (is_ascii_letter(scanner->text.data[scanner->at]) && (skip_link(scanner) || scan_initials(scanner)))
        return STATUS_OK;
    size_t begin = scanner->at;
    scanner->at = word_end(scanner);
    return emit(scanner, TOKEN_WORD, span(scanner, begin, scanner->at));
}

/* "45mins" is a number and a word; "3d" and "1st" are words; a keycap is an emoji. */
static Status scan_number(Scanner *scanner) {
    Str text = scanner->text;
    size_t begin = scanner->at, end = begin, letters = 0;
    if (begin + 1 < text.length && skip_link(scanner))
        return STATUS_OK;
    TokenKind kind = TOKEN_NUMBER;
    bool whole = true;
    for (Character next = character_at(text, end);; next = character_at(text, end)) {
        bool separator = next.code < 0x80 && is_one_of(next.code, ".,:") &&
                         character_at(text, next.end).class == CLASS_DIGIT;
        if (next.class != CLASS_DIGIT && next.class != CLASS_MARK && !separator)
            break;
        whole &= !separator;
        end = next.end;
        if (next.code == KEYCAP) {
            kind = TOKEN_EMOJI;
            break;
        }
    }
    for (size_t at = end; letters < SHORTEST_UNIT && character_at(text, at).class == CLASS_LETTER; letters++)
        at = character_at(text, at).end;
    if (kind == TOKEN_NUMBER && whole && letters && letters < SHORTEST_UNIT)
        return scan_word(scanner);
    emit_verbatim(scanner, kind, span(scanner, begin, end));
    scanner->at = end;
    return STATUS_OK;
}

static Status scan_sign(Scanner *scanner, Character sign) {
    Str text = scanner->text;
    Character next = character_at(text, sign.end);
    size_t begin = scanner->at;
    if (sign.code == '#' && next.class == CLASS_LETTER)
        return scan_hashtag(scanner, name_end(text, sign.end));
    if ((sign.code == '@' || sign.code == u'＠') && (is_word_part(next) || next.code == '_')) {
        scanner->at = name_end(text, sign.end);
        emit_verbatim(scanner, TOKEN_HANDLE, span(scanner, sign.end, scanner->at));
        return STATUS_OK;
    }
    bool inside = begin && text.data[begin - 1] != ' ' && is_word_part(next);
    scanner->joined &= inside && (sign.code == '-' || sign.code == '\'' || sign.code == u'’');
    scanner->at = sign.end;
    return STATUS_OK;
}

static Status scan_any(Scanner *scanner) {
    Character next = character_at(scanner->text, scanner->at);
    size_t begin = scanner->at;
    switch (next.class) {
    case CLASS_LETTER:
        return scan_word(scanner);
    case CLASS_DIGIT:
        return scan_number(scanner);
    case CLASS_UNSPACED:
        return scan_unspaced(scanner);
    case CLASS_OTHER:
        return scan_sign(scanner, next);
    case CLASS_EMOJI:
        scanner->at = emoji_end(scanner->text, next);
        emit_verbatim(scanner, TOKEN_EMOJI, span(scanner, begin, scanner->at));
        break;
    case CLASS_SPACE:
    case CLASS_MARK:
        scanner->at = next.end;
    }
    return STATUS_OK;
}

Status split_social(Tokenizer *tokenizer, Str text) {
    Scanner scanner = {.tokenizer = tokenizer, .text = text};
    TRY(plain_words_prepare(&scanner));
    TRY(scan_plain_words(&scanner));
    while (scanner.at < text.length) {
        TRY(scan_any(&scanner));
        TRY(scan_plain_words(&scanner));
    }
    return STATUS_OK;
}
