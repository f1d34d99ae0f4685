/* The kernels behind centers.h. */
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/centers.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"
#include "prefetch.h"
#include "row_product_kernel.h"

#include <math.h>

/* Narrow rows share each load of the table with others, and all their sums stay in registers. Eight
 * registers of sums keep two adders busy. */
enum { MOST_TILE_ROWS = 8 };

/* A product leaves too few digits in a squared distance below this share of the row's squared norm. */
static const float BLURRED_BELOW = 1.0F / 512;

/* Well above a product's rounding error, as a share of the squared norms. */
static const float PRODUCT_ERROR = 1e-4F;

size_t centers_block_size(const Centers *centers) {
    return CENTERS_BLOCK * (centers->stride + (centers->layout == CENTERS_WIDE ? centers->columns : 0));
}

KERNEL_INLINE void narrow_tile(const Centers *centers, const float *const *rows, size_t count, size_t first,
                               float *distances) {
    size_t stride = centers->stride;
    float sums[MOST_TILE_ROWS][LANE_COUNT];
#pragma GCC unroll 8
    for (size_t r = 0; r < count; r++) {
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sums[r][lane] = centers->norms[first + lane] < INFINITY ? 0 : INFINITY;
    }
    const float *line = centers->table + first;
    for (size_t column = 0; column < centers->columns; column++, line += stride) {
#pragma GCC unroll 8
        for (size_t r = 0; r < count; r++) {
            float value = rows[r][column];
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                sums[r][lane] += (line[lane] - value) * (line[lane] - value);
        }
    }
#pragma GCC unroll 8
    for (size_t r = 0; r < count; r++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            distances[r * stride + first + lane] = sums[r][lane];
}

KERNEL_INLINE void narrow_tiles(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                size_t count, size_t tile_rows, float *distances) {
    for (size_t i = 0; i < count; i += tile_rows) {
        const float *tile[MOST_TILE_ROWS];
        for (size_t r = 0; r < tile_rows; r++) {
            tile[r] = matrix_row(matrix, rows[min_size(i + r, count - 1)]);
            prefetch_row(matrix, rows[min_size(i + r + MOST_TILE_ROWS, count - 1)]);
        }
        for (size_t first = 0; first < centers->stride; first += LANE_COUNT)
            narrow_tile(centers, tile, tile_rows, first, distances + i * centers->stride);
    }
}

KERNEL static void narrow_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                    size_t count, float *distances) {
    if (LANES_FIT_A_REGISTER)
        narrow_tiles(centers, matrix, rows, count, MOST_TILE_ROWS, distances);
    else
        narrow_tiles(centers, matrix, rows, count, MOST_TILE_ROWS / 2, distances);
}

static float wide_distance(const Centers *centers, const float *row, size_t center) {
    return vector_squared_distance(row, centers->table + center * centers->columns, centers->columns);
}

/* The rows side by side: where they are, if they are so already, or else in `room`. */
static const float *gather(const Matrix *matrix, const uint32_t *rows, size_t count, float *room) {
    size_t run = 1;
    while (run < count && rows[run] == rows[0] + run)
        run++;
    if (run == count)
        return matrix_row(matrix, rows[0]);
    for (size_t i = 0; i < count; i++)
        memcpy(room + i * matrix->columns, matrix_row(matrix, rows[i]), matrix->columns * sizeof *room);
    return room;
}

KERNEL static void wide_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                  size_t count, float *distances) {
    size_t columns = centers->columns, stride = centers->stride;
    const float *gathered = gather(matrix, rows, count, distances + CENTERS_BLOCK * stride);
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
    const float *scales = centers->scales, *norms = centers->norms;
    for (size_t i = 0; i < count; i++) {
        Entries entries = sparse_entries(matrix, rows[i]);
        float *sums = distances + i * stride, norm;
        if (centers->table) {
            norm = product_lanes(entries, centers->table, stride, sums);
        } else {
            row_times_sparse_table(entries, &centers->thin, sums);
            norm = vector_dot(entries.values, entries.values, entries.count);
        }
        for (size_t first = 0; first < stride; first += LANE_COUNT)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                sums[first + lane] = squared_distance_from(sums[first + lane] * scales[first + lane],
                                                           norm + norms[first + lane]);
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

/* Floats that are not negative are in the order of their bits, and integers' minima vectorise best. */
typedef uint32_t Bits __attribute__((may_alias));

KERNEL void centers_least(const Centers *centers, const float *distances, size_t count, float *least,
                          int32_t *nearest) {
    uint32_t stride = (uint32_t)(centers->stride / LANE_COUNT * LANE_COUNT),
             last = (uint32_t)centers->count - 1;
    const Bits *lines = (const Bits *)distances;
    Bits *least_bits = (Bits *)least;
    for (size_t i = 0; i < count; i++) {
        const Bits *line = lines + i * stride;
        uint32_t bits = UINT32_MAX;
        for (size_t center = 0; center < stride; center++)
            bits = line[center] < bits ? line[center] : bits;
        least_bits[i] = bits;
    }
    for (size_t i = 0; nearest && i < count; i++) {
        const Bits *line = lines + i * stride;
        uint32_t bits = least_bits[i], first = last;
        for (uint32_t center = 0; center < stride; center++, line++) {
            uint32_t place = center | -(uint32_t)(*line != bits);
            first = place < first ? place : first;
        }
        nearest[i] = (int32_t)first;
    }
}

/* Measures directly each centre that could be the nearest, so that the product's rounding decides nothing. */
static void remeasure_near_ties(const Centers *centers, const float *row, float least, float *line) {
    float reach = least + PRODUCT_ERROR * (least + vector_dot(row, row, centers->columns));
    for (size_t center = 0; center < centers->count; center++)
        if (line[center] <= reach && line[center] < INFINITY)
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
    float *least = search->distances + chunk.begin;
    size_t count = chunk.end - chunk.begin;
    centers_range_distances(centers, search->matrix, chunk.begin, count, block);
    if (centers->layout == CENTERS_WIDE) {
        centers_least(centers, block, count, least, NULL);
        for (size_t i = 0; i < count; i++)
            remeasure_near_ties(centers, matrix_row(search->matrix, chunk.begin + i), least[i],
                                block + i * centers->stride);
    }
    centers_least(centers, block, count, least, search->labels + chunk.begin);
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
