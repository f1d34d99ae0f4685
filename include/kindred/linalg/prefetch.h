#pragma once

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/matrix.h"

/* Asks for the start of a dense row that is soon to be read. The CPU follows a long one by itself. */
KERNEL_INLINE void prefetch_row(const Matrix *matrix, size_t row) {
    enum { MOST_VALUES = 8 * LANE_COUNT };
    const float *values = matrix_row(matrix, row);
    for (size_t column = 0; column < min_size(matrix->columns, MOST_VALUES); column += LANE_COUNT)
        __builtin_prefetch(values + column);
}

/* For a loop over rows[count] of a sparse matrix that is at `place`: asks for the rows that it will soon
 * read. */
KERNEL_INLINE void prefetch_listed_rows(const Matrix *matrix, const uint32_t *rows, size_t place,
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
