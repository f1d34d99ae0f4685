/* Work on groups of a sparse matrix's rows, which lie scattered through it. */
#pragma once

#include "kindred/base/sort.h"
#include "kindred/linalg/matrix.h"

/* Adds what a row stands for to sums[columns]. It adds nothing negative, and only at the row's columns. */
typedef void (*RowAdder)(const void *context, Entries row, float *sums);

/* Makes the sparse sums[groups->count][matrix->columns]. The groups' members are places in `rows`. */
Status rows_sum_by_group(const Run *run, Arena *arena, const Matrix *matrix, const uint32_t *rows,
                         const Grouping *groups, RowAdder add, const void *context, Matrix *sums);

/* For a sparse matrix whose rows were filled side by side, with room to spare: row r ends at ends[r]. */
void rows_close_up(Matrix *matrix, const size_t *ends);
