/* The two models together, with any weights, so that their trainer judges as the daemon does. */
#pragma once

#include "kindred/sentiment/sentiment.h"
#include "piece_model.h"

typedef struct {
    const Encoder *encoder; /* NULL for none */
    PieceWeights weights;
    float (*projected)[PIECE_WIDTH]; /* by piece */
} PieceModel;

Status piece_model_project_all(Arena *arena, PieceModel *model);

typedef struct {
    const WordWeights *words;
    PieceModel english, multilingual;
} Judge;

Status judge_text(const Judge *judge, Str text, Sentiment *sentiment);
