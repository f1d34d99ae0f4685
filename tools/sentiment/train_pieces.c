/* Back-propagation with AdamW, at a rate that falls to zero. Pieces are dropped at random, against
 * overfitting. */
#include "training.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { BATCH = 32, PASSES = 5, FOREIGN_COPIES = 2, WEIGHT_COUNT = sizeof(PieceWeights) / sizeof(float) };
static const float FIRST_RATE = 0.005F, DECAY = 0.02F, DROPPED_SHARE = 0.1F;

typedef struct {
    PieceWeights gradient, mean, square;
    float embeddings[MOST_PIECES][EMBEDDING_WIDTH];
    float projected[MOST_PIECES][PIECE_WIDTH], by_projected[MOST_PIECES][PIECE_WIDTH];
    float filters_turned[FILTERS][FILTER_WIDTH], by_filters_turned[FILTERS][FILTER_WIDTH];
    Random random;
} Training;

typedef struct {
    const Example *example;
    uint32_t *ids;
    size_t count;
} Pieces;

static void back_through_window(Training *training, const PieceWeights *weights, const Responses *pooled,
                                const float *by_odds, size_t at, size_t windows) {
    float responses[FILTERS];
    filters_respond(weights, training->projected[at], responses);
    for (size_t filter = 0; filter < FILTERS; filter++) {
        if (responses[filter] == 0)
            continue;
        float by_response = 0;
        for (size_t side = 0; side < 2; side++)
            by_response += by_odds[side] * (weights->by_mean[side][filter] / (float)windows +
                                            (responses[filter] == pooled->greatest[filter]) *
                                                weights->by_greatest[side][filter]);
        training->gradient.filter_bias[filter] += by_response;
        vector_add_scaled(training->by_filters_turned[filter], by_response, training->projected[at],
                          FILTER_WIDTH);
        vector_add_scaled(training->by_projected[at], by_response, training->filters_turned[filter],
                          FILTER_WIDTH);
    }
}

static Status learn_from(Training *training, const Encoder *encoder, const PieceWeights *weights,
                         Pieces text) {
    PieceWeights *gradient = &training->gradient;
    Responses pooled;
    size_t count = 0;
    for (size_t i = 0; i < text.count; i++)
        if (i == 0 || i + 2 >= text.count || random_uniform(&training->random) >= DROPPED_SHARE) {
            TRY(piece_project(encoder, weights, text.ids[i], training->embeddings[count],
                              training->projected[count]));
            count++;
        }
    Odds loss = loss_gradient(piece_model_odds(weights, *training->projected, count, &pooled), text.example);
    const float by_odds[2] = {loss.negative, loss.positive};
    for (size_t side = 0; side < 2; side++) {
        gradient->bias[side] += by_odds[side];
        vector_add_scaled(gradient->by_greatest[side], by_odds[side], pooled.greatest, FILTERS);
        vector_add_scaled(gradient->by_mean[side], by_odds[side], pooled.mean, FILTERS);
    }
    memset(training->by_projected, 0, count * sizeof *training->by_projected);
    for (size_t at = 0, windows = count - FILTER_PIECES + 1; at < windows; at++)
        back_through_window(training, weights, &pooled, by_odds, at, windows);
    for (size_t at = 0; at < count; at++)
        for (size_t i = 0; i < PIECE_WIDTH; i++)
            vector_add_scaled(gradient->projection[i], training->by_projected[at][i],
                              training->embeddings[at], EMBEDDING_WIDTH);
    return STATUS_OK;
}

static void take_step(Training *training, PieceWeights *weights, float rate) {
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

static Status split_texts(Arena *arena, Examples examples, const Encoder *encoder, Buffer *texts) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    SCOPED(buffer_free) Buffer ids = {0};
    for (const Example *example = examples.items; example < examples.items + examples.count; example++) {
        TRY(text_pieces(encoder, &tokenizer, example->text, &ids));
        Pieces text = {example, .count = BUFFER_COUNT(&ids, uint32_t)};
        if (text.count < FILTER_PIECES || (example->source == FOREIGN_TWEETS && !encoder->multilingual))
            continue;
        TRY(COPY(arena, text.ids, BUFFER_ITEMS(&ids, uint32_t), text.count));
        for (size_t copy = 0; copy < (example->source == FOREIGN_TWEETS ? FOREIGN_COPIES : 1); copy++)
            BUFFER_PUSH(texts, Pieces, text);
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
    size_t count = BUFFER_COUNT(&texts, Pieces), total = PASSES * count;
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
        TRY(learn_from(training, encoder, weights, BUFFER_ITEMS(&texts, Pieces)[order[done % count]]));
    }
    return STATUS_OK;
}
