/* Each row's nearest other rows by dot product, which for unit rows is the cosine. */
#pragma once

#include "kindred/linalg/matrix.h"

/* Makes `graph`, sparse [rows][rows]: row r holds the similarities of at most `count` other rows, all above
 * zero. `matrix` has no shift. If it is sparse, `count` is at most 32.
 *
 * It takes O(rows) once the rows are many. A dense row looks at the 10,240 rows around itself, and so is
 * exact up to there. A sparse one, whose entries are not negative, looks through its heaviest columns only,
 * and in each at the thousand rows around itself. Rows should therefore be in an order that is as good as
 * random. */
Status knn_graph_build(const Run *run, Arena *arena, const Matrix *matrix, size_t count, Matrix *graph);

/* The same, given a sparse matrix's transpose. */
Status knn_graph_search(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                        size_t count, Matrix *graph);
