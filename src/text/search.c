/* Tokenizing every text would be slow, so skeletons are compared first. A skeleton is the letters, digits and
 * symbols of a text, with no case, accents or repeats. Whatever the tokenizer does to a word, the word's
 * skeleton is still within the text's. */
#include "kindred/text/search.h"

#include "characters.h"
#include "search_syntax.h"

#include <unicode/unorm2.h>

/* The common Han characters are their own skeletons. */
enum { FIRST_HAN = 0x4e00, LAST_HAN = 0x9fff, LONGEST_DECOMPOSITION = 32 };
enum { MANY_WORDS = 4 };

/* The next character, case-folded, with every kind of space as ' '. */
static UChar32 next_folded(Str text, size_t *at) {
    UChar32 c;
    U8_NEXT_OR_FFFD((const uint8_t *)text.data, *at, text.length, c);
    if (c < 128)
        return c >= 'A' && c <= 'Z' ? c + 32 : c <= ' ' ? ' ' : c;
    return u_isUWhiteSpace(c) ? ' ' : c == 0x2019 ? '\'' : u_foldCase(c, U_FOLD_CASE_DEFAULT);
}

/* A letter, digit or mark of a script that puts spaces between words. */
static bool joins_word(UChar32 c) {
    if (c < 128)
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
    int breaking = u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    return u_hasBinaryProperty(c, UCHAR_POSIX_ALNUM) && breaking != U_LB_IDEOGRAPHIC &&
           breaking != U_LB_COMPLEX_CONTEXT && breaking != U_LB_CONDITIONAL_JAPANESE_STARTER &&
           breaking != U_LB_H2 && breaking != U_LB_H3;
}

static bool word_is_at(Str text, size_t at, Str word) {
    UChar32 last = 0;
    for (size_t in_word = 0; in_word < word.length;) {
        if (in_word && in_word + 1 == word.length && word.data[in_word] == '*')
            return true;
        if (at == text.length || (last = next_folded(text, &at)) != next_folded(word, &in_word))
            return false;
    }
    return at == text.length || !joins_word(last) || !joins_word(next_folded(text, &at));
}

static bool has_word(Str text, Str word) {
    UChar32 first = next_folded(word, &(size_t){0}), previous = ' ';
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        UChar32 c = next_folded(text, &at);
        if (c == first && !(joins_word(previous) && joins_word(c)) && word_is_at(text, start, word))
            return true;
        previous = c;
    }
    return false;
}

static void append_wide_to_skeleton(const UNormalizer2 *nfkd, UChar32 code, UChar32 *last, Buffer *skeleton) {
    UChar parts[LONGEST_DECOMPOSITION];
    int32_t at = 0, length = unorm2_isInert(nfkd, code)
                                 ? 0
                                 : unorm2_getDecomposition(nfkd, code, parts, LONGEST_DECOMPOSITION,
                                                           &(UErrorCode){U_ZERO_ERROR});
    do {
        if (at < length)
            U16_NEXT_UNSAFE(parts, at, code);
        code =
            u_foldCase(code, U_FOLD_CASE_DEFAULT); /* first, since Greek's iota subscript folds to a letter */
        if (!(U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_SO_MASK)) || is_decoration(code, 0))
            continue;
        if (code != *last)
            append_character(skeleton, *last = code);
    } while (at < length);
}

static Status write_skeleton(Str text, Buffer *skeleton) {
    static const bool alphanumeric[0x80] = {['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true};
    UErrorCode error = U_ZERO_ERROR;
    const UNormalizer2 *nfkd = unorm2_getNFKDInstance(&error);
    if (U_FAILURE(error))
        return FAIL_NO_MEMORY();
    UChar32 last = 0;
    for (size_t at = 0; at < text.length;) {
        TRY(buffer_reserve(skeleton, text.length - at));
        char *target = skeleton->data + skeleton->length;
        for (unsigned char byte; at < text.length && (byte = (unsigned char)text.data[at]) < 0x80; at++) {
            bool kept = alphanumeric[byte];
            *target = (char)(byte |= 0x20);
            target += kept & (byte != last);
            last = kept ? byte : last;
        }
        skeleton->length = (size_t)(target - skeleton->data);
        while (byte_at(text, at) >= 0x80) {
            UChar32 code;
            U8_NEXT_OR_FFFD((const uint8_t *)text.data, at, text.length, code);
            if (code < FIRST_HAN || code > LAST_HAN)
                append_wide_to_skeleton(nfkd, code, &last, skeleton);
            else if (code != last)
                append_character(skeleton, last = code);
        }
    }
    return buffer_status(skeleton);
}

static Status fold_word(Arena *arena, SearchWord *word) {
    SCOPED(buffer_free) Buffer folded = {0};
    SCOPED(buffer_free) Buffer skeleton = {0};
    for (size_t at = 0; at < word->text.length;)
        append_character(&folded, next_folded(word->text, &at));
    TRY(buffer_status(&folded));
    TRY(write_skeleton(buffer_str(&folded), &skeleton));
    TRY(str_copy(arena, buffer_str(&folded), &word->text));
    return str_copy(arena, buffer_str(&skeleton), &word->skeleton);
}

Status search_parse(Arena *arena, Str query, SearchWord **words, size_t *count) {
    TRY(ALLOC(arena, *words, SEARCH_WORDS));
    TRY(search_read_syntax(query, *words, count));
    for (size_t i = 0; i < *count; i++)
        TRY(fold_word(arena, &(*words)[i]));
    return STATUS_OK;
}

/* Writes the folded tokens, with a space between those that may form a phrase and a quote between others.
 * Each token as written, and each compound, follows on its own. */
static Status spell_tokens(Tokenizer *tokenizer, Str text, Buffer *spelt) {
    TRY(split_social(tokenizer, text));
    const Token *tokens = BUFFER_ITEMS(&tokenizer->tokens, Token);
    size_t count = BUFFER_COUNT(&tokenizer->tokens, Token);
    for (size_t i = 0; i < count; i++) {
        bool follows_compound = i && tokens[i - 1].kind == TOKEN_COMPOUND;
        buffer_append(spelt, tokens[i].joined ? " " : "\"", !follows_compound);
        if (tokens[i].kind != TOKEN_COMPOUND)
            buffer_append_str(spelt, token_text(tokenizer, &tokens[i]));
    }
    for (size_t i = 0; i < count; i++) {
        buffer_append_str(spelt, STR("\""));
        buffer_append_str(spelt, tokens[i].written);
        buffer_append_str(spelt, STR("\""));
        if (tokens[i].kind == TOKEN_COMPOUND)
            buffer_append_str(spelt, token_text(tokenizer, &tokens[i]));
    }
    TRY(buffer_status(&tokenizer->tokens));
    return buffer_status(spelt);
}

void searched_text_free(SearchedText *searched) {
    tokenizer_free(&searched->tokenizer);
    buffer_free(&searched->skeleton);
    buffer_free(&searched->spelt);
}

Status searched_text_set(SearchedText *searched, Str text) {
    searched->text = searched->readable = text;
    searched->tokenizer.social = true;
    searched->tokenizer.tokens.length = searched->tokenizer.folded.length = 0;
    searched->skeleton.length = searched->spelt.length = searched->sought = 0;
    TRY(text_readable(&searched->tokenizer, &searched->readable));
    return write_skeleton(searched->readable, &searched->skeleton);
}

static size_t pair_place(const char *pair) {
    return (37U * (unsigned char)pair[0] + (unsigned char)pair[1]) % SEARCH_PAIRS;
}

/* Marking the text's pairs of bytes costs as much as looking for a few words, and then rules most out. */
static bool has_skeleton(SearchedText *searched, Str skeleton) {
    Str own = buffer_str(&searched->skeleton);
    if (++searched->sought == MANY_WORDS) {
        memset(searched->pairs, 0, sizeof searched->pairs);
        for (size_t at = 1; at < own.length; at++)
            searched->pairs[pair_place(own.data + at - 1)] = true;
    }
    for (size_t at = 1; searched->sought >= MANY_WORDS && at < skeleton.length; at++)
        if (!searched->pairs[pair_place(skeleton.data + at - 1)])
            return false;
    return memmem(own.data, own.length, skeleton.data, skeleton.length);
}

Status search_in(const SearchWord *words, size_t count, SearchedText *searched, bool *found) {
    Str text = searched->text, readable = searched->readable;
    size_t at = count ? 0 : SEARCH_MATCH;
    for (bool has; at < count; at = words[at].next[has]) {
        const SearchWord *word = &words[at];
        /* Whoever asks for "<br>" or for an address means the text as it was sent. */
        has = readable.data != text.data && strpbrk(word->text.data, "<&\\./") && has_word(text, word->text);
        if (has || !has_skeleton(searched, word->skeleton))
            continue;
        has = has_word(readable, word->text);
        if (!has && !searched->spelt.length)
            TRY(spell_tokens(&searched->tokenizer, readable, &searched->spelt));
        has = has || has_word(buffer_str(&searched->spelt), word->text);
    }
    *found = at == SEARCH_MATCH;
    return STATUS_OK;
}

Status search_text(const SearchWord *words, size_t count, Str text, bool *found) {
    SCOPED(searched_text_free) SearchedText searched = {0};
    TRY(searched_text_set(&searched, text));
    return search_in(words, count, &searched, found);
}
