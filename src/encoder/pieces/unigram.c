/* SentencePiece's pieces. Each word starts with METASPACE, and is split by Viterbi's method into the pieces
 * whose scores have the greatest sum. */
#include "tokenizer.h"

#include <math.h>

enum { UNKNOWN_PENALTY = 10, PREFIX_BITS = 1 << 22, MOST_KNOWN_WORDS = 1 << 16, LONGEST_KNOWN_WORD = 48 };

static size_t prefix_bit(Str prefix) {
    return str_hash(prefix, 0) % PREFIX_BITS;
}

Status unigram_prepare(PieceTokenizer *tokenizer) {
    double least = INFINITY;
    for (size_t id = 0; id < BUFFER_COUNT(&tokenizer->scores, double); id++)
        least = fmin(least, BUFFER_ITEMS(&tokenizer->scores, double)[id]);
    tokenizer->unknown_score = least - UNKNOWN_PENALTY;

    TRY(ALLOC(&tokenizer->arena, tokenizer->prefixes, PREFIX_BITS / 8));
    const Interner *pieces = &tokenizer->pieces.ids.keys;
    for (uint32_t i = 0; i < pieces->count; i++) {
        Str piece = interner_get(pieces, i);
        for (size_t length = 1; length < piece.length; length++)
            if (!U8_IS_TRAIL(piece.data[length])) {
                size_t bit = prefix_bit((Str){piece.data, length});
                tokenizer->prefixes[bit / 8] |= (uint8_t)(1 << bit % 8);
            }
    }
    return STATUS_OK;
}

static bool may_start_piece(const PieceTokenizer *tokenizer, Str prefix) {
    size_t bit = prefix_bit(prefix);
    return prefix.length < tokenizer->pieces.longest && tokenizer->prefixes[bit / 8] >> bit % 8 & 1;
}

/* The best split of the word up to some byte, by its last piece. */
typedef struct {
    double score;
    uint32_t id, length; /* 0 until one is found */
} Split;

static void offer(Split *from, size_t length, uint32_t id, double score) {
    score += from->score;
    if (!from[length].length || score > from[length].score)
        from[length] = (Split){score, id, (uint32_t)length};
}

static void offer_pieces(const PieceTokenizer *tokenizer, Str rest, Split *from) {
    Str piece = {rest.data, 0};
    do {
        bool single = !piece.length;
        take_character(rest, &piece.length);
        const MapValue *id = str_map_find(&tokenizer->pieces.ids, piece);
        if (id)
            offer(from, piece.length, (uint32_t)id->number,
                  BUFFER_ITEMS(&tokenizer->scores, double)[id->number]);
        else if (single)
            offer(from, piece.length, tokenizer->unknown, tokenizer->unknown_score);
    } while (piece.length < rest.length && may_start_piece(tokenizer, piece));
}

static Status append_best_split(const PieceTokenizer *tokenizer, Buffer *lattice, Str word, Buffer *ids) {
    lattice->length = 0;
    Split *best = buffer_extend(lattice, (word.length + 1) * sizeof *best);
    if (!best)
        return buffer_status(lattice);
    memset(best, 0, lattice->length);
    for (size_t at = 0; at < word.length; take_character(word, &at))
        offer_pieces(tokenizer, (Str){word.data + at, word.length - at}, best + at);

    size_t first = BUFFER_COUNT(ids, uint32_t);
    bool after_unknown = false;
    for (size_t at = word.length; at; at -= best[at].length) {
        bool unknown = best[at].id == tokenizer->unknown;
        if (!unknown || !after_unknown)
            BUFFER_PUSH(ids, uint32_t, best[at].id);
        after_unknown = unknown;
    }
    uint32_t *backwards = BUFFER_ITEMS(ids, uint32_t);
    for (size_t end = BUFFER_COUNT(ids, uint32_t); first + 1 < end; first++, end--) {
        uint32_t id = backwards[first];
        backwards[first] = backwards[end - 1];
        backwards[end - 1] = id;
    }
    return buffer_status(ids);
}

/* Most words have been seen before, and one look-up then takes the place of dozens. */
static Status append_word(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str word, Buffer *ids) {
    MapValue *known = str_map_find(&scratch->known_words, word);
    if (known) {
        buffer_append(ids, scratch->known_ids.data + (known->number >> 32), (uint32_t)known->number);
        return STATUS_OK;
    }
    scratch->word.length = 0;
    buffer_append_str(&scratch->word, STR(METASPACE));
    buffer_append_str(&scratch->word, word);
    TRY(buffer_status(&scratch->word));
    size_t before = ids->length;
    TRY(append_best_split(tokenizer, &scratch->lattice, buffer_str(&scratch->word), ids));
    if (word.length > LONGEST_KNOWN_WORD)
        return STATUS_OK;
    if (scratch->known_words.keys.count == MOST_KNOWN_WORDS) {
        str_map_free(&scratch->known_words);
        scratch->known_ids.length = 0;
    }
    MapValue place = {.number = (uint64_t)scratch->known_ids.length << 32 | (ids->length - before)};
    buffer_append(&scratch->known_ids, ids->data + before, ids->length - before);
    TRY(buffer_status(&scratch->known_ids));
    return str_map_add(&scratch->known_words, word, place, &known);
}

static inline bool ends_word(const PieceTokenizer *tokenizer, UChar32 code) {
    return code == ' ' || code == u'▁' || (tokenizer->splits_at_whitespace && is_whitespace(code));
}

Status unigram_append(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t enough,
                      Buffer *ids) {
    for (size_t at = 0; at < text.length && BUFFER_COUNT(ids, uint32_t) < enough;) {
        size_t begin = at;
        UChar32 first = take_character(text, &at);
        if (tokenizer->splits_at_whitespace && is_whitespace(first))
            continue;
        if (ends_word(tokenizer, first))
            begin = at;
        for (size_t next = at; at < text.length && !ends_word(tokenizer, take_character(text, &next));)
            at = next;
        TRY(append_word(tokenizer, scratch, (Str){text.data + begin, at - begin}, ids));
    }
    return STATUS_OK;
}
