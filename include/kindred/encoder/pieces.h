/* Text to the numbers of its word pieces, as a Hugging Face tokenizer.json defines them. */
#pragma once

#include "kindred/base/interner.h"

typedef struct PieceTokenizer PieceTokenizer;

/* `json` is untrusted, and need not outlive the call. What is not supported is refused by name. */
Status piece_tokenizer_parse(Str json, PieceTokenizer **tokenizer);
void piece_tokenizer_free(PieceTokenizer **tokenizer);

/* Makes it lower the case of each text first, as sentence-transformers' `do_lower_case` does. Call it once.
 */
Status piece_tokenizer_lower_case(PieceTokenizer *tokenizer);

/* Every id is below this. */
size_t piece_tokenizer_size(const PieceTokenizer *tokenizer);

/* Whether it marks a text's start or end, or stands for what the vocabulary lacks. */
bool piece_is_special(const PieceTokenizer *tokenizer, uint32_t id);

/* What pieces_append() keeps between texts. Starts as {0}. One thread at a time, and one tokenizer. */
typedef struct {
    Buffer normalized[2], word, lattice;
    StrMap known_words; /* where each one's ids are in `known_ids` */
    Buffer known_ids;
} PieceScratch;

void piece_scratch_free(PieceScratch *scratch);

/* Appends the text's ids as uint32_t, between the special ones that open and close a text. Those are always
 * kept; the text is cut so that there are at most `limit` in all. */
Status pieces_append(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t limit,
                     Buffer *ids);
