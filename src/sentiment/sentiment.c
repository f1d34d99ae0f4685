#include "judge.h"

#include "kindred/base/embedded.h"
#include "kindred/base/mutex.h"
#include "kindred/encoder/encoders.h"

#include <math.h>
#include <stdatomic.h>

const char *polarity_name(Polarity polarity) {
    static const char *const names[] = {NULL, "negative", "neutral", "positive"};
    return names[polarity];
}

double sentiment_score(Sentiment sentiment) {
    return sentiment.polarity == POLARITY_NONE ? NAN : sentiment.hundredths / 100.0;
}

static struct {
    pthread_mutex_t lock;
    atomic_bool ready;
    Arena arena;
} preparation = {PTHREAD_MUTEX_INITIALIZER};

static Judge judge;

static Status prepare_pieces(const char *path, PieceModel *model) {
    const char *file = embedded_find(path).data;
    for (const Encoder *const *encoder = encoders_loaded(); *encoder; encoder++)
        if (!memcmp(file + offsetof(PieceFile, fingerprint), (*encoder)->fingerprint, FINGERPRINT_SIZE - 1)) {
            model->encoder = *encoder;
            memcpy(&model->weights, file + offsetof(PieceFile, weights), sizeof model->weights);
            return piece_model_project_all(&preparation.arena, model);
        }
    return STATUS_OK;
}

static Status prepare(void) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&preparation.lock);
    if (preparation.ready)
        return STATUS_OK;
    arena_free(&preparation.arena);
    judge.words = (const WordWeights *)embedded_find("src/sentiment/weights/words.bin").data;
    TRY(prepare_pieces("src/sentiment/weights/english.bin", &judge.english));
    TRY(prepare_pieces("src/sentiment/weights/multilingual.bin", &judge.multilingual));
    preparation.ready = true;
    return STATUS_OK;
}

/* A filter meets the same texts at each poll, so recent answers are kept, each under its text's hash. */
enum { RECENT_SETS = 1 << 18, RECENT_WAYS = 4, ANSWER_BITS = 16 };
static _Atomic uint64_t recent[RECENT_SETS][RECENT_WAYS];

Status sentiment_judge(Str text, Sentiment *sentiment) {
    *sentiment = (Sentiment){POLARITY_NONE};
    if (!text.length)
        return STATUS_OK;
    uint64_t hash = str_hash(text, 0);
    _Atomic uint64_t *set = recent[hash % RECENT_SETS];
    size_t place = (hash >> 32) % RECENT_WAYS;
    for (size_t way = RECENT_WAYS; way-- > 0;) {
        uint64_t kept = set[way];
        if (kept >> ANSWER_BITS == hash >> ANSWER_BITS) {
            *sentiment = (Sentiment){(uint8_t)(kept >> 8), (int8_t)kept};
            return STATUS_OK;
        }
        place = kept ? place : way;
    }
    if (!preparation.ready)
        TRY(prepare());
    TRY(judge_text(&judge, text, sentiment));
    set[place] = hash >> ANSWER_BITS << ANSWER_BITS | (uint64_t)sentiment->polarity << 8 | (uint8_t)sentiment->hundredths;
    return STATUS_OK;
}
