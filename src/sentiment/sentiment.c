#include "judge.h"

#include "kindred/base/embedded.h"
#include "kindred/base/parallel.h"
#include "kindred/encoder/encoders.h"

#include <math.h>
#include <pthread.h>

enum { TEXTS_A_CHUNK = 512 };

const char *polarity_name(Polarity polarity) {
    static const char *const names[] = {NULL, "negative", "neutral", "positive"};
    return names[polarity];
}

double sentiment_score(Sentiment sentiment) {
    return sentiment.polarity == POLARITY_NONE ? NAN : sentiment.hundredths / 100.0;
}

static Judge judge;

static void prepare_pieces(const char *path, PieceModel *model) {
    const char *file = embedded_find(path).data;
    memcpy(&model->weights, file + offsetof(PieceFile, weights), sizeof model->weights);
    for (const Encoder *const *encoder = encoders_loaded(); *encoder; encoder++)
        if (!memcmp(file + offsetof(PieceFile, fingerprint), (*encoder)->fingerprint, FINGERPRINT_SIZE - 1))
            model->encoder = *encoder;
}

static void prepare(void) {
    judge.words = (const WordWeights *)embedded_find("src/sentiment/weights/words.bin").data;
    prepare_pieces("src/sentiment/weights/english.bin", &judge.english);
    prepare_pieces("src/sentiment/weights/multilingual.bin", &judge.multilingual);
}

static Judge *prepared_judge(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return &judge;
}

Status sentiment_judge(Str text, Sentiment *sentiment) {
    return judge_texts(prepared_judge(), &text, 1, sentiment);
}

typedef struct {
    const Str *texts;
    Sentiment *sentiments;
} Batch;

static Status judge_chunk(void *context, Chunk chunk) {
    const Batch *batch = context;
    return judge_texts(prepared_judge(), batch->texts + chunk.begin, chunk.end - chunk.begin,
                       batch->sentiments + chunk.begin);
}

Status sentiments_judge(const Run *run, const Str *texts, size_t count, Sentiment *sentiments) {
    return parallel_for(run, count, TEXTS_A_CHUNK, judge_chunk, &(Batch){texts, sentiments});
}
