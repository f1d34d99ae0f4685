/* Text to tokens, the first step of this room.
 *
 * A text is cleaned of HTML and escapes (src/text/cleanup), split into tokens and folded to lower case.
 * words.h then numbers the distinct words of many texts, and lexicon.h gives each word its stem or drops it
 * as a stop word. search.h matches a query by the same rules. */
#pragma once

#include "kindred/base/buffer.h"

typedef enum {
    TOKEN_WORD, /* a one-word hashtag keeps its '#' */
    TOKEN_EMOJI,
    TOKEN_COMPOUND, /* the whole of #FlightDelay or of an unknown Chinese word; its parts follow it */
    TOKEN_NUMBER,
    TOKEN_HANDLE, /* without its '@', and not folded */
} TokenKind;

typedef struct {
    Str written;             /* as in the text, or in `decoded` if that has any bytes */
    uint32_t offset, length; /* see token_text() */
    uint8_t kind;
    bool joined; /* no more than spaces or a hyphen part it from the token before */
    bool tagged; /* is a hashtag, or part of one */
} Token;

/* Set `social` and zero the rest. One thread at a time. */
typedef struct {
    bool social; /* otherwise scikit-learn's rule: lower-cased runs of two or more word characters */
    Buffer tokens, folded, decoded, marked, wide, rewritten;
    struct UBreakIterator *breaker;
} Tokenizer;

/* Links and e-mail addresses give no token. The tokens last until the next call. */
Status tokenizer_split(Tokenizer *tokenizer, Str text, const Token **tokens, size_t *count);
void tokenizer_free(Tokenizer *tokenizer);

/* Leaves `*text` alone, or points it into `decoded`, without its HTML tags and written line breaks. */
Status text_unwrap(Tokenizer *tokenizer, Str *text);

enum { TOKEN_READABLE = 32 };

/* In lower case and, if social, in NFKC, with straight apostrophes and no letter more than thrice running.
 * TOKEN_READABLE bytes may be read from its start, whatever its length. */
static inline Str token_text(const Tokenizer *tokenizer, const Token *token) {
    return (Str){tokenizer->folded.data + token->offset, token->length};
}

/* Whether the word is in a script that puts no spaces between words. */
bool text_is_unspaced(Str word);
bool text_is_emoji(Str word);
size_t text_characters(Str text);
