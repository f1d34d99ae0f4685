/* JSON text as tokens, a window's worth at a time. In a large body, yajl makes them on a second thread. */
#pragma once

#include "../stream/text_stream.h"
#include "../values/json_node.h"

#include "kindred/base/parser_memory.h"

#include <yajl/yajl_parse.h>

/* A NodeKind is a scalar or the start of an array or object. These follow on from those. */
enum {
    TOKEN_KEY = NODE_OBJECT + 1,
    TOKEN_CLOSE,
    TOKEN_LINE_END, /* only `by_line` */
    /* A fault ends the tokens or, `by_line`, those of its line. */
    TOKEN_TOO_DEEP,
    TOKEN_TOO_LONG,
    TOKEN_MALFORMED /* its text says how */
};

typedef struct {
    uint32_t at; /* in the window: where its text is, or else some place in it */
    uint32_t length;
    uint8_t kind;
    bool text_follows; /* the Token, since the window has it escaped, in part or not at all */
} Token;

/* Lasts until the next. */
typedef struct {
    const char *window;
    size_t lines_above;
    const Token *first, *end;
    bool is_last;
} TokenBatch;

/* Starts with only the first three set, and may not move. Until it is closed, the stream is its own. */
typedef struct {
    TextStream *stream;
    bool is_script; /* as the X archive is */
    bool by_line;   /* each line is to have whole values, and a broken one can be skipped */

    ReadAhead ahead;
    Buffer *piece;
    yajl_handle parser;
    ParserMemory memory;
    size_t ready;  /* how much of the window may be parsed */
    size_t fed_at; /* where in it the text starts that yajl has in hand */
    size_t depth;
    size_t pending; /* bytes that yajl has had, at the least, since the last token */
    bool skipping_line, in_preamble, window_moved;
} Tokenizer;

Status tokenizer_next(Tokenizer *tokenizer, TokenBatch *batch);
void tokenizer_close(Tokenizer *tokenizer);

static inline Str token_text(const TokenBatch *batch, const Token *token) {
    return (Str){token->text_follows ? (const char *)(token + 1) : batch->window + token->at, token->length};
}

/* How many Tokens would have room for so many bytes. */
static inline size_t tokens_to_hold(size_t bytes) {
    return (bytes + sizeof(Token) - 1) / sizeof(Token);
}

static inline const Token *token_after(const Token *token) {
    return token->text_follows ? token + 1 + tokens_to_hold(token->length) : token + 1;
}

static inline size_t token_line(const TokenBatch *batch, const Token *token) {
    return 1 + batch->lines_above + count_line_ends(batch->window, token->at);
}
