/* A linear model over a text's words, their stems and their pairs. */
#pragma once

#include "kindred/text/language.h"
#include "kindred/text/tokenizer.h"

/* The stop words of every language but English. */
#define FOREIGN_LISTS (LANGUAGE_BIT(LANGUAGE_COUNT) - LANGUAGE_BIT(LANGUAGE_english + 1))

/* Log odds against neutral. */
typedef struct {
    float negative, positive;
} Odds;

enum { WORD_BUCKETS = 1 << 14, BUCKET_SLOTS = 4, WEIGHT_STEPS = 32 };

/* Where training met a word. */
enum { ORIGIN_UNKNOWN, ORIGIN_ENGLISH, ORIGIN_SHARED, ORIGIN_FOREIGN, ORIGIN_BITS = 3 };

/* The weights' file. A feature's key picks a bucket, and its slot there has the key's check. */
typedef struct __attribute__((packed)) {
    float negative, positive;
    struct __attribute__((packed)) WordSlot {
        uint16_t check;            /* with the origin in its ORIGIN_BITS */
        int8_t negative, positive; /* in 1 / WEIGHT_STEPS */
    } slots[WORD_BUCKETS][BUCKET_SLOTS];
} WordWeights;

static inline size_t key_bucket(uint64_t key) {
    return key % WORD_BUCKETS;
}

static inline uint16_t key_check(uint64_t key) {
    return (uint16_t)(key >> 48) & ~ORIGIN_BITS;
}

typedef struct {
    uint64_t key;
    const Token *token; /* NULL unless the feature is one as it is written */
    char signs[4];      /* or else the punctuation that it is; any number is "0" */
    bool is_spelt;      /* it is one of those two, and not a compound, whose parts follow it */
    bool is_word, is_pair;
} WordFeature;

/* Of a feature that is spelt. Equal keys have equal spellings. */
Str feature_spelling(const Tokenizer *tokenizer, const WordFeature *feature);

/* Of a folded word or an emoji, which is not empty and after which eight bytes may be read. */
uint64_t word_key(Str word);
uint64_t stem_key(Str word, bool negated);

/* Sets `features`, of WordFeature, to none for a text without words or emoji. */
Status word_features(Tokenizer *tokenizer, Str text, Buffer *features);

/* Adds the runs of letters in the words that the tokenizer has just split. Other languages have fewer
 * examples and more inflections than English, so whole words are too rare. */
Status word_features_add_runs(const Tokenizer *tokenizer, Buffer *features);

/* What each of so many features counts for. */
float word_feature_scale(size_t count);

/* A text is English unless the words that are not outweigh those that are. */
Odds word_model_odds(const WordWeights *weights, const Tokenizer *tokenizer, const Buffer *features,
                     bool *is_english);

/* The chances of the two, where neutral has the rest. */
Odds odds_chances(Odds odds);
