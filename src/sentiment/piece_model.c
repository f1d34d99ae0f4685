#include "piece_model.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { MOST_PIECES = 12 };

Status spelling_pieces(const Encoder *encoder, PieceScratch *scratch, Str spelling, Buffer *ids) {
    size_t kept = ids->length = 0;
    TRY(pieces_append(encoder->tokenizer, scratch, spelling, MOST_PIECES, ids));
    uint32_t *items = BUFFER_ITEMS(ids, uint32_t);
    for (size_t i = 0; i < BUFFER_COUNT(ids, uint32_t); i++)
        if (!piece_is_special(encoder->tokenizer, items[i]))
            items[kept++] = items[i];
    ids->length = kept * sizeof *items;
    return STATUS_OK;
}

Status piece_embedding(const Encoder *encoder, uint32_t id, float *embedding) {
    TRY(encoder_piece_embedding(encoder, id, embedding));
    vector_normalize(embedding, EMBEDDING_WIDTH);
    return STATUS_OK;
}

float piece_share(size_t pieces) {
    return 1 / sqrtf((float)pieces);
}

void embedding_project(const PieceWeights *weights, const float *embedding, float *vector) {
    for (size_t i = 0; i < WORD_WIDTH; i++)
        vector[i] = vector_dot(weights->projection[i], embedding, EMBEDDING_WIDTH);
}

KERNEL static void filters_respond(const PieceWeights *weights, const float *vectors, size_t words,
                                   float (*restrict responses)[FILTERS], Responses *restrict pooled) {
    float share = 1 / (float)words;
    for (size_t at = 0; at < words; at++) {
        float sums[FILTERS];
        memcpy(sums, weights->filter_bias, sizeof sums);
        for (size_t i = 0; i < FILTER_WIDTH; i++)
            for (size_t filter = 0; filter < FILTERS; filter++)
                sums[filter] += vectors[at * WORD_WIDTH + i] * weights->filters[i][filter];
        for (size_t filter = 0; filter < FILTERS; filter++)
            responses[at][filter] = sums[filter] > 0 ? sums[filter] : 0;
    }
    for (size_t at = 0; at < words; at++)
        for (size_t filter = 0; filter < FILTERS; filter++) {
            float response = responses[at][filter], greatest = pooled->greatest[filter];
            pooled->greatest[filter] = response > greatest ? response : greatest;
            pooled->mean[filter] += share * response;
        }
}

Odds piece_model_odds(const PieceWeights *weights, float (*vectors)[WORD_WIDTH], size_t words,
                      float (*responses)[FILTERS], Responses *pooled) {
    float odds[2];
    *pooled = (Responses){0};
    memcpy(vectors[0], weights->edge, sizeof weights->edge);
    memcpy(vectors[words + 1], weights->edge, sizeof weights->edge);
    filters_respond(weights, (const float *)vectors, words, responses, pooled);
    for (size_t side = 0; side < 2; side++)
        odds[side] = weights->bias[side] + vector_dot(weights->by_greatest[side], pooled->greatest, FILTERS) +
                     vector_dot(weights->by_mean[side], pooled->mean, FILTERS);
    return (Odds){odds[0], odds[1]};
}
