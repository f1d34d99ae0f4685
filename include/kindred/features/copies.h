/* Telling copies and near-copies by their term counts, which leave out "RT", handles and links. */
#pragma once

#include "kindred/linalg/combine.h"

enum { COPY_KEYS = 5, NEAR_COPY_TERMS = 4 };

/* Equal rows share the first key. Near-copies very likely share one of the others. */
void copy_keys(const Matrix *counts, size_t row, uint32_t keys[COPY_KEYS]);

/* To the bit; for any matrix. */
bool rows_are_equal(const Matrix *matrix, size_t first, size_t second);

/* They share most of their words, at least NEAR_COPY_TERMS, and differ in few: a long common footer does not
 * make near-copies. */
bool are_near_copies(Entries a, Entries b);

static inline bool rows_are_near_copies(const Matrix *counts, size_t first, size_t second) {
    return are_near_copies(sparse_entries(counts, first), sparse_entries(counts, second));
}
