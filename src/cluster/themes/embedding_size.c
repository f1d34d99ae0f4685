/* How many dimensions and neighbours an embedding gets, whether of terms or of vectors. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"

#include <math.h>

enum { NEIGHBOURS = 15, USUAL_DIMENSIONS = 96, MOST_DIMENSIONS = 256, ROWS_A_DIMENSION = 16 };

size_t embedding_dimensions(size_t rows, size_t k) {
    size_t dimensions = max_size(2 * k, min_size(USUAL_DIMENSIONS, rows / ROWS_A_DIMENSION));
    return round_up_to_lanes(min_size(dimensions, MOST_DIMENSIONS));
}

size_t neighbour_count(size_t rows, size_t k) {
    size_t count = min_size(rows / k, (size_t)(sqrt((double)rows) / 2));
    return min_size(max_size(count, 2), NEIGHBOURS);
}

Status reduce_to_directions(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions,
                            Matrix *reduced) {
    TRY(svd_reduce(run, arena, matrix, dimensions, EMBEDDING_ITERATIONS, reduced));
    return matrix_normalize_rows(run, reduced);
}
