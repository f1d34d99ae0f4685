/* Logistic regression by AdaGrad. A first fit finds which features deserve the slots, and a second has only
 * those. The stems of a list of words share a weight beside their own, so rare ones have one too. */
#include "training.h"

#include "kindred/base/interner.h"

#include <math.h>

enum { LEAST_USES = 2, LEAST_FOREIGN_USES = 3, LEAST_USES_OF_STOP_WORD = 20, LISTS = 4, PASSES = 4 };

/* Pairs are many and rare, so they overfit first. */
static const float WORD_RATE = 0.07F, PAIR_RATE = 0.035F, LIST_RATE = 0.2F;
static const float FIRST_SQUARES = 2, WORTH_OF_ORIGIN = 0.3F;

typedef struct {
    Odds value;
    float squares; /* of its gradients so far */
} Weight;

typedef struct {
    uint64_t key;
    uint32_t uses[2]; /* in English texts, and in others */
    LanguageSet stop_lists;
    Weight own, *shared;
    bool is_word, is_pair, is_kept;
} Feature;

typedef struct {
    Examples examples;
    Interner keys;
    Buffer features, numbers; /* Feature; uint32_t, example by example */
    size_t *starts, texts[2];
    Weight lists[LISTS], bias;
} Training;

static void training_free(Training *training) {
    interner_free(&training->keys);
    buffer_free(&training->features);
    buffer_free(&training->numbers);
}

static Status find_feature(Training *training, uint64_t key, Feature **feature) {
    uint32_t number;
    TRY(interner_add(&training->keys, (Str){(const char *)&key, sizeof key}, &number));
    if (number == BUFFER_COUNT(&training->features, Feature))
        BUFFER_PUSH(&training->features, Feature, (Feature){key});
    TRY(buffer_status(&training->features));
    *feature = BUFFER_ITEMS(&training->features, Feature) + number;
    return STATUS_OK;
}

static Status read_list(Arena *arena, const char *path, Weight *shared, Training *training) {
    SCOPED(buffer_free) Buffer words = {0};
    TRY(file_read_parts(arena, path, " \n", &words));
    for (size_t i = 0; i < 2 * BUFFER_COUNT(&words, Str); i++) {
        Feature *feature;
        TRY(find_feature(training, stem_key(BUFFER_ITEMS(&words, Str)[i / 2], i % 2), &feature));
        feature->shared = feature->shared ? feature->shared : shared + i % 2;
        /* So that a listed word alone counts as English. */
        TRY(find_feature(training, word_key(BUFFER_ITEMS(&words, Str)[i / 2]), &feature));
        feature->uses[0]++;
        feature->is_word = true;
    }
    return STATUS_OK;
}

static Status count_features(Arena *arena, Training *training) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    SCOPED(buffer_free) Buffer found = {0};
    TRY(ALLOC(arena, training->starts, training->examples.count + 1));
    for (size_t e = 0; e < training->examples.count; e++) {
        bool foreign = training->examples.items[e].source == FOREIGN_TWEETS;
        training->texts[foreign]++;
        TRY(word_features(&tokenizer, training->examples.items[e].text, &found));
        if (foreign)
            TRY(word_features_add_runs(&tokenizer, &found));
        for (size_t i = 0; i < BUFFER_COUNT(&found, WordFeature); i++) {
            Feature *feature;
            TRY(find_feature(training, BUFFER_ITEMS(&found, WordFeature)[i].key, &feature));
            feature->uses[foreign]++;
            const WordFeature *use = &BUFFER_ITEMS(&found, WordFeature)[i];
            feature->is_pair = use->is_pair;
            feature->is_word |= use->is_word;
            feature->stop_lists = use->is_word ? stop_word_lists(token_text(&tokenizer, use->token)) : 0;
            BUFFER_PUSH(&training->numbers, uint32_t,
                        (uint32_t)(feature - BUFFER_ITEMS(&training->features, Feature)));
        }
        training->starts[e + 1] = BUFFER_COUNT(&training->numbers, uint32_t);
    }
    return buffer_status(&training->numbers);
}

static Odds weight_of(const Feature *feature) {
    Odds own = feature->own.value, shared = feature->shared ? feature->shared->value : (Odds){0};
    return (Odds){own.negative + shared.negative, own.positive + shared.positive};
}

/* A step moves all three classes' weights, of which neutral's is then taken from the others. */
static void descend(Weight *weight, Odds gradient, float rate) {
    float neutral = -gradient.negative - gradient.positive;
    weight->squares +=
        (gradient.negative * gradient.negative + gradient.positive * gradient.positive + neutral * neutral) /
        3;
    float step = rate / sqrtf(FIRST_SQUARES + weight->squares);
    weight->value.negative -= step * (gradient.negative - neutral);
    weight->value.positive -= step * (gradient.positive - neutral);
}

static void learn_from(Training *training, size_t e) {
    Feature *features = BUFFER_ITEMS(&training->features, Feature);
    const uint32_t *numbers = BUFFER_ITEMS(&training->numbers, uint32_t) + training->starts[e];
    size_t count = training->starts[e + 1] - training->starts[e];
    float scale = word_feature_scale(count);
    Odds odds = training->bias.value;
    for (size_t i = 0; i < count; i++) {
        Odds weight = weight_of(&features[numbers[i]]);
        odds.negative += scale * weight.negative;
        odds.positive += scale * weight.positive;
    }
    Odds gradient = loss_gradient(odds, &training->examples.items[e]);
    descend(&training->bias, gradient, WORD_RATE);
    gradient = (Odds){scale * gradient.negative, scale * gradient.positive};
    for (size_t i = 0; i < count; i++) {
        Feature *feature = &features[numbers[i]];
        if (feature->is_kept)
            descend(&feature->own, gradient, feature->is_pair ? PAIR_RATE : WORD_RATE);
        if (feature->shared)
            descend(feature->shared, gradient, LIST_RATE);
    }
}

static Status fit(Arena *arena, Training *training) {
    Random random = {0};
    uint32_t *order;
    TRY(ALLOC(arena, order, training->examples.count));
    for (uint32_t e = 0; e < training->examples.count; e++)
        order[e] = e;
    for (size_t f = 0; f < BUFFER_COUNT(&training->features, Feature); f++)
        BUFFER_ITEMS(&training->features, Feature)[f].own = (Weight){0};
    for (size_t pass = 0; pass < PASSES; pass++) {
        random_shuffle(&random, order, training->examples.count);
        for (size_t e = 0; e < training->examples.count; e++)
            learn_from(training, order[e]);
    }
    return STATUS_OK;
}

/* Other languages' posts borrow English words, so one may be somewhat commoner there. English posts borrow
 * others' stop words. */
static uint16_t origin_of(const Training *training, const Feature *feature) {
    size_t english = feature->uses[0] * training->texts[1], foreign = feature->uses[1] * training->texts[0];
    if (!feature->is_word)
        return ORIGIN_UNKNOWN;
    if (3 * english <= foreign)
        return feature->uses[1] >= LEAST_FOREIGN_USES && 10 * english <= foreign ? ORIGIN_FOREIGN
                                                                                 : ORIGIN_UNKNOWN;
    if (feature->uses[0] < (feature->stop_lists & FOREIGN_LISTS ? LEAST_USES_OF_STOP_WORD : LEAST_USES))
        return ORIGIN_UNKNOWN;
    return english < 2 * foreign && feature->uses[1] >= LEAST_FOREIGN_USES ? ORIGIN_SHARED : ORIGIN_ENGLISH;
}

static float worth(const Training *training, const Feature *feature) {
    if (!feature || !feature->is_kept)
        return -1;
    Odds weight = weight_of(feature);
    float size = fabsf(weight.negative) + fabsf(weight.positive) + fabsf(weight.negative - weight.positive);
    return feature->shared ? INFINITY
                           : (size + WORTH_OF_ORIGIN * (origin_of(training, feature) != ORIGIN_UNKNOWN)) *
                                 sqrtf((float)(feature->uses[0] + feature->uses[1]));
}

static void choose_features(Training *training, Feature *(*chosen)[BUCKET_SLOTS]) {
    for (size_t f = 0; f < BUFFER_COUNT(&training->features, Feature); f++) {
        Feature *feature = &BUFFER_ITEMS(&training->features, Feature)[f];
        Feature **slots = chosen[key_bucket(feature->key)];
        /* Two with one check could not be told apart. */
        for (size_t i = 0; i < BUCKET_SLOTS; i++)
            feature->is_kept &= !slots[i] || key_check(slots[i]->key) != key_check(feature->key);
        for (size_t i = 0; feature && i < BUCKET_SLOTS; i++)
            if (worth(training, feature) > worth(training, slots[i])) {
                Feature *displaced = slots[i];
                slots[i] = feature;
                feature = displaced;
            }
        if (feature)
            feature->is_kept = false;
    }
}

static int8_t quantize(float weight) {
    return (int8_t)lrintf(fmaxf(-INT8_MAX, fminf(INT8_MAX, weight * WEIGHT_STEPS)));
}

Status train_words(Examples examples, WordWeights *weights) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(training_free) Training training = {examples};
    Feature *(*chosen)[BUCKET_SLOTS];
    TRY(ALLOC(&scratch, chosen, WORD_BUCKETS));
    TRY(read_list(&scratch, "tools/sentiment/negative.txt", training.lists, &training));
    TRY(read_list(&scratch, "tools/sentiment/positive.txt", training.lists + 2, &training));
    TRY(count_features(&scratch, &training));
    for (size_t f = 0; f < BUFFER_COUNT(&training.features, Feature); f++) {
        Feature *feature = &BUFFER_ITEMS(&training.features, Feature)[f];
        feature->is_kept = feature->shared || feature->uses[0] + feature->uses[1] >= LEAST_USES;
    }
    TRY(fit(&scratch, &training));
    choose_features(&training, chosen);
    TRY(fit(&scratch, &training));
    *weights = (WordWeights){training.bias.value.negative, training.bias.value.positive};
    for (size_t bucket = 0; bucket < WORD_BUCKETS; bucket++)
        for (size_t i = 0; i < BUCKET_SLOTS && chosen[bucket][i]; i++) {
            const Feature *feature = chosen[bucket][i];
            weights->slots[bucket][i] = (struct WordSlot){
                key_check(feature->key) | origin_of(&training, feature),
                quantize(weight_of(feature).negative), quantize(weight_of(feature).positive)};
        }
    return STATUS_OK;
}
