/* The two models together, with any weights, so that their trainer judges as the daemon does. */
#pragma once

#include "kindred/sentiment/sentiment.h"
#include "word_vectors.h"

typedef struct {
    const WordWeights *words;
    PieceModel english, multilingual;
} Judge;

/* Sets sentiments[count]. Any number of threads may share a judge. */
Status judge_texts(Judge *judge, const Str *texts, size_t count, Sentiment *sentiments);
