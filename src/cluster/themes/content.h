/* What themes are found in. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Documents, row for row, in an order that is as good as random. One of the two may have no columns. */
typedef struct {
    Matrix counts;  /* sparse term counts */
    Matrix vectors; /* dense embeddings */
} Content;

static inline size_t content_rows(const Content *content) {
    return content->vectors.columns ? content->vectors.rows : content->counts.rows;
}

typedef struct {
    size_t count;
    uint32_t *rows; /* ascending */
} RowList;
