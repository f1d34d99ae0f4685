#include "judge.h"

#include <math.h>

/* So that time does not grow with a text. */
enum { MOST_BYTES = 2048 };
enum { BOUNDING_PIECES = 2 };

Status piece_model_project_all(Arena *arena, PieceModel *model) {
    size_t count = piece_tokenizer_size(model->encoder->tokenizer);
    float embedding[EMBEDDING_WIDTH];
    TRY(ALLOC(arena, model->projected, count));
    for (uint32_t id = 0; id < count; id++)
        TRY(piece_project(model->encoder, &model->weights, id, embedding, model->projected[id]));
    return STATUS_OK;
}

static Status blend_in(const PieceModel *model, Tokenizer *tokenizer, Str text, Odds *odds) {
    SCOPED(buffer_free) Buffer ids = {0};
    float projected[MOST_PIECES][PIECE_WIDTH];
    TRY(text_pieces(model->encoder, tokenizer, text, &ids));
    size_t count = BUFFER_COUNT(&ids, uint32_t), known = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = BUFFER_ITEMS(&ids, uint32_t)[i];
        memcpy(projected[i], model->projected[id], sizeof *projected);
        known += !piece_is_special(model->encoder->tokenizer, id);
    }
    if (!known)
        return STATUS_OK;
    Odds own = piece_model_odds(&model->weights, *projected, count, &(Responses){0});
    /* Half, or less where the vocabulary lacks something, as an English one does emoji. */
    float share = (float)known / (float)(2 * (count - BOUNDING_PIECES));
    odds->negative += share * (own.negative - odds->negative);
    odds->positive += share * (own.positive - odds->positive);
    return STATUS_OK;
}

static Str opening_of(Str text) {
    if (text.length > MOST_BYTES)
        for (text.length = MOST_BYTES; text.length && (text.data[text.length] & 0xc0) == 0x80;)
            text.length--;
    return text;
}

Status judge_text(const Judge *judge, Str text, Sentiment *sentiment) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    SCOPED(buffer_free) Buffer features = {0};
    bool is_english;
    *sentiment = (Sentiment){POLARITY_NONE};
    text = opening_of(text);
    TRY(word_features(&tokenizer, text, &features));
    Odds odds = word_model_odds(judge->words, &tokenizer, &features, &is_english);
    const PieceModel *pieces = is_english && judge->english.encoder ? &judge->english : &judge->multilingual;
    if (!features.length || (!is_english && !pieces->encoder))
        return STATUS_OK;
    if (!is_english) {
        TRY(word_features_add_runs(&tokenizer, &features));
        odds = word_model_odds(judge->words, &tokenizer, &features, &is_english);
    }
    if (pieces->encoder)
        TRY(blend_in(pieces, &tokenizer, text, &odds));
    Odds chances = odds_chances(odds);
    sentiment->polarity = odds.negative <= 0 && odds.positive <= 0 ? POLARITY_NEUTRAL
                          : odds.negative > odds.positive          ? POLARITY_NEGATIVE
                                                                   : POLARITY_POSITIVE;
    sentiment->hundredths = (int8_t)lrintf(100 * (chances.positive - chances.negative));
    return STATUS_OK;
}
