/* The kernels behind centers.h. */
#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/centers.h"
#include "kindred/linalg/combine.h"
#include "kindred/linalg/product.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* Narrow rows share each load of the table with this many others, and all their sums stay in registers. */
enum { TILE_ROWS = 4 };

/* A product leaves too few digits in a squared distance below this share of the row's squared norm. */
static const float BLURRED_BELOW = 1.0F / 512;

/* Well above a product's rounding error, as a share of the squared norms. */
static const float PRODUCT_ERROR = 1e-4F;

size_t centers_block_size(const Centers *centers) {
    return CENTERS_BLOCK * (centers->stride + (centers->layout == CENTERS_WIDE ? centers->columns : 0));
}

KERNEL_INLINE void narrow_tile(const Centers *centers, const float *const rows[TILE_ROWS], size_t first,
                               float *distances) {
    size_t stride = centers->stride;
    float sums[TILE_ROWS][LANE_COUNT];
#pragma GCC unroll 4
    for (size_t r = 0; r < TILE_ROWS; r++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sums[r][lane] = centers->norms[first + lane] < INFINITY ? 0 : INFINITY;
    const float *line = centers->table + first;
    for (size_t column = 0; column < centers->columns; column++, line += stride)
#pragma GCC unroll 4
        for (size_t r = 0; r < TILE_ROWS; r++) {
            float value = rows[r][column];
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                sums[r][lane] += (line[lane] - value) * (line[lane] - value);
        }
#pragma GCC unroll 4
    for (size_t r = 0; r < TILE_ROWS; r++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            distances[r * stride + first + lane] = sums[r][lane];
}

KERNEL static void narrow_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                    size_t count, float *distances) {
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(matrix_row(matrix, rows[i]));
    for (size_t i = 0; i < count; i += TILE_ROWS) {
        const float *tile[TILE_ROWS];
        for (size_t r = 0; r < TILE_ROWS; r++)
            tile[r] = matrix_row(matrix, rows[min_size(i + r, count - 1)]);
        for (size_t first = 0; first < centers->stride; first += LANE_COUNT)
            narrow_tile(centers, tile, first, distances + i * centers->stride);
    }
}

static float wide_distance(const Centers *centers, const float *row, size_t center) {
    return vector_squared_distance(row, centers->table + center * centers->columns, centers->columns);
}

KERNEL static void wide_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                  size_t count, float *distances) {
    size_t columns = centers->columns, stride = centers->stride;
    float *gathered = distances + CENTERS_BLOCK * stride;
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * columns, matrix_row(matrix, rows[i]), columns * sizeof *gathered);
    memset(distances, 0, count * stride * sizeof *distances);
    dense_multiply(count, centers->count, columns, -2, (Operand){gathered, columns},
                   (Operand){centers->table, columns, true}, 1, distances, stride);
    for (size_t i = 0; i < count; i++) {
        const float *row = gathered + i * columns;
        float *line = distances + i * stride;
        float norm = vector_dot(row, row, columns), blurred = BLURRED_BELOW * norm;
        int any_blurred = 0;
        for (size_t center = 0; center < stride; center++) {
            line[center] += norm + centers->norms[center];
            any_blurred |= line[center] <= blurred;
        }
        for (size_t center = 0; any_blurred && center < centers->count; center++)
            if (line[center] <= blurred)
                line[center] = wide_distance(centers, row, center);
    }
}

KERNEL static void sparse_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                    size_t count, float *distances) {
    size_t stride = centers->stride;
    Matrix table = {centers->columns, stride, centers->table};
    for (size_t i = 0; i < count; i++)
        combine_row(matrix_entries(matrix, rows[i]), &table, distances + i * stride);
    for (size_t i = 0; i < count; i++) {
        float *sums = distances + i * stride, norm = row_squared_norm(matrix, rows[i]);
#pragma omp simd
        for (size_t center = 0; center < stride; center++)
            sums[center] =
                squared_distance_from(sums[center] * centers->scales[center], norm + centers->norms[center]);
    }
}

void centers_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count,
                       float *distances) {
    if (centers->layout == CENTERS_NARROW)
        narrow_distances(centers, matrix, rows, count, distances);
    else if (centers->layout == CENTERS_WIDE)
        wide_distances(centers, matrix, rows, count, distances);
    else
        sparse_distances(centers, matrix, rows, count, distances);
}

void centers_range_distances(const Centers *centers, const Matrix *matrix, size_t first, size_t count,
                             float *distances) {
    uint32_t rows[CENTERS_BLOCK];
    for (size_t i = 0; i < CENTERS_BLOCK; i++)
        rows[i] = (uint32_t)(first + i);
    centers_distances(centers, matrix, rows, count, distances);
}

/* Measures directly each centre that could be the nearest, so that the product's rounding decides nothing. */
static void sharpen(const Centers *centers, const float *row, float *line) {
    float least = vector_least(line, centers->stride);
    float reach = least + PRODUCT_ERROR * (least + vector_dot(row, row, centers->columns));
    for (size_t center = 0; center < centers->count; center++)
        if (line[center] <= reach)
            line[center] = wide_distance(centers, row, center);
}

typedef struct {
    const Centers *centers;
    const Matrix *matrix;
    int32_t *labels;
    float *distances;
    float *blocks; /* one for each worker */
} Search;

static Status search_block(void *context, Chunk chunk) {
    const Search *search = context;
    const Centers *centers = search->centers;
    float *block = search->blocks + chunk.worker * centers_block_size(centers);
    centers_range_distances(centers, search->matrix, chunk.begin, chunk.end - chunk.begin, block);
    for (size_t row = chunk.begin; row < chunk.end; row++, block += centers->stride) {
        if (centers->layout == CENTERS_WIDE)
            sharpen(centers, matrix_row(search->matrix, row), block);
        size_t nearest = min_size(vector_least_index(block, centers->stride), centers->count - 1);
        search->labels[row] = (int32_t)nearest;
        search->distances[row] = block[nearest];
    }
    return STATUS_OK;
}

Status centers_nearest(const Run *run, const Centers *centers, const Matrix *matrix, int32_t *labels,
                       float *distances) {
    SCOPED(arena_free) Arena scratch = {0};
    Search search = {centers, matrix, labels, distances};
    size_t workers = matrix->rows > CENTERS_BLOCK ? run_threads(run) : 1;
    TRY(ALLOC(&scratch, search.blocks, workers * centers_block_size(centers)));
    return parallel_for(run, matrix->rows, CENTERS_BLOCK, search_block, &search);
}
