/* The vocabulary is nearly all of tokenizer.json, and as a tree it would take ten times the file's size. So
 * it is streamed. WordPiece writes it as {"piece": id, ...} and Unigram as [["piece", score], ...]. */
#include "tokenizer.h"

#include "kindred/base/number_text.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parser_memory.h"

#include <math.h>
#include <yajl/yajl_parse.h>

enum { DEEPEST = 32, MODEL_DEPTH = 2, MOST_OTHER_BYTES = 2 << 20, MOST_VOCABULARY_BYTES = 32 << 20 };

Status vocabulary_add(Vocabulary *vocabulary, Str piece, uint64_t value) {
    if (piece.length > LONGEST_PIECE)
        return FAIL_TOKENIZER("has a piece of more than %d bytes.", LONGEST_PIECE);
    MapValue *stored;
    TRY(str_map_add(&vocabulary->ids, piece, (MapValue){0}, &stored));
    stored->number = value;
    vocabulary->longest = max_size(vocabulary->longest, piece.length);
    return STATUS_OK;
}

size_t vocabulary_match(const Vocabulary *vocabulary, Str text, uint64_t *value) {
    for (size_t length = min_size(text.length, vocabulary->longest); length; length--) {
        if (length < text.length && U8_IS_TRAIL(text.data[length]))
            continue;
        const MapValue *found = str_map_find(&vocabulary->ids, (Str){text.data, length});
        if (found) {
            *value = found->number;
            return length;
        }
    }
    return 0;
}

typedef struct {
    PieceTokenizer *tokenizer;
    yajl_handle parser;
    Status status;
    size_t depth;
    bool in_model, at_vocabulary;
    size_t begin, end; /* of what is between the vocabulary's brackets */
    size_t count;
    Buffer piece;
    bool has_piece; /* which waits for its number */
} Reader;

static bool is_inside(const Reader *reader) {
    return reader->begin && !reader->end;
}

static int refuse_entry(Reader *reader) {
    reader->status =
        FAIL_TOKENIZER("has a malformed entry in its vocabulary, after %zu others.", reader->count);
    return false;
}

/* `tokenizers` divides a number's digits by a power of ten, which can be one bit off the nearest double. That
 * bit decides between splits that tie, as those of "!!!!!" do. */
static bool parse_number(Str text, double *number) {
    bool negative = text.data[0] == '-', fraction = false;
    uint64_t digits = 0;
    double scale = 1;
    for (size_t at = negative; at < text.length; at++) {
        if (text.data[at] == '.') {
            fraction = true;
            continue;
        }
        if (text.data[at] < '0' || text.data[at] > '9' || digits >= UINT64_MAX / 10 || scale > 1e21)
            return number_parse(text, number) && isfinite(*number);
        digits = 10 * digits + (uint64_t)(text.data[at] - '0');
        scale *= fraction ? 10 : 1;
    }
    *number = (negative ? -(double)digits : (double)digits) / scale;
    return true;
}

static int on_number(void *context, const char *text, size_t length) {
    Reader *reader = context;
    PieceTokenizer *tokenizer = reader->tokenizer;
    if (!is_inside(reader))
        return true;
    double number;
    if (!reader->has_piece || !parse_number((Str){text, length}, &number))
        return refuse_entry(reader);
    double id = tokenizer->unigram ? (double)reader->count : number;
    if (id < 0 || id != floor(id))
        return refuse_entry(reader);
    if (id >= MOST_PIECES || reader->count >= MOST_PIECES ||
        tokenizer->pieces.ids.keys.bytes.size > MOST_VOCABULARY_BYTES) {
        reader->status = FAIL_TOKENIZER("has a vocabulary of more than %d pieces or %d MB.", MOST_PIECES,
                                        MOST_VOCABULARY_BYTES >> 20);
        return false;
    }
    if (tokenizer->unigram)
        BUFFER_PUSH(&tokenizer->scores, double, number);
    tokenizer->size = max_size(tokenizer->size, (size_t)id + 1);
    reader->count++;
    reader->has_piece = false;
    reader->status = vocabulary_add(&tokenizer->pieces, buffer_str(&reader->piece), (uint64_t)id);
    return reader->status == STATUS_OK;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
    Reader *reader = context;
    if (!is_inside(reader))
        return true;
    if (reader->has_piece || reader->depth != MODEL_DEPTH + 1U + reader->tokenizer->unigram)
        return refuse_entry(reader);
    reader->has_piece = true;
    reader->piece.length = 0;
    buffer_append(&reader->piece, text, length);
    return true;
}

static int on_key(void *context, const unsigned char *text, size_t length) {
    Reader *reader = context;
    Str key = {(const char *)text, length};
    if (reader->depth == 1)
        reader->in_model = str_equal(key, STR("model"));
    reader->at_vocabulary = reader->in_model && reader->depth == MODEL_DEPTH && str_equal(key, STR("vocab"));
    return on_string(context, text, length);
}

static int on_open(Reader *reader, bool list) {
    if (reader->has_piece)
        return refuse_entry(reader);
    if (reader->at_vocabulary && !reader->begin && reader->depth == MODEL_DEPTH) {
        reader->begin = yajl_get_bytes_consumed(reader->parser);
        reader->tokenizer->unigram = list;
    }
    return ++reader->depth <= DEEPEST;
}

static int on_object(void *context) {
    return on_open(context, false);
}

static int on_list(void *context) {
    return on_open(context, true);
}

static int on_close(void *context) {
    Reader *reader = context;
    if (reader->has_piece)
        return refuse_entry(reader);
    if (--reader->depth == MODEL_DEPTH && is_inside(reader))
        reader->end = yajl_get_bytes_consumed(reader->parser) - 1;
    return true;
}

static Status stream(Reader *reader, ParserMemory *memory, Str json) {
    static const yajl_callbacks callbacks = {NULL,      NULL,   NULL,     NULL,    on_number, on_string,
                                             on_object, on_key, on_close, on_list, on_close};
    if (setjmp(memory->exhausted))
        return FAIL_NO_MEMORY();
    reader->parser = yajl_alloc(
        &callbacks, &(yajl_alloc_funcs){parser_malloc, parser_realloc, parser_keep, memory}, reader);
    if (yajl_parse(reader->parser, (const unsigned char *)json.data, json.length) == yajl_status_ok &&
        yajl_complete_parse(reader->parser) == yajl_status_ok)
        return buffer_status(&reader->piece);
    return reader->status != STATUS_OK ? reader->status : FAIL_TOKENIZER("is not valid JSON.");
}

Status vocabulary_read(Str json, PieceTokenizer *tokenizer, Buffer *rest) {
    Reader reader = {.tokenizer = tokenizer};
    ParserMemory memory = {0};
    Status status = stream(&reader, &memory, json);
    arena_free(&memory.arena);
    buffer_free(&reader.piece);
    TRY(status);
    TRY(buffer_status(&tokenizer->scores));
    if (json.length - (reader.end - reader.begin) > MOST_OTHER_BYTES)
        return FAIL_TOKENIZER("holds more than %d MB beside a WordPiece or Unigram vocabulary.",
                              MOST_OTHER_BYTES >> 20);
    buffer_append(rest, json.data, reader.begin);
    buffer_append(rest, json.data + reader.end, json.length - reader.end);
    return buffer_status(rest);
}
