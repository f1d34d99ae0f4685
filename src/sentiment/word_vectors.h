/* The vectors that the network reads. Working one out takes microseconds, so the latest are remembered. */
#pragma once

#include "piece_model.h"

enum { MEMO_SLOTS = 1 << 16 };

/* Threads share it without a lock (after Hyatt and Mann 2002): `check` is the key XOR the vector's bits, so a
 * slot that is half written matches no key. */
typedef struct {
    _Atomic uint64_t check, bits[WORD_WIDTH * sizeof(float) / sizeof(uint64_t)];
} MemoSlot;

/* Set the first two and zero the rest. */
typedef struct {
    const Encoder *encoder; /* NULL for none */
    PieceWeights weights;
    MemoSlot words[MEMO_SLOTS], pieces[MEMO_SLOTS];
} PieceModel;

/* Starts as {0}. For one thread and one model. */
typedef struct {
    PieceScratch pieces;
    Buffer ids;
} SpellingScratch;

void spelling_scratch_free(SpellingScratch *scratch);

/* Sets vector[WORD_WIDTH] for a feature that is spelt; to zeros if the vocabulary lacks it. */
Status word_vector(PieceModel *model, SpellingScratch *scratch, const Tokenizer *tokenizer,
                   const WordFeature *feature, float *vector);

static inline void word_vector_prefetch(const PieceModel *model, const WordFeature *feature) {
    const MemoSlot *slot = &model->words[feature->key % MEMO_SLOTS];
    __builtin_prefetch(slot);
    __builtin_prefetch((const char *)(slot + 1) - 1);
}
