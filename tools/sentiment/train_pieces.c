/* Back-propagation with AdamW, at a rate that falls to zero. Words are dropped and jittered at random,
 * against overfitting. */
#include "training.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { BATCH = 32, PASSES = 8, FOREIGN_COPIES = 3, WEIGHT_COUNT = sizeof(PieceWeights) / sizeof(float) };
static const float FIRST_RATE = 0.005F, DECAY = 0.005F, DROPPED_SHARE = 0.1F, NOISE = 0.5F;

typedef struct {
    PieceWeights gradient, mean, square;
    float vectors[MOST_WORDS + 2][WORD_WIDTH], by_vectors[MOST_WORDS + 2][WORD_WIDTH];
    float responses[MOST_WORDS][FILTERS];
    float filters_turned[FILTERS][FILTER_WIDTH], by_filters_turned[FILTERS][FILTER_WIDTH];
    Random random;
} Training;

typedef struct {
    const Example *example;
    const float **embeddings; /* of its words */
    size_t count;
} Words;

KERNEL static void back_through_filters(Training *restrict training, const PieceWeights *weights,
                                        const Responses *pooled, Odds by_odds, size_t words) {
    float *by_vectors = (float *)training->by_vectors, *vectors = (float *)training->vectors;
    memset(by_vectors, 0, (words + 2) * sizeof *training->by_vectors);
    for (size_t filter = 0; filter < FILTERS; filter++) {
        float by_mean = by_odds.negative * weights->by_mean[0][filter] +
                        by_odds.positive * weights->by_mean[1][filter],
              by_greatest = by_odds.negative * weights->by_greatest[0][filter] +
                            by_odds.positive * weights->by_greatest[1][filter];
        for (size_t at = 0; at < words; at++) {
            float response = training->responses[at][filter];
            if (response == 0)
                continue;
            float by_response = by_mean / (float)words + (response == pooled->greatest[filter]) * by_greatest;
            training->gradient.filter_bias[filter] += by_response;
            for (size_t i = 0; i < FILTER_WIDTH; i++)
                training->by_filters_turned[filter][i] += by_response * vectors[at * WORD_WIDTH + i];
            for (size_t i = 0; i < FILTER_WIDTH; i++)
                by_vectors[at * WORD_WIDTH + i] += by_response * training->filters_turned[filter][i];
        }
    }
}

static void learn_from(Training *training, const PieceWeights *weights, Words text) {
    PieceWeights *gradient = &training->gradient;
    const float *kept[MOST_WORDS];
    Responses pooled;
    size_t count = 0;
    for (size_t i = 0; i < text.count; i++)
        if (random_uniform(&training->random) >= DROPPED_SHARE || (!count && i + 1 == text.count)) {
            kept[count++] = text.embeddings[i];
            embedding_project(weights, text.embeddings[i], training->vectors[count]);
            for (size_t j = 0; j < WORD_WIDTH; j++)
                training->vectors[count][j] += NOISE * (float)(random_uniform(&training->random) - 0.5);
        }
    Odds loss = loss_gradient(
        piece_model_odds(weights, training->vectors, count, training->responses, &pooled), text.example);
    const float by_odds[2] = {loss.negative, loss.positive};
    for (size_t side = 0; side < 2; side++) {
        gradient->bias[side] += by_odds[side];
        vector_add_scaled(gradient->by_greatest[side], by_odds[side], pooled.greatest, FILTERS);
        vector_add_scaled(gradient->by_mean[side], by_odds[side], pooled.mean, FILTERS);
    }
    back_through_filters(training, weights, &pooled, loss, count);
    vector_add_scaled(gradient->edge, 1, training->by_vectors[0], WORD_WIDTH);
    vector_add_scaled(gradient->edge, 1, training->by_vectors[count + 1], WORD_WIDTH);
    for (size_t at = 0; at < count; at++)
        for (size_t i = 0; i < WORD_WIDTH; i++)
            vector_add_scaled(gradient->projection[i], training->by_vectors[at + 1][i], kept[at],
                              EMBEDDING_WIDTH);
}

KERNEL static void take_step(Training *training, PieceWeights *weights, float rate) {
    float *values = (float *)weights, *gradient = (float *)&training->gradient,
          *mean = (float *)&training->mean, *square = (float *)&training->square;
    for (size_t i = 0; i < FILTER_WIDTH; i++)
        for (size_t filter = 0; filter < FILTERS; filter++)
            training->gradient.filters[i][filter] = training->by_filters_turned[filter][i];
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        mean[i] += 0.1F * (gradient[i] - mean[i]);
        square[i] += 0.01F * (gradient[i] * gradient[i] - square[i]);
        values[i] -= rate * (mean[i] / (sqrtf(square[i]) + 1e-6F) + DECAY * values[i]);
        gradient[i] = 0;
    }
    memset(training->by_filters_turned, 0, sizeof training->by_filters_turned);
    for (size_t i = 0; i < FILTER_WIDTH; i++)
        for (size_t filter = 0; filter < FILTERS; filter++)
            training->filters_turned[filter][i] = weights->filters[i][filter];
}

/* Projecting is linear, so a word's pieces can be summed before it. */
static Status embed_word(Arena *arena, const Encoder *encoder, Str spelling, void **sum) {
    SCOPED(spelling_scratch_free) SpellingScratch scratch = {0};
    float embedding[EMBEDDING_WIDTH], *row;
    TRY(ALLOC(arena, row, EMBEDDING_WIDTH));
    TRY(spelling_pieces(encoder, &scratch.pieces, spelling, &scratch.ids));
    for (size_t i = 0, count = BUFFER_COUNT(&scratch.ids, uint32_t); i < count; i++) {
        TRY(piece_embedding(encoder, BUFFER_ITEMS(&scratch.ids, uint32_t)[i], embedding));
        vector_add_scaled(row, piece_share(count), embedding, EMBEDDING_WIDTH);
    }
    *sum = row;
    return STATUS_OK;
}

static Status split_texts(Arena *arena, Examples examples, const Encoder *encoder, Buffer *texts) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    SCOPED(buffer_free) Buffer features = {0};
    SCOPED(str_map_free) StrMap embeddings = {0};
    for (const Example *example = examples.items; example < examples.items + examples.count; example++) {
        if (example->source == FOREIGN_TWEETS && !encoder->multilingual)
            continue;
        Words text = {example};
        TRY(word_features(&tokenizer, example->text, &features));
        TRY(ALLOC(arena, text.embeddings, BUFFER_COUNT(&features, WordFeature)));
        for (size_t i = 0; i < BUFFER_COUNT(&features, WordFeature) && text.count < MOST_WORDS; i++) {
            const WordFeature *feature = &BUFFER_ITEMS(&features, WordFeature)[i];
            MapValue *embedding;
            if (!feature->is_spelt)
                continue;
            Str spelling = feature_spelling(&tokenizer, feature);
            TRY(str_map_add(&embeddings, spelling, (MapValue){0}, &embedding));
            if (!embedding->pointer)
                TRY(embed_word(arena, encoder, spelling, &embedding->pointer));
            text.embeddings[text.count++] = embedding->pointer;
        }
        for (size_t copy = 0; text.count && copy < (example->source == FOREIGN_TWEETS ? FOREIGN_COPIES : 1);
             copy++)
            BUFFER_PUSH(texts, Words, text);
    }
    return buffer_status(texts);
}

Status train_pieces(Examples examples, const Encoder *encoder, PieceWeights *weights) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer texts = {0};
    Training *training;
    uint32_t *order;
    TRY(ALLOC(&scratch, training, 1));
    TRY(split_texts(&scratch, examples, encoder, &texts));
    size_t count = BUFFER_COUNT(&texts, Words), total = PASSES * count;
    TRY(ALLOC(&scratch, order, count));
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    for (size_t i = 0; i < WEIGHT_COUNT; i++)
        ((float *)weights)[i] = 0.1F * (float)random_normal(&training->random);
    for (size_t done = 0; done < total; done++) {
        if (done % count == 0)
            random_shuffle(&training->random, order, count);
        if (done % BATCH == 0)
            take_step(training, weights, FIRST_RATE * (1 - (float)done / (float)total));
        learn_from(training, weights, BUFFER_ITEMS(&texts, Words)[order[done % count]]);
    }
    return STATUS_OK;
}
