#include "word_model.h"

#include <math.h>
#include <stdio.h>
#include <unicode/utf8.h>

enum { SEED_WORD, SEED_STEM, SEED_NEGATED, SEED_RUN };
enum {
    NEGATION_REACH = 4,
    SHORTEST_STEM = 4,
    LONGEST_SIGN = 3,
    SHORTEST_RUN = 3,
    LONGEST_RUN = 5,
    FEATURES_A_TOKEN = 3,
    DAMPING = 16,
    USUAL_TOKENS = 32
};

/* What a word tells of its text's language. */
enum {
    EVIDENCE_OF_NAME = 1,
    EVIDENCE_OF_SHARED = 2,
    EVIDENCE_OF_UNKNOWN = 2,
    EVIDENCE_OF_KNOWN = 5,
    EVIDENCE_OF_FOREIGN = 10
};

static inline bool ends_with(Str word, Str ending) {
    return word.length >= ending.length &&
           !memcmp(word.data + word.length - ending.length, ending.data, ending.length);
}

static bool negates(Str word) {
#define IS(literal) str_equal(word, STR(literal))
    return IS("not") || IS("no") || IS("never") || IS("without") || IS("nothing") || IS("nobody") ||
           IS("hardly") || IS("zero") || IS("cannot") || IS("cant") || IS("dont") || IS("wont") ||
           IS("didnt") || IS("doesnt") || IS("isnt") || IS("wasnt") || ends_with(word, STR("n't"));
#undef IS
}

static inline uint64_t scramble(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 32) * 0xbf58476d1ce4e5b9ULL;
    return bits ^ bits >> 32;
}

/* Most words fit in one integer, which is several times quicker than a general hash. */
static inline uint64_t key_of(Str word, uint64_t seed) {
    uint64_t bytes;
    if (word.length > sizeof bytes)
        return str_hash(word, seed);
    memcpy(&bytes, word.data, sizeof bytes);
    return scramble(bytes << 8 * (sizeof bytes - word.length) ^ scramble(seed));
}

uint64_t word_key(Str word) {
    return key_of(word, SEED_WORD);
}

/* A stemmer would take longer than all the rest. An emoji loses its modifiers. */
uint64_t stem_key(Str word, bool negated) {
    static const Str endings[] = {{"ing", 3}, {"ed", 2}, {"es", 2}, {"ly", 2}, {"s", 1}, {"d", 1}, {"e", 1}};
    if (word.data[0] == '#' && word.length > 1) {
        word = (Str){word.data + 1, word.length - 1};
    } else if ((unsigned char)word.data[0] >= 0xe2 && text_is_emoji(word)) {
        word.length = (unsigned char)word.data[0] >= 0xf0 ? 4 : 3;
        negated = false;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (word.length >= SHORTEST_STEM + endings[i].length && ends_with(word, endings[i])) {
            word.length -= endings[i].length;
            break;
        }
    return negated ? key_of(word, SEED_NEGATED) : key_of(word, SEED_STEM);
}

typedef struct {
    WordFeature *next;
    uint64_t previous;
    size_t negated; /* how many more words are */
} Reading;

static inline void add_with_pair(Reading *reading, WordFeature feature) {
    *reading->next++ = feature;
    *reading->next++ = (WordFeature){scramble(3 * reading->previous + feature.key + 1), .is_pair = true};
    reading->previous = feature.key;
}

/* The tokenizer drops punctuation, such as "!" and ":(". Letters in a gap are a link's. */
static inline void add_signs(Reading *reading, const char *at, const char *end) {
    WordFeature feature = {.is_spelt = true};
    for (size_t count = 0; at < end && count < LONGEST_SIGN; at++) {
        unsigned char sign = (unsigned char)*at;
        if ((unsigned char)((sign | 0x20) - 'a') < 26)
            break;
        if (sign > ' ' && sign < 0x80 && sign != '@' && sign != (unsigned char)feature.key) {
            feature.key = feature.key << 8 | sign;
            feature.signs[count++] = *at;
        }
    }
    if (!feature.key)
        return;
    feature.key = scramble(feature.key);
    add_with_pair(reading, feature);
    reading->negated = 0;
}

static void add_word(Reading *reading, const Token *token, Str word) {
    add_with_pair(reading, (WordFeature){word_key(word), token, .is_spelt = token->kind != TOKEN_COMPOUND,
                                         .is_word = token->kind == TOKEN_WORD});
    *reading->next++ = (WordFeature){stem_key(word, reading->negated)};
    reading->negated = negates(word)                 ? NEGATION_REACH
                       : str_equal(word, STR("but")) ? 0
                                                     : reading->negated - (reading->negated > 0);
}

Status word_features(Tokenizer *tokenizer, Str text, Buffer *features) {
    const Token *tokens;
    size_t count;
    features->length = 0;
    TRY(stop_words_prepare());
    TRY(buffer_reserve(&tokenizer->tokens, USUAL_TOKENS * sizeof(Token)));
    TRY(tokenizer_split(tokenizer, text, &tokens, &count));
    TRY(buffer_reserve(features, (count + 1) * (FEATURES_A_TOKEN + 2) * sizeof(WordFeature)));
    if (tokenizer->decoded.length)
        text = buffer_str(&tokenizer->decoded);
    Reading reading = {BUFFER_ITEMS(features, WordFeature)};
    const char *read = text.data;
    bool says_something = false;
    for (const Token *token = tokens; token < tokens + count; token++) {
        add_signs(&reading, read, token->written.data);
        read = token->written.data + token->written.length;
        if (token->kind == TOKEN_NUMBER) {
            add_with_pair(&reading, (WordFeature){scramble('0'), .signs = "0", .is_spelt = true});
        } else if (token->kind != TOKEN_HANDLE) {
            add_word(&reading, token, token_text(tokenizer, token));
            says_something = true;
        }
    }
    add_signs(&reading, read, text.data + text.length);
    features->length = says_something ? (size_t)((char *)reading.next - features->data) : 0;
    return STATUS_OK;
}

Str feature_spelling(const Tokenizer *tokenizer, const WordFeature *feature) {
    if (!feature->token)
        return str_from(feature->signs);
    Str word = token_text(tokenizer, feature->token);
    return word.data[0] == '#' ? (Str){word.data + 1, word.length - 1} : word;
}

Status word_features_add_runs(const Tokenizer *tokenizer, Buffer *features) {
    for (size_t t = 0; t < BUFFER_COUNT(&tokenizer->tokens, Token); t++) {
        const Token *token = &BUFFER_ITEMS(&tokenizer->tokens, Token)[t];
        if (token->kind != TOKEN_WORD)
            continue;
        char spaced[UINT8_MAX];
        Str word = token_text(tokenizer, token);
        size_t length = (size_t)snprintf(spaced, sizeof spaced, " %.*s ", STR_ARG(word));
        for (size_t begin = 0; begin < length;) {
            for (size_t letters = 1, end = begin; letters <= LONGEST_RUN && end < length; letters++) {
                U8_FWD_1((const uint8_t *)spaced, end, length);
                if (letters >= SHORTEST_RUN)
                    BUFFER_PUSH(features, WordFeature,
                                (WordFeature){str_hash((Str){spaced + begin, end - begin}, SEED_RUN)});
            }
            U8_FWD_1((const uint8_t *)spaced, begin, length);
        }
    }
    return buffer_status(features);
}

float word_feature_scale(size_t count) {
    return sqrtf(DAMPING / (float)(count + DAMPING));
}

static int evidence_of_english(const Tokenizer *tokenizer, const Token *token, int origin) {
    if (origin == ORIGIN_ENGLISH || origin == ORIGIN_SHARED)
        return origin == ORIGIN_ENGLISH ? EVIDENCE_OF_KNOWN : EVIDENCE_OF_SHARED;
    Str word = token_text(tokenizer, token);
    bool is_foreign = origin == ORIGIN_FOREIGN || text_characters(word) < word.length;
    if (token->tagged || (unsigned char)(token->written.data[0] - 'A') < 26)
        return is_foreign ? -EVIDENCE_OF_UNKNOWN : -EVIDENCE_OF_NAME;
    return is_foreign || stop_word_lists(word) & FOREIGN_LISTS ? -EVIDENCE_OF_FOREIGN : -EVIDENCE_OF_UNKNOWN;
}

/* A bucket's slots, each as one little-endian integer. */
typedef int32_t Bucket __attribute__((vector_size(BUCKET_SLOTS * sizeof(struct WordSlot))));

Odds word_model_odds(const WordWeights *weights, const Tokenizer *tokenizer, const Buffer *features,
                     bool *is_english) {
    size_t count = BUFFER_COUNT(features, WordFeature);
    int negative = 0, positive = 0, english = 0;
    for (size_t i = 0; i < count; i++) {
        const WordFeature *feature = &BUFFER_ITEMS(features, WordFeature)[i];
        Bucket slots;
        memcpy(&slots, weights->slots[key_bucket(feature->key)], sizeof slots);
        slots &= (slots & (UINT16_MAX & ~ORIGIN_BITS)) == key_check(feature->key);
        int32_t found = slots[0] | slots[1] | slots[2] | slots[3];
        negative += (int8_t)(found >> 16);
        positive += found >> 24;
        if (feature->is_word)
            english += evidence_of_english(tokenizer, feature->token, found & ORIGIN_BITS);
    }
    float scale = word_feature_scale(count) / WEIGHT_STEPS;
    *is_english = english >= 0;
    return (Odds){weights->negative + scale * (float)negative, weights->positive + scale * (float)positive};
}

Odds odds_chances(Odds odds) {
    float greatest = fmaxf(0, fmaxf(odds.negative, odds.positive));
    float negative = expf(odds.negative - greatest), positive = expf(odds.positive - greatest);
    float sum = negative + positive + expf(-greatest);
    return (Odds){negative / sum, positive / sum};
}
