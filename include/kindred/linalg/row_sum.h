#pragma once

#include "kindred/linalg/matrix.h"

/* Sparse only: the total of the row's entries, which for counts is its tokens. */
static inline double row_sum(const Matrix *matrix, size_t row) {
    double sum = 0;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        sum += matrix->values[entry];
    return sum;
}
