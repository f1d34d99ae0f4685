/* BERT's pieces. Words end at whitespace, each punctuation mark is a word, and a word is covered from its
 * start by the longest pieces that fit. */
#include "tokenizer.h"

Status wordpiece_prepare(PieceTokenizer *tokenizer, Str prefix) {
    const StrMap *pieces = &tokenizer->pieces.ids;
    for (uint32_t i = 0; i < pieces->keys.count; i++) {
        Str piece = interner_get(&pieces->keys, i);
        if (piece.length > prefix.length && str_equal((Str){piece.data, prefix.length}, prefix))
            TRY(vocabulary_add(&tokenizer->continuations,
                               (Str){piece.data + prefix.length, piece.length - prefix.length},
                               str_map_find(pieces, piece)->number));
    }
    return STATUS_OK;
}

static bool append_cover(const PieceTokenizer *tokenizer, Str word, Buffer *ids) {
    for (size_t at = 0, length; at < word.length; at += length) {
        uint64_t id;
        length = vocabulary_match(at ? &tokenizer->continuations : &tokenizer->pieces,
                                  (Str){word.data + at, word.length - at}, &id);
        if (!length)
            return false;
        BUFFER_PUSH(ids, uint32_t, (uint32_t)id);
    }
    return true;
}

static inline bool is_word_part(UChar32 code) {
    if (code < 0x80)
        return (unsigned)((code | 0x20) - 'a') < 26 || (unsigned)(code - '0') < 10 || code == 0x7f ||
               (code < ' ' && !is_whitespace(code));
    return !is_whitespace(code) && !(bert_category(code) & U_GC_P_MASK);
}

void wordpiece_append(const PieceTokenizer *tokenizer, Str text, size_t enough, Buffer *ids) {
    for (size_t at = 0; at < text.length && BUFFER_COUNT(ids, uint32_t) < enough;) {
        size_t begin = at, characters = 1, before = ids->length;
        UChar32 first = take_character(text, &at);
        if (is_whitespace(first))
            continue;
        if (is_word_part(first))
            for (size_t next = at; at < text.length && is_word_part(take_character(text, &next)); at = next)
                characters++;
        if (characters > tokenizer->longest_word ||
            !append_cover(tokenizer, (Str){text.data + begin, at - begin}, ids)) {
            ids->length = before;
            BUFFER_PUSH(ids, uint32_t, tokenizer->unknown);
        }
    }
}
