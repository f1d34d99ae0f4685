/* The steps from text to pieces, which docs/internals/word-pieces.md describes. */
#pragma once

#include "kindred/encoder/pieces.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

enum { MOST_PIECES = 1 << 20, LONGEST_PIECE = 255, MOST_FRAME_PIECES = 4 };

#define METASPACE "▁"

#define FAIL_TOKENIZER(...) FAIL(STATUS_MALFORMED, "malformed_encoder", "tokenizer.json " __VA_ARGS__)

/* Pieces, each with its id. */
typedef struct {
    StrMap ids;
    size_t longest; /* bytes */
} Vocabulary;

typedef struct {
    bool clean, space_chinese, strip_accents, lower;
} BertRules;

/* SentencePiece's replacements: a double-array trie whose values point into `replacements`. */
typedef struct {
    const uint32_t *units;
    size_t unit_count;
    Str replacements;
} CharacterMap;

typedef enum { NORMALIZE_BERT, NORMALIZE_MAP, NORMALIZE_SPACES } NormalizerKind;

typedef struct {
    NormalizerKind kind;
    BertRules bert;
    CharacterMap map;
    char ascii[128]; /* what each of these becomes among others of its kind, or 0 if it is not one byte */
} Normalizer;

enum { MOST_NORMALIZERS = 4 };

/* An added token's value holds these above its id. */
#define ADDED_STRIPS_LEFT (1ULL << 32)
#define ADDED_STRIPS_RIGHT (1ULL << 33)

typedef struct {
    uint32_t ids[MOST_FRAME_PIECES];
    size_t count;
} Frame;

struct PieceTokenizer {
    Arena arena;
    size_t size;
    uint32_t unknown;
    bool *special; /* [MOST_PIECES] */
    Frame opening, closing;
    Vocabulary pieces, added;
    bool starts_added[256];
    Normalizer normalizers[MOST_NORMALIZERS + 1]; /* with room for piece_tokenizer_lower_case() */
    size_t normalizer_count;
    bool unigram;

    /* WordPiece */
    Vocabulary continuations; /* without their "##" */
    size_t longest_word;      /* characters */

    /* Unigram */
    Buffer scores; /* doubles, by id */
    double unknown_score;
    uint8_t *prefixes; /* a Bloom filter of what a longer piece starts with */
    bool splits_at_whitespace;
};

/* Moves past the character. */
static inline UChar32 take_character(Str text, size_t *at) {
    UChar32 code;
    U8_NEXT_OR_FFFD((const uint8_t *)text.data, *at, text.length, code);
    return code;
}

static inline bool is_whitespace(UChar32 code) {
    return code < 0x80 ? code == ' ' || (code >= '\t' && code <= '\r') : u_isUWhiteSpace(code);
}

/* vocabulary.c */

/* A piece that is there already takes the new value. */
Status vocabulary_add(Vocabulary *vocabulary, Str piece, uint64_t value);

/* The length of the longest piece that `text` starts with, or 0. */
size_t vocabulary_match(const Vocabulary *vocabulary, Str text, uint64_t *value);

/* Reads model.vocab into `pieces`, `scores` and `size`, and appends the JSON that is left to `rest`. */
Status vocabulary_read(Str json, PieceTokenizer *tokenizer, Buffer *rest);

/* normalizers.c */

/* Fills in `ascii`. */
Status normalizer_prepare(Normalizer *normalizer);
Status normalizer_apply(const Normalizer *normalizer, Str text, Buffer *output);

/* The mask of its general category in Unicode 8, which `tokenizers` goes by. */
uint32_t bert_category(UChar32 code);

/* wordpiece.c and unigram.c. Each appends the ids of normalized text, and may stop at `enough` in all. */

Status wordpiece_prepare(PieceTokenizer *tokenizer, Str continuation_prefix);
void wordpiece_append(const PieceTokenizer *tokenizer, Str text, size_t enough, Buffer *ids);

Status unigram_prepare(PieceTokenizer *tokenizer);
Status unigram_append(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t enough,
                      Buffer *ids);
