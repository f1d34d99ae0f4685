/* A small convolutional network over an encoder's word pieces (after Kim 2014).
 *
 * Each piece's input embedding is projected to a few numbers, once for the whole vocabulary. Filters slide
 * over those, and the odds are linear in each filter's greatest and mean response. */
#pragma once

#include "kindred/encoder/encoder.h"
#include "word_model.h"

enum { EMBEDDING_WIDTH = 384, PIECE_WIDTH = 16, FILTER_PIECES = 3, FILTERS = 64, MOST_PIECES = 256 };
enum { FILTER_WIDTH = FILTER_PIECES * PIECE_WIDTH };

typedef struct {
    float projection[PIECE_WIDTH][EMBEDDING_WIDTH];
    float filters[FILTER_WIDTH][FILTERS], filter_bias[FILTERS];
    float by_greatest[2][FILTERS], by_mean[2][FILTERS], bias[2]; /* negative, then positive */
} PieceWeights;

/* The weights' file. They are good for one encoder alone. */
typedef struct {
    char fingerprint[FINGERPRINT_SIZE - 1];
    PieceWeights weights;
} PieceFile;

/* Sets `ids`, of uint32_t, to at most MOST_PIECES; to under FILTER_PIECES for a text that says nothing. */
Status text_pieces(const Encoder *encoder, Tokenizer *tokenizer, Str text, Buffer *ids);

/* Sets embedding[EMBEDDING_WIDTH], of unit length, and projected[PIECE_WIDTH]. */
Status piece_project(const Encoder *encoder, const PieceWeights *weights, uint32_t id, float *embedding,
                     float *projected);

typedef struct {
    float greatest[FILTERS], mean[FILTERS];
} Responses;

/* Sets responses[FILTERS] for the window of projected pieces that starts there. */
void filters_respond(const PieceWeights *weights, const float *window, float *responses);

/* `projected` is [count][PIECE_WIDTH], of at least FILTER_PIECES. */
Odds piece_model_odds(const PieceWeights *weights, const float *projected, size_t count, Responses *pooled);
