#include "word_model.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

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

/* Words are compared as integers, without the branches that their many lengths would mispredict. */
static inline uint64_t eight_bytes(const char *bytes) {
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Up to eight bytes from the end of a word, the last of them highest. */
static inline uint64_t tail_of(Str word) {
    size_t kept = min_size(word.length, 8);
    return eight_bytes(word.data + word.length - kept) << 8 * (8 - kept);
}

typedef struct {
    char letters[8];
    size_t length;
} Affix;

#define AFFIX(literal)                                                                                       \
    { literal, sizeof(literal) - 1 }

static inline bool ends_with(uint64_t tail, Affix ending) {
    return tail >> 8 * (8 - ending.length) == eight_bytes(ending.letters);
}

/* A word of under eight bytes, padded with zeros. No longer word gives the same. */
static inline uint64_t short_word(Str word) {
    return tail_of(word) >> 8 * (8 - min_size(word.length, 8));
}

KERNEL_INLINE bool negates(Str word) {
    static const char negations[][8] = {"not",    "no",     "never",  "without", "nothing", "nobody",
                                        "hardly", "zero",   "cannot", "cant",    "dont",    "wont",
                                        "didnt",  "doesnt", "isnt",   "wasnt"};
    uint64_t letters = short_word(word), found = 0;
#pragma omp simd reduction(| : found)
    for (size_t i = 0; i < COUNT_OF(negations); i++)
        found |= letters == eight_bytes(negations[i]);
    return found | ends_with(tail_of(word), (Affix)AFFIX("n't"));
}

static inline uint64_t scramble(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 32) * 0xbf58476d1ce4e5b9ULL;
    return bits ^ bits >> 32;
}

/* Most words fit in one integer, which is several times quicker than a general hash. */
static inline uint64_t key_of(Str word, uint64_t seed) {
    return word.length > sizeof(uint64_t) ? str_hash(word, seed) : scramble(tail_of(word) ^ scramble(seed));
}

uint64_t word_key(Str word) {
    return key_of(word, SEED_WORD);
}

/* A stemmer would take longer than all the rest. An emoji loses its modifiers. */
uint64_t stem_key(Str word, bool negated) {
    static const Affix endings[] = {AFFIX("e"),  AFFIX("d"),  AFFIX("s"),  AFFIX("ly"),
                                    AFFIX("es"), AFFIX("ed"), AFFIX("ing")};
    if (word.data[0] == '#' && word.length > 1) {
        word = (Str){word.data + 1, word.length - 1};
    } else if ((unsigned char)word.data[0] >= 0xe2 && text_is_emoji(word)) {
        word.length = (unsigned char)word.data[0] >= 0xf0 ? 4 : 3;
        negated = false;
    }
    uint64_t tail = tail_of(word);
    size_t longest = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t fits =
            -(size_t)((word.length >= SHORTEST_STEM + endings[i].length) & ends_with(tail, endings[i]));
        longest = max_size(longest, endings[i].length & fits);
    }
    word.length -= longest;
    return key_of(word, negated ? SEED_NEGATED : SEED_STEM);
}

typedef struct {
    WordFeature *next;
    uint64_t previous;
    size_t negated; /* how many more words are */
} Reading;

/* Returns the feature, to be completed in place: copying one whose members were just set stalls the CPU. */
static inline WordFeature *add_with_pair(Reading *reading, uint64_t key) {
    WordFeature *feature = reading->next;
    feature[0] = (WordFeature){key, .is_spelt = true};
    feature[1] = (WordFeature){scramble(3 * reading->previous + key + 1), .is_pair = true};
    reading->next += 2;
    reading->previous = key;
    return feature;
}

/* The tokenizer drops punctuation, such as "!" and ":(". Letters in a gap are a link's. */
static inline void add_signs(Reading *reading, const char *at, const char *end) {
    if (end - at == 1 && *at == ' ')
        return;
    char signs[LONGEST_SIGN] = {0};
    uint64_t key = 0;
    for (size_t count = 0; at < end && count < LONGEST_SIGN; at++) {
        unsigned char sign = (unsigned char)*at;
        if ((unsigned char)((sign | 0x20) - 'a') < 26)
            break;
        if (sign > ' ' && sign < 0x80 && sign != '@' && sign != (unsigned char)key) {
            key = key << 8 | sign;
            signs[count++] = *at;
        }
    }
    if (!key)
        return;
    memcpy(add_with_pair(reading, scramble(key))->signs, signs, sizeof signs);
    reading->negated = 0;
}

KERNEL_INLINE void add_word(Reading *reading, const Token *token, Str word) {
    WordFeature *feature = add_with_pair(reading, word_key(word));
    feature->token = token;
    feature->is_spelt = token->kind != TOKEN_COMPOUND;
    feature->is_word = token->kind == TOKEN_WORD;
    *reading->next++ = (WordFeature){stem_key(word, reading->negated)};
    reading->negated = negates(word) ? NEGATION_REACH
                       : short_word(word) == eight_bytes((char[8]){"but"})
                           ? 0
                           : reading->negated - (reading->negated > 0);
}

KERNEL Status word_features(Tokenizer *tokenizer, Str text, Buffer *features) {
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
            add_with_pair(&reading, scramble('0'))->signs[0] = '0';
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

/* A bucket's slots, each as one little-endian integer. */
typedef int32_t Bucket __attribute__((vector_size(BUCKET_SLOTS * sizeof(struct WordSlot))));

/* 0 if the key has none. */
static inline int32_t find_slot(const WordWeights *weights, uint64_t key) {
    Bucket slots;
    memcpy(&slots, weights->slots[key_bucket(key)], sizeof slots);
    slots &= (slots & (UINT16_MAX & ~ORIGIN_BITS)) == key_check(key);
    return slots[0] | slots[1] | slots[2] | slots[3];
}

/* By a word's origin alone, at the worst. */
static const int LEAST_EVIDENCE[] = {[ORIGIN_UNKNOWN] = -EVIDENCE_OF_FOREIGN,
                                     [ORIGIN_ENGLISH] = EVIDENCE_OF_KNOWN,
                                     [ORIGIN_SHARED] = EVIDENCE_OF_SHARED,
                                     [ORIGIN_FOREIGN] = -EVIDENCE_OF_FOREIGN};

static int evidence_of_english(const Tokenizer *tokenizer, const Token *token, int origin) {
    if (origin == ORIGIN_ENGLISH || origin == ORIGIN_SHARED)
        return LEAST_EVIDENCE[origin];
    Str word = token_text(tokenizer, token);
    bool is_foreign = origin == ORIGIN_FOREIGN || text_characters(word) < word.length;
    if (token->tagged || (unsigned char)(token->written.data[0] - 'A') < 26)
        return is_foreign ? -EVIDENCE_OF_UNKNOWN : -EVIDENCE_OF_NAME;
    return is_foreign || stop_word_lists(word) & FOREIGN_LISTS ? -EVIDENCE_OF_FOREIGN : -EVIDENCE_OF_UNKNOWN;
}

/* Looks more closely at each word, until the evidence has risen from its least to enough. */
static bool proves_english(const WordWeights *weights, const Tokenizer *tokenizer, const Buffer *features,
                           int evidence) {
    for (size_t i = 0; evidence < 0 && i < BUFFER_COUNT(features, WordFeature); i++) {
        const WordFeature *feature = &BUFFER_ITEMS(features, WordFeature)[i];
        if (!feature->is_word)
            continue;
        int origin = find_slot(weights, feature->key) & ORIGIN_BITS;
        evidence += evidence_of_english(tokenizer, feature->token, origin) - LEAST_EVIDENCE[origin];
    }
    return evidence >= 0;
}

Odds word_model_odds(const WordWeights *weights, const Tokenizer *tokenizer, const Buffer *features,
                     bool *is_english) {
    size_t count = BUFFER_COUNT(features, WordFeature);
    int negative = 0, positive = 0, least_evidence = 0;
    for (size_t i = 0; i < count; i++) {
        const WordFeature *feature = &BUFFER_ITEMS(features, WordFeature)[i];
        int32_t found = find_slot(weights, feature->key);
        negative += (int8_t)(found >> 16);
        positive += found >> 24;
        least_evidence += LEAST_EVIDENCE[found & ORIGIN_BITS] * feature->is_word;
    }
    float scale = word_feature_scale(count) / WEIGHT_STEPS;
    *is_english = proves_english(weights, tokenizer, features, least_evidence);
    return (Odds){weights->negative + scale * (float)negative, weights->positive + scale * (float)positive};
}

Odds odds_chances(Odds odds) {
    float greatest = fmaxf(0, fmaxf(odds.negative, odds.positive));
    float negative = expf(odds.negative - greatest), positive = expf(odds.positive - greatest);
    float sum = negative + positive + expf(-greatest);
    return (Odds){negative / sum, positive / sum};
}
