#include "judge.h"

#include <math.h>

/* So that time does not grow with a text. */
enum { MOST_BYTES = 2048 };

static const float NETWORK_SHARE = 0.45F;

/* On new topics the models find less to go by than they were trained with, and too much would be neutral. */
static const Odds LEANING = {0.3F, 0.15F};

typedef struct {
    Tokenizer tokenizer;
    Buffer features;
    SpellingScratch english, multilingual;
} Scratch;

static void scratch_free(Scratch *scratch) {
    tokenizer_free(&scratch->tokenizer);
    buffer_free(&scratch->features);
    spelling_scratch_free(&scratch->english);
    spelling_scratch_free(&scratch->multilingual);
}

static Status blend_in(PieceModel *model, Scratch *scratch, Odds *odds) {
    SpellingScratch *spelling = model->encoder->multilingual ? &scratch->multilingual : &scratch->english;
    const WordFeature *features = BUFFER_ITEMS(&scratch->features, WordFeature), *words[MOST_WORDS];
    float vectors[MOST_WORDS + 2][WORD_WIDTH], responses[MOST_WORDS][FILTERS];
    size_t count = 0, known = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&scratch->features, WordFeature) && count < MOST_WORDS; i++) {
        words[count] = &features[i];
        count += features[i].is_spelt;
    }
    for (size_t i = 0; i < count; i++)
        word_vector_prefetch(model, words[i]);
    for (size_t i = 0; i < count; i++) {
        TRY(word_vector(model, spelling, &scratch->tokenizer, words[i], vectors[i + 1]));
        known += vectors[i + 1][0] != 0;
    }
    if (!known)
        return STATUS_OK;
    Odds own = piece_model_odds(&model->weights, vectors, count, responses, &(Responses){0});
    /* Less where the vocabulary lacks something, as an English one does emoji. */
    float share = NETWORK_SHARE * (float)known / (float)count;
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

static Status judge_text(Judge *judge, Scratch *scratch, Str text, Sentiment *sentiment) {
    Tokenizer *tokenizer = &scratch->tokenizer;
    Buffer *features = &scratch->features;
    bool is_english;
    *sentiment = (Sentiment){POLARITY_NONE};
    if (!text.length)
        return STATUS_OK;
    TRY(word_features(tokenizer, opening_of(text), features));
    Odds odds = word_model_odds(judge->words, tokenizer, features, &is_english);
    PieceModel *pieces = is_english && judge->english.encoder ? &judge->english : &judge->multilingual;
    if (!features->length || (!is_english && !pieces->encoder))
        return STATUS_OK;
    if (!is_english) {
        TRY(word_features_add_runs(tokenizer, features));
        odds = word_model_odds(judge->words, tokenizer, features, &is_english);
    }
    if (pieces->encoder)
        TRY(blend_in(pieces, scratch, &odds));
    odds = (Odds){odds.negative + LEANING.negative, odds.positive + LEANING.positive};
    Odds chances = odds_chances(odds);
    sentiment->polarity = odds.negative <= 0 && odds.positive <= 0 ? POLARITY_NEUTRAL
                          : odds.negative > odds.positive          ? POLARITY_NEGATIVE
                                                                   : POLARITY_POSITIVE;
    sentiment->hundredths = (int8_t)lrintf(100 * (chances.positive - chances.negative));
    return STATUS_OK;
}

Status judge_texts(Judge *judge, const Str *texts, size_t count, Sentiment *sentiments) {
    SCOPED(scratch_free) Scratch scratch = {{.social = true}};
    for (size_t i = 0; i < count; i++)
        TRY(judge_text(judge, &scratch, texts[i], &sentiments[i]));
    return STATUS_OK;
}
