/* Whether a text is negative, neutral or positive.
 *
 * The answer depends only on the text and on which encoders are loaded, and takes microseconds, so it is
 * never stored. A linear model reads the words. Beside it, a small network reads the input embeddings of an
 * encoder's word pieces; the transformer itself is not run. tools/sentiment makes the weights of both.
 *
 * For many stored documents see corpus/sentiments.h, and for a view's members view/sentiments.h. */
#pragma once

#include "kindred/base/run.h"
#include "kindred/base/str.h"

/* POLARITY_NONE is for what cannot be judged: no words or emoji, or a language that nothing loaded reads. */
typedef enum {
    POLARITY_NONE,
    POLARITY_NEGATIVE,
    POLARITY_NEUTRAL,
    POLARITY_POSITIVE,
    POLARITY_COUNT
} Polarity;

typedef struct {
    uint8_t polarity;
    int8_t hundredths; /* of the chance that it is positive, less the chance that it is negative */
} Sentiment;

typedef struct {
    size_t of[POLARITY_COUNT];
} SentimentCounts;

/* NULL for POLARITY_NONE. */
const char *polarity_name(Polarity polarity);

/* From -1 to 1, or NAN. */
double sentiment_score(Sentiment sentiment);

/* `text` may be absent. Any number of threads may call it, once the encoders are loaded. */
Status sentiment_judge(Str text, Sentiment *sentiment);

/* The same for many, on the run's pool. Sets sentiments[count]. */
Status sentiments_judge(const Run *run, const Str *texts, size_t count, Sentiment *sentiments);
