/* Makes the weights in src/sentiment/weights. docs/sentiment.md has an outline. */
#pragma once

#include "../../src/sentiment/word_vectors.h"
#include "kindred/base/random.h"
#include "kindred/sentiment/sentiment.h"

typedef enum { TWEETS, FOREIGN_TWEETS, COMMENTS, REVIEWS, OWN_MENTIONS, SOURCE_COUNT } Source;

typedef struct {
    Str text;
    Polarity polarity;
    Source source;
    float weight; /* within a source, each polarity weighs the same */
} Example;

typedef struct {
    Example *items;
    size_t count;
} Examples;

/* Keeps no `test` split. With `validation` NULL, nothing else is held out. */
Status examples_read(Arena *arena, const char *folder, Examples *training, Examples *validation);

/* Splits a file at any of the `separators`. `parts` is of Str. */
Status file_read_parts(Arena *arena, const char *path, const char *separators, Buffer *parts);

/* Of the example's weighted log loss, by each of the odds. */
static inline Odds loss_gradient(Odds odds, const Example *example) {
    Odds chances = odds_chances(odds);
    return (Odds){example->weight * (chances.negative - (example->polarity == POLARITY_NEGATIVE)),
                  example->weight * (chances.positive - (example->polarity == POLARITY_POSITIVE))};
}

Status train_words(Examples examples, WordWeights *weights);
Status train_pieces(Examples examples, const Encoder *encoder, PieceWeights *weights);
