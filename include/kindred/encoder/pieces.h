/* Text to the numbers of its word pieces, as a Hugging Face tokenizer.json defines them. */
#pragma once

#include "kindred/base/buffer.h"

typedef struct PieceTokenizer PieceTokenizer;

/* `json` is untrusted, and need not outlive the call. What is not supported is refused by name. */
Status piece_tokenizer_parse(Str json, PieceTokenizer **tokenizer);
void piece_tokenizer_free(PieceTokenizer **tokenizer);

/* Every id is below this. */
size_t piece_tokenizer_size(const PieceTokenizer *tokenizer);

/* Whether it marks a text's start or end, or stands for what the vocabulary lacks. */
bool piece_is_special(const PieceTokenizer *tokenizer, uint32_t id);
