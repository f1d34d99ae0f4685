/* What a sentence-transformers folder says of its network, in its small JSON files. */
#pragma once

#include "kindred/base/str.h"

typedef struct {
    size_t layers, heads;
    size_t width;       /* of a piece's hidden state */
    size_t inner_width; /* within a feed-forward block */
    size_t vocabulary, positions, piece_types;
    size_t first_position;
    size_t most_pieces;
    float norm_epsilon;
    bool pools_first; /* a text's vector is its first piece's, and not the mean of all */
    bool lower_case;  /* texts are lowered before the tokenizer sees them */
    const char *prefix;
} EncoderConfig;

Status encoder_config_read(Arena *arena, const char *folder, const char *name, EncoderConfig *config);
