#include "piece_model.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/vector.h"
#include "kindred/text/prose.h"

Status text_pieces(const Encoder *encoder, Tokenizer *tokenizer, Str text, Buffer *ids) {
    SCOPED(piece_scratch_free) PieceScratch scratch = {0};
    SCOPED(buffer_free) Buffer prose = {0};
    ids->length = 0;
    TRY(text_append_prose(tokenizer, text, MOST_PIECES, &prose));
    return pieces_append(encoder->tokenizer, &scratch, buffer_str(&prose), MOST_PIECES, ids);
}

Status piece_project(const Encoder *encoder, const PieceWeights *weights, uint32_t id, float *embedding,
                     float *projected) {
    TRY(encoder_piece_embedding(encoder, id, embedding));
    vector_normalize(embedding, EMBEDDING_WIDTH);
    for (size_t i = 0; i < PIECE_WIDTH; i++)
        projected[i] = vector_dot(weights->projection[i], embedding, EMBEDDING_WIDTH);
    return STATUS_OK;
}

KERNEL void filters_respond(const PieceWeights *weights, const float *window, float *responses) {
    float sums[FILTERS];
    memcpy(sums, weights->filter_bias, sizeof sums);
    for (size_t i = 0; i < FILTER_WIDTH; i++)
        for (size_t filter = 0; filter < FILTERS; filter++)
            sums[filter] += window[i] * weights->filters[i][filter];
    for (size_t filter = 0; filter < FILTERS; filter++)
        responses[filter] = sums[filter] > 0 ? sums[filter] : 0;
}

Odds piece_model_odds(const PieceWeights *weights, const float *projected, size_t count, Responses *pooled) {
    size_t windows = count - FILTER_PIECES + 1;
    float responses[FILTERS], odds[2], share = 1 / (float)windows;
    *pooled = (Responses){0};
    for (size_t at = 0; at < windows; at++) {
        filters_respond(weights, projected + at * PIECE_WIDTH, responses);
        for (size_t filter = 0; filter < FILTERS; filter++) {
            float greatest = pooled->greatest[filter];
            pooled->greatest[filter] = responses[filter] > greatest ? responses[filter] : greatest;
            pooled->mean[filter] += share * responses[filter];
        }
    }
    for (size_t side = 0; side < 2; side++)
        odds[side] = weights->bias[side] + vector_dot(weights->by_greatest[side], pooled->greatest, FILTERS) +
                     vector_dot(weights->by_mean[side], pooled->mean, FILTERS);
    return (Odds){odds[0], odds[1]};
}
