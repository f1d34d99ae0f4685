/* The kernels behind centers.h. */
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/centers.h"
#include "kindred/linalg/prefetch.h"
#include "kindred/linalg/vector.h"
#include "row_product_kernel.h"

#include <math.h>

/* A tile's rows share each load of the table, its strips of centres share each load of a row, and all their
 * sums stay in registers. */
enum { MOST_TILE_ROWS = 8, MOST_STRIPS = 2, ROWS_AHEAD = 2 * MOST_TILE_ROWS };

/* So much of a table stays in the CPU's cache while all the rows of a block go by. */
enum { BAND_VALUES = 32768 };

typedef struct {
    size_t rows, strips;
    bool products; /* rather than squared differences */
} Tile;

/* A product leaves too few digits in a squared distance below this share of the row's squared norm. */
static const float BLURRED_BELOW = 1.0F / 512;

/* Well above a product's rounding error, as a share of the squared norms. */
static const float PRODUCT_ERROR = 1e-4F;

size_t centers_block_size(const Centers *centers) {
    return CENTERS_BLOCK * centers->stride;
}

/* `tile` is a constant. */
KERNEL_INLINE void sum_tile(const Centers *centers, const float *const *rows, Tile tile, size_t first,
                            float *distances) {
    size_t stride = centers->stride;
    float sums[MOST_TILE_ROWS * MOST_STRIPS][LANE_COUNT];
#pragma GCC unroll 16
    for (size_t i = 0; i < tile.rows * tile.strips; i++) {
        const float *norms = centers->norms + first + i % tile.strips * LANE_COUNT;
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sums[i][lane] = tile.products || norms[lane] < INFINITY ? 0 : INFINITY;
    }
    const float *line = tile.products ? panels_row(&centers->panels, first) : centers->table + first;
    size_t column_step = tile.products ? LANE_COUNT : stride;
    size_t strip_step = tile.products ? LANE_COUNT * centers->columns : LANE_COUNT;
    for (size_t column = 0; column < centers->columns; column++, line += column_step) {
#pragma GCC unroll 16
        for (size_t i = 0; i < tile.rows * tile.strips; i++) {
            const float *strip = line + i % tile.strips * strip_step;
            float value = rows[i / tile.strips][column];
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                sums[i][lane] +=
                    tile.products ? strip[lane] * value : (strip[lane] - value) * (strip[lane] - value);
        }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < tile.rows * tile.strips; i++) {
        float *target = distances + i / tile.strips * stride + first + i % tile.strips * LANE_COUNT;
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            target[lane] = sums[i][lane];
    }
}

KERNEL_INLINE void sum_tiles(const Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count,
                             Tile tile, float *distances) {
    size_t stride = centers->stride, width = tile.strips * LANE_COUNT;
    size_t band = (BAND_VALUES / (width * centers->columns + 1) + 1) * width;
    for (size_t begin = 0; begin < stride; begin += band)
        for (size_t i = 0; i < count; i += tile.rows) {
            const float *values[MOST_TILE_ROWS];
            for (size_t r = 0; r < tile.rows; r++) {
                values[r] = matrix_row(matrix, rows[min_size(i + r, count - 1)]);
                prefetch_row(matrix, rows[min_size(i + r + ROWS_AHEAD, count - 1)]);
            }
            size_t first = begin, end = min_size(begin + band, stride);
            for (; first + width <= end; first += width)
                sum_tile(centers, values, tile, first, distances + i * stride);
            if (tile.strips > 1 && first < end)
                sum_tile(centers, values, (Tile){tile.rows, 1, tile.products}, first, distances + i * stride);
        }
}

KERNEL_INLINE void sum_block(const Centers *centers, const Matrix *matrix, const uint32_t *rows, size_t count,
                             bool products, float *distances) {
    if (LANES_FIT_A_REGISTER)
        sum_tiles(centers, matrix, rows, count, (Tile){MOST_TILE_ROWS, MOST_STRIPS, products}, distances);
    else
        sum_tiles(centers, matrix, rows, count, (Tile){MOST_TILE_ROWS / 2, 1, products}, distances);
}

KERNEL static void narrow_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                    size_t count, float *distances) {
    sum_block(centers, matrix, rows, count, false, distances);
}

static float wide_distance(const Centers *centers, const float *row, size_t center) {
    return vector_squared_distance(row, centers->table + center * centers->columns, centers->columns);
}

KERNEL static void wide_distances(const Centers *centers, const Matrix *matrix, const uint32_t *rows,
                                  size_t count, float *distances) {
    size_t columns = centers->columns, stride = centers->stride;
    const float *norms = centers->norms;
    sum_block(centers, matrix, rows, count, true, distances);
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(matrix, rows[i]);
        float *line = distances + i * stride;
        float norm = vector_dot(row, row, columns), blurred = BLURRED_BELOW * norm;
        unsigned any_blurred = 0;
        for (size_t first = 0; first < stride; first += LANE_COUNT) {
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                line[first + lane] = norm + norms[first + lane] - 2 * line[first + lane];
            any_blurred |= lanes_below(line + first, blurred);
        }
        for (size_t center = 0; any_blurred && center < centers->count; center++)
            if (line[center] < blurred)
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

/* Measures directly each centre that could be the nearest, so that the product's rounding decides nothing. */
KERNEL static void remeasure_near_ties(const Centers *centers, const float *row, float least, float *line) {
    float reach = least + PRODUCT_ERROR * (least + vector_dot(row, row, centers->columns));
    for (size_t first = 0; first < centers->stride; first += LANE_COUNT)
        for (unsigned near = lanes_below(line + first, reach); near;) {
            size_t center = first + take_lane(&near);
            line[center] = wide_distance(centers, row, center);
        }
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
