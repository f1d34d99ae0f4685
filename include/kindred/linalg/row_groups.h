/* Work on groups of a sparse matrix's rows, which lie scattered through it. */
#pragma once

#include "kindred/base/sort.h"
#include "kindred/linalg/matrix.h"

/* For a loop over rows[count] that is at `place`: asks for the rows that it will soon read. */
static inline void prefetch_listed_rows(const Matrix *matrix, const uint32_t *rows, size_t place,
                                        size_t count) {
    enum { AHEAD = 8 };
    if (place + 2 * AHEAD >= count)
        return;
    __builtin_prefetch(matrix->starts + rows[place + 2 * AHEAD]);
    size_t start = matrix->starts[rows[place + AHEAD]], end = matrix->starts[rows[place + AHEAD] + 1];
    __builtin_prefetch(matrix->indices + start);
    __builtin_prefetch(matrix->indices + end);
    __builtin_prefetch(matrix->values + start);
    __builtin_prefetch(matrix->values + end);
}

/* Adds what a row stands for to sums[columns]. It adds nothing negative, and only at the row's columns. */
typedef void (*RowAdder)(const void *context, Entries row, float *sums);

/* Makes the sparse sums[groups->count][matrix->columns]. The groups' members are places in `rows`. */
Status rows_sum_by_group(const Run *run, Arena *arena, const Matrix *matrix, const uint32_t *rows,
                         const Grouping *groups, RowAdder add, const void *context, Matrix *sums);
