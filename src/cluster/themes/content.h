/* What themes are found in. */
#pragma once

#include "kindred/features/copies.h"

/* Documents, row for row, in an order that is as good as random. One of the two may have no columns. */
typedef struct {
    Matrix counts;  /* sparse term counts */
    Matrix vectors; /* dense embeddings */
} Content;

static inline size_t content_rows(const Content *content) {
    return content->vectors.columns ? content->vectors.rows : content->counts.rows;
}

static inline bool is_copy(const Content *content, size_t first, size_t second) {
    return rows_are_equal(&content->counts, first, second) &&
           rows_are_equal(&content->vectors, first, second);
}

typedef struct {
    size_t count;
    uint32_t *rows; /* ascending */
} RowList;
