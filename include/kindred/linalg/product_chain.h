/* Several sparse matrices, one after another, times a dense table. */
#pragma once

#include "kindred/base/kernel.h"
#include "kindred/linalg/matrix.h"

/* The columns of a table that is narrow enough to stay in the cache. */
enum { STRIP = LANE_COUNT };

/* Multiplies rows [begin, end) of a sparse matrix by strip[matrix->columns][STRIP]. The product of row r goes
 * to product + r * stride. */
void rows_times_strip(const Matrix *matrix, size_t begin, size_t end, const float *strip, float *product,
                      size_t stride);

/* Fills the dense `product` with factors[count - 1] x ... x factors[0] x `table`, ignoring any shifts. It may
 * be the table itself. */
Status product_chain(const Run *run, const Matrix *const *factors, size_t count, const Matrix *table,
                     Matrix *product);

/* Peak bytes, for a table of `columns` and factors with no side longer than `longest`. */
size_t product_chain_memory(size_t longest, size_t columns);
