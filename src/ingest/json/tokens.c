#include "tokens.h"

#include "../values/cells.h"

#include "kindred/base/numbers.h"

#include <stdio.h>
#include <strings.h>

enum { ESCAPE = 6 };

/* A piece ends at the first line past this, since the faults of broken lines may be far longer than they. */
enum { FULL_PIECE = 8 * STREAM_CHUNK };

/* A piece is this, a copy of the window, and the tokens. */
typedef struct {
    size_t lines_above, window_length;
} PieceHead;

static size_t tokens_offset(size_t window_length) {
    return sizeof(PieceHead) + tokens_to_hold(window_length + 1) * sizeof(Token);
}

static inline bool add_token(Tokenizer *tokenizer, uint8_t kind, size_t at, size_t length) {
    Token *token = buffer_extend(tokenizer->piece, sizeof *token);
    if (token)
        *token = (Token){(uint32_t)at, (uint32_t)length, kind};
    return token;
}

static bool add_with_text(Tokenizer *tokenizer, uint8_t kind, size_t at, Str text) {
    Token *token = buffer_extend(tokenizer->piece, (1 + tokens_to_hold(text.length)) * sizeof *token);
    if (token) {
        *token = (Token){(uint32_t)at, (uint32_t)text.length, kind, .text_follows = true};
        memcpy(token + 1, text.data, text.length);
    }
    return token;
}

/* Where the last byte that yajl read is in the window. */
static size_t last_read(const Tokenizer *tokenizer) {
    size_t consumed = yajl_get_bytes_consumed(tokenizer->parser);
    return tokenizer->fed_at + consumed - (consumed > 0);
}

static inline bool add_scalar(Tokenizer *tokenizer, uint8_t kind, const void *text, size_t length) {
    const Buffer *window = &tokenizer->stream->window;
    size_t at = (uintptr_t)text - (uintptr_t)window->data;
    return at < window->length ? add_token(tokenizer, kind, at, length)
                               : add_with_text(tokenizer, kind, last_read(tokenizer), (Str){text, length});
}

static int on_null(void *tokenizer) {
    return add_scalar(tokenizer, NODE_NULL, "null", 4);
}

static int on_boolean(void *tokenizer, int truth) {
    return add_scalar(tokenizer, NODE_BOOLEAN, truth ? "true" : "false", truth ? 4 : 5);
}

static int on_number(void *tokenizer, const char *text, size_t length) {
    return add_scalar(tokenizer, NODE_NUMBER, text, length);
}

static int on_string(void *tokenizer, const unsigned char *text, size_t length) {
    return add_scalar(tokenizer, NODE_STRING, text, length);
}

static int on_key(void *tokenizer, const unsigned char *text, size_t length) {
    return add_scalar(tokenizer, TOKEN_KEY, text, length);
}

static bool add_opening(Tokenizer *tokenizer, NodeKind kind) {
    return ++tokenizer->depth <= tokenizer->stream->request->limits.depth &&
           add_token(tokenizer, kind, last_read(tokenizer), 0);
}

static int on_object(void *tokenizer) {
    return add_opening(tokenizer, NODE_OBJECT);
}

static int on_array(void *tokenizer) {
    return add_opening(tokenizer, NODE_ARRAY);
}

static int on_close(void *context) {
    Tokenizer *tokenizer = context;
    tokenizer->depth--;
    return add_token(tokenizer, TOKEN_CLOSE, last_read(tokenizer), 0);
}

static void start_parser(Tokenizer *tokenizer) {
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    arena_free(&tokenizer->memory.arena);
    tokenizer->parser = yajl_alloc(
        &callbacks, &(yajl_alloc_funcs){parser_malloc, parser_realloc, parser_keep, &tokenizer->memory},
        tokenizer);
    yajl_config(tokenizer->parser, yajl_allow_multiple_values, 1);
    yajl_config(tokenizer->parser, yajl_dont_validate_strings, 1);
    tokenizer->depth = tokenizer->pending = 0;
}

static void add_fault(Tokenizer *tokenizer, uint8_t kind, size_t at, Str text) {
    add_with_text(tokenizer, kind, at, text);
    tokenizer->skipping_line = true;
    start_parser(tokenizer);
}

static void add_syntax_fault(Tokenizer *tokenizer, size_t at) {
    const Buffer *window = &tokenizer->stream->window;
    Str reason = cell_trim(str_from((const char *)yajl_get_error(tokenizer->parser, 0, NULL, 0)));
    const char *colon = memchr(reason.data, ':', reason.length);
    reason = colon ? cell_trim(str_from(colon + 1)) : reason;
    reason.length -= reason.length && reason.data[reason.length - 1] == '.';
    size_t start = at;
    while (start && at - start < 24 && window->data[start - 1] != '\n')
        start--;
    Str near = {window->data + start, min_size(strcspn(window->data + start, "\r\n"), 48)};
    char detail[sizeof error_last()->detail];
    snprintf(detail, sizeof detail, "This is not valid JSON near `%.*s`: %.*s.%s", STR_ARG(near),
             STR_ARG(reason), memmem(near.data, near.length, "NaN", 3) ? " Write null for NaN." : "");
    add_fault(tokenizer, TOKEN_MALFORMED, at, str_from(detail));
}

/* Parses the window from `at` up to `end`. `last` is before `end` if a line ends there that is to be whole.
 */
static void feed(Tokenizer *tokenizer, size_t end, size_t last) {
    TextStream *stream = tokenizer->stream;
    size_t start = tokenizer->fed_at = stream->at, made = tokenizer->piece->length;
    stream->at = end;
    if (yajl_parse(tokenizer->parser, (const unsigned char *)stream->window.data + start, end - start) ==
        yajl_status_ok) {
        tokenizer->pending = tokenizer->piece->length > made ? 0 : tokenizer->pending + end - start;
        if (tokenizer->pending > stream->request->limits.document_bytes * ESCAPE / 2)
            add_fault(tokenizer, TOKEN_TOO_LONG, last, STR(""));
        else if (last < end && tokenizer->depth)
            add_fault(tokenizer, TOKEN_MALFORMED, last, STR("The line ends before its JSON does."));
        return;
    }
    size_t at = last_read(tokenizer);
    if (tokenizer->depth > stream->request->limits.depth) {
        add_fault(tokenizer, TOKEN_TOO_DEEP, at, STR(""));
    } else if (tokenizer->is_script && !tokenizer->depth && strchr("w;", stream->window.data[at])) {
        tokenizer->in_preamble = stream->window.data[at] == 'w';
        stream->at = at + 1;
        start_parser(tokenizer);
    } else {
        add_syntax_fault(tokenizer, at);
    }
}

static void feed_line(Tokenizer *tokenizer) {
    TextStream *stream = tokenizer->stream;
    const char *line_end = memchr(stream_rest(stream).data, '\n', tokenizer->ready - stream->at);
    size_t last = line_end ? (size_t)(line_end - stream->window.data) : tokenizer->ready;
    size_t end = last + (line_end != NULL);
    if (!tokenizer->skipping_line)
        feed(tokenizer, end, last);
    stream->at = end;
    if (line_end) {
        add_token(tokenizer, TOKEN_LINE_END, last, 0);
        tokenizer->skipping_line = false;
    }
}

/* Between values, yajl takes an unfinished string for the end. A line break inside one is an error. */
static void feed_end(Tokenizer *tokenizer) {
    size_t end = tokenizer->fed_at = tokenizer->stream->window.length;
    if (yajl_parse(tokenizer->parser, (const unsigned char *)"\n", 1) != yajl_status_ok || tokenizer->depth ||
        tokenizer->in_preamble)
        add_fault(tokenizer, TOKEN_MALFORMED, end, STR("The input ends before its JSON does."));
}

/* 1 for the escape of a pair's first half, 2 for its second, else 0. */
static int surrogate_half(const char *escape, const char *end) {
    if (end - escape < ESCAPE || strncasecmp(escape, "\\ud", 3) != 0 ||
        strspn(escape + 3, "0123456789abcdefABCDEF") < 3)
        return 0;
    return escape[3] < '8' ? 0 : (escape[3] | 32) < 'c' ? 1 : 2;
}

/* yajl garbles what follows half a surrogate pair, so those become U+FFFD first. Returns how far the window
 * is ready, which stops short of an escape that may go on in the next one. */
static size_t mend_surrogates(TextStream *stream) {
    char *at = stream->window.data + stream->at, *end = stream->window.data + stream->window.length;
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at)))) {
        if (end - at < 2 * ESCAPE && !stream->ended)
            return (size_t)(at - stream->window.data);
        int half = at[1] == 'u' ? surrogate_half(at, end) : 0;
        if (half == 1 && surrogate_half(at + ESCAPE, end) == 2)
            at += ESCAPE;
        else if (half)
            memcpy(at + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
        at += end - at > 1 ? 2 : 1;
    }
    return stream->window.length;
}

/* The X archive is a script, and each of its parts starts like `window.YTD.tweets.part0 = [`. */
static void skip_preamble(Tokenizer *tokenizer) {
    TextStream *stream = tokenizer->stream;
    stream->at += strcspn(stream_rest(stream).data, "=[{\\");
    tokenizer->in_preamble = stream->at == stream->window.length;
    stream->at += stream->window.data[stream->at] == '=';
}

/* A full piece may have left some of it. */
static Status advance_window(Tokenizer *tokenizer) {
    if (!tokenizer->parser) {
        start_parser(tokenizer);
    } else if (tokenizer->stream->at < tokenizer->ready) {
        return STATUS_OK;
    } else {
        tokenizer->window_moved = true;
        TRY(stream_fill(tokenizer->stream));
    }
    tokenizer->ready = mend_surrogates(tokenizer->stream);
    return STATUS_OK;
}

static Status start_piece(Buffer *piece, const TextStream *stream) {
    PieceHead *head = buffer_extend(piece, tokens_offset(stream->window.length));
    if (!head)
        return STATUS_NO_MEMORY;
    *head = (PieceHead){stream->dropped_lines, stream->window.length};
    memcpy(head + 1, stream->window.data, stream->window.length + 1);
    return STATUS_OK;
}

static Status fill_piece(Tokenizer *tokenizer, bool *is_last) {
    TextStream *stream = tokenizer->stream;
    Buffer *piece = tokenizer->piece;
    TRY(advance_window(tokenizer));
    TRY(start_piece(piece, stream));
    for (size_t full = piece->length + FULL_PIECE;
         stream->at < tokenizer->ready && piece->length < full && !*is_last;) {
        if (tokenizer->in_preamble)
            skip_preamble(tokenizer);
        else if (tokenizer->by_line)
            feed_line(tokenizer);
        else
            feed(tokenizer, tokenizer->ready, tokenizer->ready);
        *is_last = tokenizer->skipping_line && !tokenizer->by_line;
    }
    if (stream->ended && stream->at >= tokenizer->ready && !*is_last) {
        feed_end(tokenizer);
        *is_last = true;
    }
    return buffer_status(piece);
}

static Status make_piece(void *context, Buffer *piece, bool *is_last) {
    Tokenizer *tokenizer = context;
    tokenizer->piece = piece;
    if (setjmp(tokenizer->memory.exhausted))
        return FAIL_NO_MEMORY();
    return fill_piece(tokenizer, is_last);
}

Status tokenizer_next(Tokenizer *tokenizer, TokenBatch *batch) {
    if (!tokenizer->ahead.make)
        tokenizer->ahead = (ReadAhead){make_piece, tokenizer};
    Str piece;
    TRY(read_ahead_next(&tokenizer->ahead, &piece, &batch->is_last));
    const PieceHead *head = (const void *)piece.data;
    batch->window = (const char *)(head + 1);
    batch->lines_above = head->lines_above;
    batch->first = (const void *)(piece.data + tokens_offset(head->window_length));
    batch->end = (const void *)(piece.data + piece.length);
    return STATUS_OK;
}

void tokenizer_close(Tokenizer *tokenizer) {
    read_ahead_close(&tokenizer->ahead);
    arena_free(&tokenizer->memory.arena);
}
