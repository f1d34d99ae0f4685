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
