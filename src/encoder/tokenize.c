#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/encoder/encoder.h"
#include "kindred/text/prose.h"

/* A text's subject shows in its start, and the network's time grows with every piece. */
enum { MOST_PIECES_FOR_MEANING = 128, TEXTS_PER_CHUNK = 256 };

/* Aligned, so that no two threads write to one cache line. */
typedef struct {
    _Alignas(64) PieceScratch scratch;
    Tokenizer cleaner;
    Buffer prose, ids;
} Worker;

/* Where a chunk left its ids. */
typedef struct {
    size_t worker, offset, size;
} ChunkIds;

typedef struct {
    const Encoder *encoder;
    const Str *texts;
    TextTreatment treatment;
    size_t *lengths;
    Worker *workers;
    ChunkIds *chunks;
    size_t known_in_prefix;
} Batch;

/* Of the pieces from `first` on, how many stand for some text. */
static size_t count_known(const Encoder *encoder, const Buffer *ids, size_t first) {
    size_t known = 0;
    for (size_t at = first; at < BUFFER_COUNT(ids, uint32_t); at++)
        known += !piece_is_special(encoder->tokenizer, BUFFER_ITEMS(ids, uint32_t)[at]);
    return known;
}

static Status measure_prefix(Batch *batch) {
    const Encoder *encoder = batch->encoder;
    Worker *worker = batch->workers;
    TRY(pieces_append(encoder->tokenizer, &worker->scratch, str_from(encoder->prefix), encoder->most_pieces,
                      &worker->ids));
    batch->known_in_prefix = count_known(encoder, &worker->ids, 0);
    return STATUS_OK;
}

static Status append_text(const Batch *batch, Worker *worker, Str text) {
    const Encoder *encoder = batch->encoder;
    size_t limit = encoder->most_pieces;
    if (batch->treatment == TEXT_FOR_MEANING) {
        limit = min_size(limit, MOST_PIECES_FOR_MEANING);
        Str prefix = str_from(encoder->prefix);
        worker->prose.length = 0;
        buffer_append_str(&worker->prose, prefix);
        if (text.length)
            TRY(text_append_prose(&worker->cleaner, text, limit, &worker->prose));
        if (worker->prose.length <= prefix.length)
            return buffer_status(&worker->prose);
        text = buffer_str(&worker->prose);
    }
    return pieces_append(encoder->tokenizer, &worker->scratch, text, limit, &worker->ids);
}

static Status tokenize_chunk(void *context, Chunk chunk) {
    const Batch *batch = context;
    Worker *worker = &batch->workers[chunk.worker];
    size_t offset = worker->ids.length;
    for (size_t t = chunk.begin; t < chunk.end; t++) {
        size_t before = BUFFER_COUNT(&worker->ids, uint32_t);
        TRY(append_text(batch, worker, batch->texts[t]));
        /* Or all the emoji and letters that the vocabulary lacks would mean the same. */
        if (batch->treatment == TEXT_FOR_MEANING &&
            count_known(batch->encoder, &worker->ids, before) <= batch->known_in_prefix)
            worker->ids.length = before * sizeof(uint32_t);
        batch->lengths[t] = BUFFER_COUNT(&worker->ids, uint32_t) - before;
    }
    batch->chunks[chunk.index] = (ChunkIds){chunk.worker, offset, worker->ids.length - offset};
    return STATUS_OK;
}

static Status gather(Arena *arena, const Batch *batch, PieceLists *pieces) {
    for (size_t t = 0; t < pieces->count; t++)
        pieces->starts[t + 1] += pieces->starts[t];
    TRY(ALLOC(arena, pieces->ids, pieces->starts[pieces->count]));
    for (size_t c = 0; c < chunk_count(pieces->count, TEXTS_PER_CHUNK); c++) {
        ChunkIds chunk = batch->chunks[c];
        if (chunk.size)
            memcpy(pieces->ids + pieces->starts[c * TEXTS_PER_CHUNK],
                   batch->workers[chunk.worker].ids.data + chunk.offset, chunk.size);
    }
    return STATUS_OK;
}

Status encoder_tokenize(const Run *run, Arena *arena, const Encoder *encoder, const Str *texts, size_t count,
                        TextTreatment treatment, PieceLists *pieces) {
    SCOPED(arena_free) Arena scratch = {0};
    *pieces = (PieceLists){.count = count};
    TRY(ALLOC(arena, pieces->starts, count + 1));
    Batch batch = {encoder, texts, treatment, pieces->starts + 1};
    TRY(ALLOC(&scratch, batch.workers, run_threads(run)));
    TRY(ALLOC(&scratch, batch.chunks, chunk_count(count, TEXTS_PER_CHUNK)));
    Status status = measure_prefix(&batch);
    if (status == STATUS_OK)
        status = parallel_for(run, count, TEXTS_PER_CHUNK, tokenize_chunk, &batch);
    if (status == STATUS_OK)
        status = gather(arena, &batch, pieces);
    for (Worker *worker = batch.workers; worker < batch.workers + run_threads(run); worker++) {
        piece_scratch_free(&worker->scratch);
        tokenizer_free(&worker->cleaner);
        buffer_free(&worker->prose);
        buffer_free(&worker->ids);
    }
    return status;
}
