/* Telling copies and near-copies by their term counts, which leave out "RT", handles and links. */
#pragma once

#include "kindred/features/features.h"

enum { MINHASH_KEYS = 5, NEAR_DUPLICATE_TERMS = 4 };

/* A corpus is one of repeated answers if at most one document in four has fewer than three copies. Two may be
 * no more than a second upload. */
enum { REPEAT_COPIES = 3, STRAYS_ONE_IN = 4 };

/* Equal rows share the first key. Near-copies very likely share one of the others. */
void minhash_keys(const Matrix *counts, size_t row, uint32_t keys[MINHASH_KEYS]);

/* To the bit; for any matrix. */
bool entries_are_equal(Entries a, Entries b);
bool rows_are_equal(const Matrix *matrix, size_t first, size_t second);

/* In the matrix and in every category. */
bool feature_rows_are_equal(const Features *features, size_t first, size_t second);

/* They share most of their words, at least NEAR_DUPLICATE_TERMS, and differ in few: a long common footer does
 * not make near-copies. */
bool are_near_duplicates(Entries a, Entries b);

/* Enough of a row of counts to tell that most others are no near-copy of it, without reading either. */
typedef struct {
    uint64_t terms; /* a bit for each, by its hash */
    float total;
} TermSketch;

TermSketch term_sketch(Entries counts);

/* True of all near-copies. */
bool may_be_near_duplicates(TermSketch a, TermSketch b);

static inline bool rows_are_near_duplicates(const Matrix *counts, size_t first, size_t second) {
    return are_near_duplicates(sparse_entries(counts, first), sparse_entries(counts, second));
}
