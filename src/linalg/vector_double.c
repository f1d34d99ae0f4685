/* The kernels of vector.h that add in double precision. */
#include "kindred/linalg/prefetch.h"
#include "kindred/linalg/vector.h"

enum { WIDTH = 8, ROW_TILE = 4, PREFETCH_AHEAD = 24 };

/* By halves: the compiler's own reduction adds lanes one by one, which outlasts a short sum. */
KERNEL_INLINE double fold(const double *sums) {
    double fours[4];
#pragma omp simd
    for (size_t i = 0; i < 4; i++)
        fours[i] = sums[i] + sums[i + 4];
    return (fours[0] + fours[2]) + (fours[1] + fours[3]);
}

KERNEL double vector_dot_double(const double *a, const double *b, size_t count) {
    double sum = 0;
#pragma omp simd simdlen(16) reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Of `count` rows, a constant, which then share the loop. With themselves if `vector` is NULL. */
KERNEL_INLINE void dense_products(const float *const *rows, size_t count, const double *vector,
                                  size_t columns, double *products) {
    double sums[ROW_TILE][WIDTH];
    size_t done = 0;
#pragma GCC unroll 4
    for (size_t r = 0; r < count; r++)
#pragma omp simd
        for (size_t i = 0; i < WIDTH; i++)
            sums[r][i] = 0;
    for (; done + WIDTH <= columns; done += WIDTH) {
#pragma GCC unroll 4
        for (size_t r = 0; r < count; r++)
#pragma omp simd
            for (size_t i = 0; i < WIDTH; i++)
                sums[r][i] += rows[r][done + i] * (vector ? vector[done + i] : rows[r][done + i]);
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < count; r++) {
        double sum = fold(sums[r]);
        for (size_t i = 0; i < columns % WIDTH; i++)
            sum += rows[r][done + i] * (vector ? vector[done + i] : rows[r][done + i]);
        products[r] = sum;
    }
}

KERNEL_INLINE double dense_product(const float *values, const double *vector, size_t columns) {
    double product;
    dense_products(&values, 1, vector, columns, &product);
    return product;
}

KERNEL_INLINE double squared_norm(const Matrix *matrix, size_t row) {
    size_t start = matrix_row_start(matrix, row);
    return dense_product(matrix->values + start, NULL, matrix_row_start(matrix, row + 1) - start);
}

KERNEL_INLINE __attribute__((nonnull)) double dot(const Matrix *matrix, size_t row, const double *vector) {
    if (!matrix_is_sparse(matrix))
        return dense_product(matrix_row(matrix, row), vector, matrix->columns);
    double sum = 0;
    for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
        sum += matrix->values[entry] * vector[matrix->indices[entry]];
    return sum;
}

KERNEL double row_squared_norm_double(const Matrix *matrix, size_t row) {
    return squared_norm(matrix, row);
}

KERNEL double row_dot_double(const Matrix *matrix, size_t row, const double *vector) {
    return dot(matrix, row, vector);
}

KERNEL_INLINE void fetch_tile(const Matrix *matrix, const uint32_t *rows, size_t first, size_t count,
                              const float **tile) {
    for (size_t r = 0; r < ROW_TILE; r++) {
        if (first + r + PREFETCH_AHEAD < count)
            prefetch_row(matrix, rows[first + r + PREFETCH_AHEAD]);
        tile[r] = matrix_row(matrix, rows[first + r]);
    }
}

KERNEL __attribute__((nonnull(4))) void rows_dots_double(const Matrix *matrix, const uint32_t *rows,
                                                         size_t count, const double *vector, double *products,
                                                         double *norms) {
    size_t i = 0;
    for (; !matrix_is_sparse(matrix) && i + ROW_TILE <= count; i += ROW_TILE) {
        const float *tile[ROW_TILE];
        fetch_tile(matrix, rows, i, count, tile);
        dense_products(tile, ROW_TILE, vector, matrix->columns, products + i);
        if (norms)
            dense_products(tile, ROW_TILE, NULL, matrix->columns, norms + i);
    }
    for (; i < count; i++) {
        products[i] = dot(matrix, rows[i], vector);
        if (norms)
            norms[i] = squared_norm(matrix, rows[i]);
    }
}

KERNEL_INLINE void accumulate(const Matrix *matrix, size_t row, double scale, double *sums) {
    if (matrix_is_sparse(matrix)) {
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
            sums[matrix->indices[entry]] += scale * matrix->values[entry];
        return;
    }
    const float *values = matrix_row(matrix, row);
    size_t columns = matrix->columns, done = 0;
    for (; done + WIDTH <= columns; done += WIDTH)
#pragma omp simd
        for (size_t i = 0; i < WIDTH; i++)
            sums[done + i] += scale * values[done + i];
    for (size_t i = 0; i < columns % WIDTH; i++)
        sums[done + i] += scale * values[done + i];
}

KERNEL void row_accumulate(const Matrix *matrix, size_t row, double scale, double *sums) {
    accumulate(matrix, row, scale, sums);
}

KERNEL_INLINE void add_column(const float *const tile[ROW_TILE], size_t column, double *sums,
                              double *squares) {
    double a = tile[0][column], b = tile[1][column], c = tile[2][column], d = tile[3][column];
    sums[column] += (a + b) + (c + d);
    *squares += (a * a + b * b) + (c * c + d * d);
}

KERNEL double rows_accumulate(const Matrix *matrix, const uint32_t *rows, size_t count, double *sums) {
    double lanes[WIDTH] = {0}, squares = 0;
    size_t columns = matrix->columns, i = 0;
    /* Dense rows together pay once for storing the sums. */
    for (; !matrix_is_sparse(matrix) && i + ROW_TILE <= count; i += ROW_TILE) {
        const float *tile[ROW_TILE];
        fetch_tile(matrix, rows, i, count, tile);
        size_t done = 0;
        for (; done + WIDTH <= columns; done += WIDTH)
#pragma omp simd
            for (size_t lane = 0; lane < WIDTH; lane++)
                add_column(tile, done + lane, sums, lanes + lane);
        for (size_t rest = 0; rest < columns % WIDTH; rest++)
            add_column(tile, done + rest, sums, &squares);
    }
    for (; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            __builtin_prefetch(matrix->values + matrix_row_start(matrix, rows[i + PREFETCH_AHEAD]));
        accumulate(matrix, rows[i], 1, sums);
        squares += squared_norm(matrix, rows[i]);
    }
    return squares + fold(lanes);
}
