/* A small convolutional network over an encoder's word pieces (after Kim 2014).
 *
 * Each piece's input embedding is projected to a few numbers, and a word's vector is the scaled sum of its
 * pieces'. Filters slide over the words, and the odds are linear in each filter's greatest and mean response.
 */
#pragma once

#include "kindred/encoder/encoder.h"
#include "word_model.h"

enum { EMBEDDING_WIDTH = 384, WORD_WIDTH = 16, FILTER_WORDS = 3, FILTERS = 64, MOST_WORDS = 256 };
enum { FILTER_WIDTH = FILTER_WORDS * WORD_WIDTH };

typedef struct {
    float projection[WORD_WIDTH][EMBEDDING_WIDTH];
    float edge[WORD_WIDTH]; /* stands before a text's first word and after its last */
    float filters[FILTER_WIDTH][FILTERS], filter_bias[FILTERS];
    float by_greatest[2][FILTERS], by_mean[2][FILTERS], bias[2]; /* negative, then positive */
} PieceWeights;

/* The weights' file. They are good for one encoder alone. */
typedef struct {
    char fingerprint[FINGERPRINT_SIZE - 1];
    PieceWeights weights;
} PieceFile;

/* Sets `ids`, of uint32_t, to those of a feature with a spelling, without what the vocabulary lacks. */
Status spelling_pieces(const Encoder *encoder, PieceScratch *scratch, Str spelling, Buffer *ids);

/* Sets embedding[EMBEDDING_WIDTH], of unit length. */
Status piece_embedding(const Encoder *encoder, uint32_t id, float *embedding);

/* What each of a word's pieces counts for. */
float piece_share(size_t pieces);

/* Sets vector[WORD_WIDTH]. */
void embedding_project(const PieceWeights *weights, const float *embedding, float *vector);

typedef struct {
    float greatest[FILTERS], mean[FILTERS];
} Responses;

/* `vectors` is [words + 2][WORD_WIDTH], of which this sets the first and the last. Sets responses[words],
 * of the filters centred on each word. */
Odds piece_model_odds(const PieceWeights *weights, float (*vectors)[WORD_WIDTH], size_t words,
                      float (*responses)[FILTERS], Responses *pooled);
