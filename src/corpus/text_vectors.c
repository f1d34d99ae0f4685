/* A batch goes in steps, each of which looks its texts up, encodes the rest and stores them. Steps that store
 * take turns, so that of two callers with the same texts one finds what the other has just encoded. Either
 * would fill the compute pool alone. */
#include "kindred/corpus/text_vectors.h"

#include "kindred/base/interner.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/encoder/encoders.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { STEP_TEXTS_A_THREAD = 128, STEP_TEXTS_AT_MOST = 1024 };

static _Atomic uint64_t texts_encoded;

/* In order of arrival, or a job would keep the turn from a request. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t passed;
    uint64_t next_ticket, serving;
} Turns;

static void await_turn(Turns **taken) {
    static Turns turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&turns.lock);
    for (uint64_t ticket = turns.next_ticket++; turns.serving != ticket;)
        pthread_cond_wait(&turns.passed, held);
    *taken = &turns;
}

static void pass_turn(Turns **turns) {
    if (!*turns)
        return;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&(*turns)->lock);
    (*turns)->serving++;
    pthread_cond_broadcast(&(*turns)->passed);
}

typedef struct {
    Database *database;
    const Encoder *encoder;
    TextBatch batch;
    int8_t *vectors;
    TextHash *hashes;
    size_t *originals; /* the first text that is the same as each */
    bool *done;        /* whether an original's vector is set */
} Obtaining;

static int8_t *vector_of(const Obtaining *work, size_t text) {
    return work->vectors + text * work->encoder->dimensions;
}

static Status find_originals(Obtaining *work) {
    SCOPED(str_map_free) StrMap seen = {0};
    for (size_t t = 0; t < work->batch.count; t++) {
        MapValue *first;
        work->hashes[t] = text_hash_of(work->batch.texts[t]);
        TRY(str_map_add(&seen, (Str){(const char *)&work->hashes[t], sizeof(TextHash)}, (MapValue){t},
                        &first));
        work->originals[t] = first->number;
    }
    return STATUS_OK;
}

/* Lists the originals that have no stored vector, and the documents that have none. */
static Status look_up(Obtaining *work, size_t begin, size_t end, Buffer *missing, Buffer *documents) {
    SCOPED(transaction_end) Transaction *read = NULL;
    const TextBatch *batch = &work->batch;
    VectorSpace space = text_vector_space(work->encoder);
    missing->length = documents->length = 0;
    if (work->database)
        TRY(transaction_read(work->database, &read));
    for (size_t t = begin; t < end; t++) {
        if (work->originals[t] == t && !work->done[t]) {
            if (read)
                TRY(vectors_find(read, space, work->hashes[t], vector_of(work, t), &work->done[t]));
            if (!work->done[t])
                BUFFER_PUSH(missing, size_t, t);
        }
        bool has = true;
        if (batch->corpus && batch->texts[t].data)
            TRY(vectors_document_has(read, space, batch->corpus->id, batch->sequences[t], &has));
        if (!has)
            BUFFER_PUSH(documents, DocumentVector,
                        ((DocumentVector){batch->sequences[t], work->hashes[t], vector_of(work, t)}));
    }
    TRY(buffer_status(missing));
    return buffer_status(documents);
}

static void quantize(const float *vector, size_t dimensions, int8_t *bytes) {
    float largest = 0;
    for (size_t d = 0; d < dimensions; d++)
        largest = fmaxf(largest, fabsf(vector[d]));
    for (size_t d = 0; d < dimensions; d++)
        bytes[d] = (int8_t)(largest > 0 ? lrintf(vector[d] / largest * INT8_MAX) : 0);
}

static Status encode(const Run *run, const Obtaining *work, const size_t *missing, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t dimensions = work->encoder->dimensions;
    Str *texts;
    float *vectors;
    PieceLists pieces;
    TRY(ALLOC(&scratch, texts, count));
    TRY(ALLOC(&scratch, vectors, count * dimensions));
    for (size_t i = 0; i < count; i++)
        texts[i] = work->batch.texts[missing[i]];
    TRY(encoder_tokenize(run, &scratch, work->encoder, texts, count, TEXT_FOR_MEANING, &pieces));
    TRY(encoder_encode(run, work->encoder, &pieces, vectors));
    for (size_t i = 0; i < count; i++)
        quantize(vectors + i * dimensions, dimensions, vector_of(work, missing[i]));
    texts_encoded += count;
    return STATUS_OK;
}

static Status obtain_step(const Run *run, Obtaining *work, size_t begin, size_t end) {
    SCOPED(buffer_free) Buffer missing = {0};
    SCOPED(buffer_free) Buffer documents = {0};
    SCOPED(pass_turn) Turns *turn = NULL;
    TRY(look_up(work, begin, end, &missing, &documents));
    if (missing.length && documents.length) {
        await_turn(&turn);
        TRY(look_up(work, begin, end, &missing, &documents));
    }
    TRY(run_check(run));
    if (missing.length)
        TRY(encode(run, work, BUFFER_ITEMS(&missing, size_t), BUFFER_COUNT(&missing, size_t)));
    for (size_t t = begin; t < end; t++)
        memmove(vector_of(work, t), vector_of(work, work->originals[t]), work->encoder->dimensions);
    if (!documents.length)
        return STATUS_OK;
    Status stored =
        vectors_add(work->database, text_vector_space(work->encoder), work->batch.corpus,
                    BUFFER_ITEMS(&documents, DocumentVector), BUFFER_COUNT(&documents, DocumentVector));
    /* With a full disk or a deleted corpus, the caller still has its vectors. */
    bool dispensable = !work->batch.must_store && (stored == STATUS_NO_SPACE || stored == STATUS_NOT_FOUND);
    return dispensable ? STATUS_OK : stored;
}

Status text_vectors_obtain_bytes(const Run *run, Service *service, const Encoder *encoder, TextBatch batch,
                                 int8_t *vectors) {
    SCOPED(arena_free) Arena scratch = {0};
    Obtaining work = {service->database, encoder, batch};
    work.vectors = vectors;
    TRY(ALLOC(&scratch, work.hashes, batch.count));
    TRY(ALLOC(&scratch, work.originals, batch.count));
    TRY(ALLOC(&scratch, work.done, batch.count));
    TRY(find_originals(&work));
    size_t step = min_size(STEP_TEXTS_A_THREAD * run_threads(run), STEP_TEXTS_AT_MOST);
    for (size_t begin = 0; begin < batch.count; begin += step) {
        size_t end = min_size(begin + step, batch.count);
        Run part =
            run_stage(run, NULL, (double)begin / (double)batch.count, (double)end / (double)batch.count);
        TRY(obtain_step(&part, &work, begin, end));
    }
    run_progress(run, 1);
    return STATUS_OK;
}

float text_vector_scale(const int8_t *vector, size_t dimensions) {
    int32_t square = vector_dot_bytes(vector, vector, dimensions);
    return square ? 1 / sqrtf((float)square) : 0;
}

Status text_vectors_obtain(const Run *run, Service *service, const Encoder *encoder, TextBatch batch,
                           float *vectors) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t dimensions = encoder->dimensions;
    int8_t *bytes;
    TRY(ALLOC(&scratch, bytes, batch.count * dimensions));
    TRY(text_vectors_obtain_bytes(run, service, encoder, batch, bytes));
    for (size_t start = 0; start < batch.count * dimensions; start += dimensions) {
        float scale = text_vector_scale(bytes + start, dimensions);
        for (size_t i = start; i < start + dimensions; i++)
            vectors[i] = scale * (float)bytes[i];
    }
    return STATUS_OK;
}

Status text_vectors_expire(Service *service) {
    SCOPED(buffer_free) Buffer loaded = {0};
    for (const Encoder *const *encoder = encoders_loaded(); *encoder; encoder++)
        BUFFER_PUSH(&loaded, const char *, (*encoder)->fingerprint);
    TRY(buffer_status(&loaded));
    return vectors_expire(service->database, BUFFER_ITEMS(&loaded, const char *),
                          BUFFER_COUNT(&loaded, const char *));
}

uint64_t text_vectors_encoded(void) {
    return texts_encoded;
}
