#include "word_vectors.h"

#include "kindred/linalg/vector.h"

#include <stdatomic.h>

/* No key is 0, which an empty slot would match. */
static inline bool recall(MemoSlot *memo, uint64_t key, float *vector) {
    MemoSlot *slot = &memo[key % MEMO_SLOTS];
    for (size_t i = 0; i < COUNT_OF(slot->bits); i++) {
        uint64_t bits = atomic_load_explicit(&slot->bits[i], memory_order_relaxed);
        memcpy(vector + 2 * i, &bits, sizeof bits);
        key ^= bits;
    }
    return key == atomic_load_explicit(&slot->check, memory_order_relaxed);
}

static void remember(MemoSlot *memo, uint64_t key, const float *vector) {
    MemoSlot *slot = &memo[key % MEMO_SLOTS];
    for (size_t i = 0; i < COUNT_OF(slot->bits); i++) {
        uint64_t bits;
        memcpy(&bits, vector + 2 * i, sizeof bits);
        atomic_store_explicit(&slot->bits[i], bits, memory_order_relaxed);
        key ^= bits;
    }
    atomic_store_explicit(&slot->check, key, memory_order_relaxed);
}

static Status piece_vector(PieceModel *model, uint32_t id, float *vector) {
    float embedding[EMBEDDING_WIDTH];
    if (recall(model->pieces, id + 1, vector))
        return STATUS_OK;
    TRY(piece_embedding(model->encoder, id, embedding));
    embedding_project(&model->weights, embedding, vector);
    remember(model->pieces, id + 1, vector);
    return STATUS_OK;
}

Status word_vector(PieceModel *model, SpellingScratch *scratch, const Tokenizer *tokenizer,
                   const WordFeature *feature, float *vector) {
    if (recall(model->words, feature->key, vector))
        return STATUS_OK;
    TRY(spelling_pieces(model->encoder, &scratch->pieces, feature_spelling(tokenizer, feature),
                        &scratch->ids));
    memset(vector, 0, WORD_WIDTH * sizeof *vector);
    for (size_t i = 0, count = BUFFER_COUNT(&scratch->ids, uint32_t); i < count; i++) {
        float piece[WORD_WIDTH];
        TRY(piece_vector(model, BUFFER_ITEMS(&scratch->ids, uint32_t)[i], piece));
        vector_add_scaled(vector, piece_share(count), piece, WORD_WIDTH);
    }
    remember(model->words, feature->key, vector);
    return STATUS_OK;
}

void spelling_scratch_free(SpellingScratch *scratch) {
    piece_scratch_free(&scratch->pieces);
    buffer_free(&scratch->ids);
}
