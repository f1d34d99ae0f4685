/* The social tokenizer's place in a text. Each scan_ function adds the tokens there and moves past them. */
#pragma once

#include "../characters.h"

enum { LONGEST_WORD = 100 };

typedef struct {
    Tokenizer *tokenizer;
    Str text;
    size_t at;
    size_t no_link_before;
    bool joined, tagged;
    const unsigned char *padded; /* the text and then zeros */
    const unsigned char *stops;  /* a bit for each byte */
} Scanner;

static inline Str span(const Scanner *scanner, size_t begin, size_t end) {
    return (Str){scanner->text.data + begin, end - begin};
}

static inline bool is_word_part(Character character) {
    return character.class == CLASS_LETTER || character.class == CLASS_DIGIT || character.class == CLASS_MARK;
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

/* folding.c: both add a token, the first in its folded spelling. */
Status emit(Scanner *scanner, TokenKind kind, Str written);
void emit_verbatim(Scanner *scanner, TokenKind kind, Str written);

/* plain_words.c: the first sets `padded` and `stops`. The second goes on for as long as no other rule could
 * apply, which may be not at all, and leaves TOKEN_READABLE bytes of room in `folded`. */
Status plain_words_prepare(Scanner *scanner);
Status scan_plain_words(Scanner *scanner);

/* hashtags.c */
Status scan_hashtag(Scanner *scanner, size_t end);

/* unspaced.c */
Status scan_unspaced(Scanner *scanner);
