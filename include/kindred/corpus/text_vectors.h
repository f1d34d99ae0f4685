/* Texts' vectors. Each text is encoded once, and its vector is stored, reused and erased with it. */
#pragma once

#include "kindred/encoder/encoder.h"
#include "kindred/service/service.h"

typedef struct {
    const Corpus *corpus;     /* as it was when they were read; NULL for texts that are not stored */
    const int64_t *sequences; /* [count], of their documents in that corpus */
    const Str *texts;
    size_t count;
} TextBatch;

/* Sets vectors[count][dimensions], as TEXT_FOR_MEANING, to the same bits whether they were stored or not.
 * It stores new ones as it goes and reports progress. No write transaction may be open on this thread. */
Status text_vectors_obtain(const Run *run, Service *service, const Encoder *encoder, TextBatch batch,
                           float *vectors);
