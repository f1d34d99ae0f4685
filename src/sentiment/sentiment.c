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

Status sentiment_judge(Str text, Sentiment *sentiment) {
    *sentiment = (Sentiment){POLARITY_NONE};
    if (!text.length)
        return STATUS_OK;
    if (!preparation.ready)
        TRY(prepare());
    return judge_text(&judge, text, sentiment);
}
