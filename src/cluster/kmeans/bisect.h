/* K-means with two clusters, on some rows of a matrix where they lie. */
#pragma once

#include "kindred/base/random.h"
#include "kindred/linalg/matrix.h"

typedef struct {
    const Matrix *matrix;
    bool angular; /* then the rows are of unit length or zero */
    size_t starts;
    size_t passes; /* the most, each time that rows are left to settle */
} BisectParams;

typedef struct {
    size_t taken;  /* 0 if the rows could not be split */
    double gain;   /* what the objective falls by */
    double spread; /* what the sum of squares falls by, which differs only by angle */
} Split;

/* Marks one side in taken[count]. Equal rows stay together. Costs O(entries + columns) for each pass. */
Status bisect_rows(const Run *run, const BisectParams *plan, const uint32_t *rows, size_t count,
                   Random random, bool *taken, Split *split);

size_t bisect_memory(size_t rows, size_t columns);
