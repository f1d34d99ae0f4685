/* The social tokenizer. Words follow Unicode's word rules (UAX 29), except that a dot, colon or underscore
 * ends one, since people leave out the space after them. Runs of Chinese, Japanese, Thai and the like go to
 * ICU's dictionaries. A plain ASCII word, which is most of any corpus, never reaches ICU. */
#include "characters.h"

#include "kindred/text/language.h"

#include <strings.h>
#include <unicode/ubrk.h>

enum { LONGEST_WORD = 100, KEYCAP = 0x20e3, SHORTEST_UNIT = 3 };

typedef struct {
    Tokenizer *tokenizer;
    Str text;
    size_t at;
    size_t no_link_before;
    bool joined, tagged;
} Scanner;

static Str span(const Scanner *scanner, size_t begin, size_t end) {
    return (Str){scanner->text.data + begin, end - begin};
}

/* Adds a token, whose folded text is what has been appended since `offset`. */
static inline void push(Scanner *scanner, TokenKind kind, Str written, size_t offset) {
    Tokenizer *tokenizer = scanner->tokenizer;
    size_t length = tokenizer->folded.length - offset;
    if (length == 0 || length > LONGEST_WORD) {
        scanner->joined = false;
        return;
    }
    Token *token = buffer_extend(&tokenizer->tokens, sizeof *token);
    if (token)
        *token = (Token){written, (uint32_t)offset, (uint32_t)length, kind, scanner->joined, scanner->tagged};
    scanner->joined = true;
}

static void shorten_repeats(Buffer *folded, size_t offset) {
    Str text = buffer_str(folded);
    UChar32 previous = 0;
    size_t repeats = 0;
    folded->length = offset;
    for (size_t at = offset; at < text.length;) {
        Character next = character_at(text, at);
        repeats = next.code == previous && next.class == CLASS_LETTER ? repeats + 1 : 1;
        previous = next.code;
        for (; at < next.end; at++)
            if (repeats <= 3)
                folded->data[folded->length++] = text.data[at];
    }
}

static Status emit(Scanner *scanner, TokenKind kind, Str written) {
    Buffer *folded = &scanner->tokenizer->folded;
    size_t offset = folded->length;
    if (written.length > 4 * LONGEST_WORD) {
        scanner->joined = false;
        return STATUS_OK;
    }
    char *target = buffer_extend(folded, written.length);
    if (!target)
        return buffer_status(folded);
    unsigned char seen = 0, previous = 0;
    size_t doubles = 0;
    for (size_t at = 0; at < written.length; at++) {
        unsigned char byte = (unsigned char)written.data[at];
        seen |= byte;
        byte |= is_ascii_letter(byte) ? 0x20 : 0;
        doubles += byte == previous;
        target[at] = (char)(previous = byte);
    }
    if (seen >= 0x80) {
        folded->length = offset;
        TRY(fold_unicode(scanner->tokenizer, written, true));
    }
    if (seen >= 0x80 || doubles >= 3)
        shorten_repeats(folded, offset);
    push(scanner, kind, written, offset);
    return STATUS_OK;
}

static void emit_verbatim(Scanner *scanner, TokenKind kind, Str written) {
    Buffer *folded = &scanner->tokenizer->folded;
    size_t offset = folded->length;
    buffer_append_str(folded, written);
    push(scanner, kind, written, offset);
}

static bool is_word_part(Character character) {
    return character.class == CLASS_LETTER || character.class == CLASS_DIGIT || character.class == CLASS_MARK;
}

static bool is_link_sign(int byte) {
    return byte == '.' || byte == '-' || byte == '_' || byte == '+' || byte == '@';
}

size_t link_end(Str text, size_t begin, size_t *no_link_before) {
    size_t end = begin, dot = 0, at_sign = 0;
    if (end < *no_link_before)
        return 0;
    for (int byte; is_ascii_alphanumeric(byte = byte_at(text, end)) || is_link_sign(byte); end++) {
        if (byte == '@' && text.data[end - 1] != '.')
            at_sign = end;
        if (byte == '.' && is_ascii_letter(byte_at(text, end + 1)) &&
            is_ascii_letter(byte_at(text, end + 2)) && text.data[end - 1] != '.')
            dot = end;
    }
    *no_link_before = end;
    bool mail = at_sign && dot > at_sign;
    bool scheme = byte_at(text, end) == ':' && byte_at(text, end + 1) == '/';
    /* In "late...http://", the words before the scheme are still words. */
    for (size_t at = end; scheme && at > begin; at--)
        if (!is_ascii_letter(text.data[at - 1])) {
            *no_link_before = at;
            return 0;
        }
    bool host = dot && ((byte_at(text, end) == '/' && end - dot <= 5) ||
                        strncasecmp(text.data + begin, "www.", 4) == 0);
    if (!mail && !scheme && !host)
        return 0;
    while (!mail && byte_at(text, end) > ' ' && byte_at(text, end) < 0x7f)
        end++;
    return end;
}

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

/* The fast path: ASCII letters, none four times running, followed by a space or plain punctuation. */
static inline bool scan_plain_word(Scanner *scanner) {
    Str text = scanner->text;
    Buffer *folded = &scanner->tokenizer->folded;
    if (folded->capacity - folded->length < text.length - scanner->at)
        return false;
    char *target = folded->data + folded->length;
    size_t end = scanner->at;
    uint32_t recent = 0;
    for (unsigned char letter; end < text.length && is_ascii_letter(letter = text.data[end] | 0x20); end++) {
        *target++ = (char)letter;
        recent = recent << 8 | letter;
        if (recent == letter * 0x01010101U)
            return false;
    }
    unsigned char byte = byte_at(text, end);
    bool ends = byte <= ' ' || (byte < 0x80 && !is_ascii_digit(byte) && byte != '#' &&
                                (byte == ',' || byte == '!' || byte_at(text, end + 1) <= ' '));
    if (!ends)
        return false;
    size_t offset = folded->length;
    folded->length += end - scanner->at;
    push(scanner, TOKEN_WORD, span(scanner, scanner->at, end), offset);
    scanner->at = end + (byte == ' ');
    return true;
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

size_t name_end(Str text, size_t at) {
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

static Status scan_hashtag(Scanner *scanner, size_t end) {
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

static bool is_stray_character(Str word) {
    Character first = character_at(word, 0);
    return first.end == word.length && u_hasBinaryProperty(first.code, UCHAR_IDEOGRAPHIC) &&
           !stop_word_lists(word);
}

/* A word or name that the dictionary lacks comes apart into single characters, so two or three in a row are
 * also taken whole. */
static Status emit_strays(Scanner *scanner, Str strays) {
    size_t count = text_characters(strays);
    if (count == 2 || count == 3)
        TRY(emit(scanner, TOKEN_COMPOUND, strays));
    for (size_t at = 0, end; at < strays.length; at = end) {
        end = character_at(strays, at).end;
        TRY(emit(scanner, TOKEN_WORD, (Str){strays.data + at, end - at}));
    }
    return STATUS_OK;
}

static Status emit_dictionary_words(Scanner *scanner, Str run) {
    Str strays = {run.data, 0};
    TRY(stop_words_prepare());
    UBreakIterator *breaker = scanner->tokenizer->breaker;
    for (int32_t begin = 0, end; (end = ubrk_next(breaker)) != UBRK_DONE; begin = end) {
        Str word = {run.data + begin, (size_t)(end - begin)};
        if (is_stray_character(word)) {
            strays.length += word.length;
            continue;
        }
        TRY(emit_strays(scanner, strays));
        strays = (Str){run.data + end, 0};
        /* NFKC would take Thai and Lao vowels apart. */
        if (u_getIntPropertyValue(character_at(word, 0).code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT)
            emit_verbatim(scanner, TOKEN_WORD, word);
        else
            TRY(emit(scanner, TOKEN_WORD, word));
    }
    return emit_strays(scanner, strays);
}

static Status scan_unspaced(Scanner *scanner) {
    Tokenizer *tokenizer = scanner->tokenizer;
    size_t begin = scanner->at;
    for (Character next; (next = character_at(scanner->text, scanner->at)).class == CLASS_UNSPACED ||
                         next.class == CLASS_MARK;)
        scanner->at = next.end;
    Str run = span(scanner, begin, scanner->at);

    UErrorCode error = U_ZERO_ERROR;
    if (!tokenizer->breaker)
        tokenizer->breaker = ubrk_open(UBRK_WORD, "", NULL, 0, &error);
    UText source = UTEXT_INITIALIZER;
    utext_openUTF8(&source, run.data, (int64_t)run.length, &error);
    if (U_SUCCESS(error))
        ubrk_setUText(tokenizer->breaker, &source, &error);
    Status status = U_SUCCESS(error) ? emit_dictionary_words(scanner, run) : FAIL_NO_MEMORY();
    utext_close(&source);
    return status;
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
    TRY(buffer_reserve(&tokenizer->folded, 2 * text.length + FOLDED_SLACK));
    while (scanner.at < text.length)
        if (!is_ascii_letter(text.data[scanner.at]) || !scan_plain_word(&scanner))
            TRY(scan_any(&scanner));
    return buffer_reserve(&tokenizer->folded, FOLDED_SLACK);
}
