/* Texts' vectors. Each text is encoded once, and its vector is stored, reused and erased with it. */
#pragma once

#include "kindred/encoder/encoder.h"
#include "kindred/service/service.h"
#include "kindred/store/vectors.h"

typedef struct {
    const Corpus *corpus;     /* as it was when they were read; NULL for texts that are not stored */
    const int64_t *sequences; /* [count], of their documents in that corpus */
    const Str *texts;
    size_t count;
    bool must_store; /* otherwise a full disk only leaves the vectors unstored */
} TextBatch;

/* Sets vectors[count][dimensions], as TEXT_FOR_MEANING, to the same bits whether they were stored or not.
 * It stores new ones as it goes and reports progress. No write transaction may be open on this thread. */
Status text_vectors_obtain(const Run *run, Service *service, const Encoder *encoder, TextBatch batch,
                           float *vectors);

/* The same as they are stored: scaled so that the largest magnitude is 127, and rounded. */
Status text_vectors_obtain_bytes(const Run *run, Service *service, const Encoder *encoder, TextBatch batch,
                                 int8_t *vectors);

/* What to multiply such a vector by for unit length; 0 for one of zeros. */
float text_vector_scale(const int8_t *vector, size_t dimensions);

static inline VectorSpace text_vector_space(const Encoder *encoder) {
    return (VectorSpace){encoder->fingerprint, encoder->dimensions};
}

/* Call every few seconds, so that the vectors of an encoder that is no longer used go. */
Status text_vectors_expire(Service *service);

/* How many texts this process has had to encode for those functions. */
uint64_t text_vectors_encoded(void);
