/* Each row's nearest other rows by dot product, which for unit rows is the cosine. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Makes `graph`, sparse [rows][rows]: row r holds the similarities of at most `count` other rows, all above
 * zero. `matrix` has no shift.
 *
 * Dense: exact, in O(rows^2 columns). Sparse: for entries that are not negative, in O(rows) once the rows
 * are many, because a row looks through its heaviest columns only, and in each at the thousand rows
 * around itself. Rows should therefore be in an order that is as good as random. */
Status knn_graph_build(const Run *run, Arena *arena, const Matrix *matrix, size_t count, Matrix *graph);
