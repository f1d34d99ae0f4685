/* The words of any part of a query stand together, and lead to one another, to SEARCH_MATCH or to
 * SEARCH_NO_MATCH. An operator only redirects those two ends, so no tree is needed. */
#include "search_syntax.h"

#include "characters.h"
#include "kindred/base/numbers.h"

#define REFUSE(...) FAIL_FIELD(STATUS_INVALID, "invalid_option", "q", __VA_ARGS__)
#define QUOTE_IT " To search for it, put it in double quotes."

typedef struct {
    Str rest;
    SearchWord *words;
    size_t count, depth;
} Parser;

static Str after(Str text, size_t length) {
    return (Str){text.data + length, text.length - length};
}

static bool is_space(Character character) {
    return character.code <= ' ' || u_isUWhiteSpace(character.code);
}

/* The end of the text counts as a space. */
static bool ends_word(Str text, size_t at) {
    return byte_at(text, at) == '"' || is_space(character_at(text, at));
}

/* Empty quotes are blank too. */
static void skip_blanks(Parser *parser) {
    while (parser->rest.length) {
        Character first = character_at(parser->rest, 0);
        bool empty_quotes = first.code == '"' && (parser->rest.length == 1 || parser->rest.data[1] == '"');
        if (!empty_quotes && !is_space(first))
            return;
        parser->rest = after(parser->rest, empty_quotes ? min_size(2, parser->rest.length) : first.end);
    }
}

/* Where the marks from `at` on end: at a letter, digit, emoji or bracket, or with the word. */
static size_t punctuation_end(Str text, size_t at) {
    while (!ends_word(text, at) && !is_one_of(byte_at(text, at), "()") &&
           character_at(text, at).class == CLASS_OTHER)
        at = character_at(text, at).end;
    return at;
}

/* Where an emoticon's eyes and nose, starting at `at`, are followed by a bracket as its mouth; or 0. */
static size_t mouth_at(Str text, size_t at) {
    if (!is_one_of(byte_at(text, at), ":;="))
        return 0;
    Character nose = character_at(text, ++at);
    if (nose.code == 0x2019 || is_one_of(byte_at(text, at), "-'^o"))
        at = nose.end;
    return is_one_of(byte_at(text, at), "()") ? at : 0;
}

/* The length of an emoticon that starts with a bracket, such as (: or )-: or (^_^); or 0. */
static size_t bracket_face_length(Str text) {
    if (!is_one_of(byte_at(text, 0), "()"))
        return 0;
    size_t eyes = 1 + is_one_of(byte_at(text, 1), "-'"), end = punctuation_end(text, 1);
    if (is_one_of(byte_at(text, eyes), ":;=") &&
        (ends_word(text, eyes + 1) || byte_at(text, eyes + 1) == ')'))
        return eyes + 1;
    return text.data[0] == '(' && end > 1 && byte_at(text, end) == ')' ? end + 1 : 0;
}

static bool starts_with_bracket(Str text, unsigned char bracket) {
    return byte_at(text, 0) == bracket && !bracket_face_length(text);
}

static bool starts_with_operator(Str text, Str name) {
    return text.length >= name.length && memcmp(text.data, name.data, name.length) == 0 &&
           (ends_word(text, name.length) || is_one_of(byte_at(text, name.length), "()"));
}

/* The minus is part of the word in -5, -.5, -$5, --help, -_- and ->. */
static bool starts_with_negation(Str text) {
    if (byte_at(text, 0) != '-' || byte_at(text, 1) == '-')
        return false;
    Character next = character_at(text, 1);
    bool leads_number = next.code == '.' || u_charType(next.code) == U_CURRENCY_SYMBOL;
    if (character_at(text, leads_number ? next.end : 1).class == CLASS_DIGIT)
        return false;
    size_t end = punctuation_end(text, 1);
    return next.code == '"' || mouth_at(text, 1) || !(ends_word(text, end) || byte_at(text, end) == ')');
}

static bool take_operator(Parser *parser, Str name) {
    skip_blanks(parser);
    bool found = starts_with_operator(parser->rest, name);
    parser->rest = after(parser->rest, found ? name.length : 0);
    return found;
}

static bool at_end_of_group(Parser *parser) {
    skip_blanks(parser);
    return !parser->rest.length || starts_with_bracket(parser->rest, ')');
}

static Status refuse_dangling(const char *name) {
    return REFUSE("`q` has an `%s` that lacks a word on one side." QUOTE_IT, name);
}

static Status refuse_unclosed(void) {
    return REFUSE("`q` has a `(` that is never closed." QUOTE_IT);
}

/* Among the words from `first` on, what led to `end` now leads to `target`. */
static void redirect(Parser *parser, size_t first, size_t end, size_t target) {
    for (SearchWord *word = parser->words + first; word < parser->words + parser->count; word++)
        for (size_t found = 0; found < 2; found++)
            if (word->next[found] == end)
                word->next[found] = target;
}

static Status add_word(Parser *parser, Str text, size_t taken) {
    if (parser->count == SEARCH_WORDS)
        return REFUSE("`q` takes at most %d words.", SEARCH_WORDS);
    parser->words[parser->count++] = (SearchWord){.text = text, .next = {SEARCH_NO_MATCH, SEARCH_MATCH}};
    parser->rest = after(parser->rest, min_size(taken, parser->rest.length));
    return STATUS_OK;
}

/* A quote that is not closed runs to the end. */
static Status read_phrase(Parser *parser) {
    Str text = after(parser->rest, 1);
    const char *closing = memchr(text.data, '"', text.length);
    if (closing)
        text.length = (size_t)(closing - text.data);
    return text.length ? add_word(parser, text, text.length + 2)
                       : REFUSE("`q` has a `-` before empty quotes.");
}

/* A word keeps the brackets that it opens itself, as in 401(k), and those of emoticons. */
static Status read_word(Parser *parser) {
    Str text = parser->rest;
    size_t at = bracket_face_length(text), open = 0;
    while (!ends_word(text, at) && (open || text.data[at] != ')')) {
        size_t mouth = mouth_at(text, at);
        if (mouth) {
            /* Within a group, the second bracket of :)) closes it. */
            bool repeats = text.data[mouth] == '(' || !parser->depth;
            for (at = mouth + 1; repeats && byte_at(text, at) == byte_at(text, mouth);)
                at++;
        } else {
            open += text.data[at] == '(';
            open -= text.data[at] == ')';
            at = character_at(text, at).end;
        }
    }
    return open ? refuse_unclosed() : add_word(parser, (Str){text.data, at}, at);
}

static Status read_all(Parser *parser);

static Status read_group(Parser *parser) {
    if (++parser->depth > SEARCH_DEPTH)
        return REFUSE("`q` takes brackets at most %d deep.", SEARCH_DEPTH);
    size_t first = parser->count;
    parser->rest = after(parser->rest, 1);
    TRY(read_all(parser));
    if (!parser->rest.length)
        return refuse_unclosed();
    parser->rest = after(parser->rest, 1);
    parser->depth--;
    return parser->count > first ? STATUS_OK : REFUSE("`q` has an empty `()`." QUOTE_IT);
}

static Status read_one(Parser *parser) {
    skip_blanks(parser);
    for (const char *const *name = (const char *const[]){"OR", "AND", NULL}; *name; name++)
        if (starts_with_operator(parser->rest, str_from(*name)))
            return refuse_dangling(*name);
    size_t first = parser->count;
    bool negated = starts_with_negation(parser->rest);
    parser->rest = after(parser->rest, negated);
    TRY(parser->rest.data[0] == '"'              ? read_phrase(parser)
        : starts_with_bracket(parser->rest, '(') ? read_group(parser)
                                                 : read_word(parser));
    if (negated) {
        redirect(parser, first, SEARCH_MATCH, SIZE_MAX);
        redirect(parser, first, SEARCH_NO_MATCH, SEARCH_MATCH);
        redirect(parser, first, SIZE_MAX, SEARCH_NO_MATCH);
    }
    return STATUS_OK;
}

static Status read_any(Parser *parser) {
    size_t first = parser->count;
    TRY(read_one(parser));
    while (take_operator(parser, STR("OR"))) {
        if (at_end_of_group(parser))
            return refuse_dangling("OR");
        redirect(parser, first, SEARCH_NO_MATCH, parser->count);
        TRY(read_one(parser));
    }
    return STATUS_OK;
}

static Status read_all(Parser *parser) {
    for (size_t first = parser->count; !at_end_of_group(parser);) {
        redirect(parser, first, SEARCH_MATCH, parser->count);
        TRY(read_any(parser));
        if (take_operator(parser, STR("AND")) && at_end_of_group(parser))
            return refuse_dangling("AND");
    }
    return STATUS_OK;
}

Status search_read_syntax(Str query, SearchWord *words, size_t *count) {
    Parser parser = {query, words};
    TRY(read_all(&parser));
    *count = parser.count;
    return parser.rest.length ? REFUSE("`q` has a `)` that closes nothing." QUOTE_IT) : STATUS_OK;
}
