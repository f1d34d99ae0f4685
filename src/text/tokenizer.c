#include "cleanup/steps.h"

#include <unicode/ubrk.h>

/* Ill-formed bytes count as a capital, so that they go to fold_unicode(), which replaces them. */
static bool has_wide_capital(Str text) {
    for (size_t at = 0; at < text.length;) {
        UChar32 code;
        U8_NEXT((const uint8_t *)text.data, at, text.length, code);
        if (code < 0 || (code >= 0x80 && u_tolower(code) != code))
            return true;
    }
    return false;
}

static Status fold_text(Tokenizer *tokenizer, Str text) {
    char *folded = buffer_extend(&tokenizer->folded, text.length);
    if (!folded)
        return buffer_status(&tokenizer->folded);
    unsigned char seen = 0;
    for (size_t at = 0; at < text.length; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        folded[at] = (char)((unsigned char)(byte - 'A') < 26 ? byte | 0x20 : byte);
        seen |= byte;
    }
    if (seen < 0x80 || !has_wide_capital(text))
        return STATUS_OK;
    tokenizer->folded.length = 0;
    return fold_unicode(tokenizer, text, false);
}

/* Python's \w. Moves past the character. */
static inline bool take_word_character(Str text, size_t *at) {
    UChar32 code;
    U8_NEXT_UNSAFE(text.data, *at, code);
    return code < 0x80 ? is_ascii_alphanumeric(code) | (code == '_')
                       : (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_N_MASK)) != 0;
}

static Status split_words(Tokenizer *tokenizer, Str text) {
    TRY(fold_text(tokenizer, text));
    buffer_append(&tokenizer->folded, " ", 1);
    TRY(buffer_reserve(&tokenizer->folded, TOKEN_READABLE));
    Str folded = buffer_str(&tokenizer->folded);
    for (size_t at = 0; at < folded.length;) {
        size_t begin = at, end = at, characters = 0;
        for (; take_word_character(folded, &at); end = at)
            characters++;
        if (characters < 2)
            continue;
        Token *token = buffer_extend(&tokenizer->tokens, sizeof *token);
        if (token)
            *token = (Token){{folded.data + begin, end - begin}, (uint32_t)begin, (uint32_t)(end - begin)};
    }
    return STATUS_OK;
}

static inline Status take_step(Tokenizer *tokenizer, char sign, bool (*step)(Str, Buffer *), Str *text) {
    tokenizer->rewritten.length = 0;
    if (find_byte(*text, 0, sign) == text->length || !step(*text, &tokenizer->rewritten))
        return STATUS_OK;
    TRY(buffer_status(&tokenizer->rewritten));
    Buffer spent = tokenizer->decoded;
    tokenizer->decoded = tokenizer->rewritten;
    tokenizer->rewritten = spent;
    *text = buffer_str(&tokenizer->decoded);
    return STATUS_OK;
}

Status text_unwrap(Tokenizer *tokenizer, Str *text) {
    tokenizer->decoded.length = 0;
    TRY(take_step(tokenizer, '\\', replace_escapes, text));
    return take_step(tokenizer, '<', remove_tags, text);
}

/* Entities come after tags, so that "&lt;div&gt;" stays text. */
Status text_readable(Tokenizer *tokenizer, Str *text) {
    TRY(text_unwrap(tokenizer, text));
    TRY(take_step(tokenizer, '&', decode_entities, text));
    return take_step(tokenizer, '.', detach_links, text);
}

Status tokenizer_split(Tokenizer *tokenizer, Str text, const Token **tokens, size_t *count) {
    tokenizer->tokens.length = tokenizer->folded.length = 0;
    if (tokenizer->social) {
        TRY(text_readable(tokenizer, &text));
        TRY(split_social(tokenizer, text));
    } else {
        TRY(split_words(tokenizer, text));
    }
    *tokens = BUFFER_ITEMS(&tokenizer->tokens, Token);
    *count = BUFFER_COUNT(&tokenizer->tokens, Token);
    TRY(buffer_status(&tokenizer->folded));
    return buffer_status(&tokenizer->tokens);
}

void tokenizer_free(Tokenizer *tokenizer) {
    buffer_free(&tokenizer->tokens);
    buffer_free(&tokenizer->folded);
    buffer_free(&tokenizer->decoded);
    buffer_free(&tokenizer->marked);
    buffer_free(&tokenizer->wide);
    buffer_free(&tokenizer->rewritten);
    if (tokenizer->breaker)
        ubrk_close(tokenizer->breaker);
    tokenizer->breaker = NULL;
}
