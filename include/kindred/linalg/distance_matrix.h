/* The squared distances between all pairs of dense rows, by matrix products.
 *
 * In many columns boxes prune nothing, and each search reads every row from memory. A table takes each pair
 * once, at the speed of BLAS and on every core, for 4 rows^2 bytes. */
#pragma once

#include "kindred/linalg/matrix.h"

/* True when a table is much quicker than searching, and at most 64 times the size of the rows. */
bool distance_matrix_is_faster(size_t rows, size_t columns, bool sparse);
size_t distance_matrix_memory(size_t rows, size_t columns);

/* Makes table[rows][round_up_to_lanes(rows)]. Diagonal and padding are infinite; copies are 0 apart. */
Status distance_matrix_create(const Run *run, Arena *arena, const Matrix *matrix, Matrix *table);
