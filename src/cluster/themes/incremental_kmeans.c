#include "incremental_kmeans.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { ROWS_BETWEEN_CHECKS = 4096, SETTLED_ONE_IN = 300, LONGEST_REST = 6 };

/* Sums of this many floats have left the near caches, so dense rows then meet them in batches. */
enum { BATCH_FROM = 1 << 16, BATCH = 96 };

/* A move must gain more than rounding could. */
static const float LEAST_GAIN = 1e-5F;

/* A row sits out one pass for each of these by which its own cluster is ahead. */
static const float MARGIN_A_REST = 0.05F;

static const float GAIN_OFFSET = 2;

typedef union {
    float value;
    int32_t bits;
} FloatBits;

KERNEL static void measure_sums(IncrementalKmeans *kmeans) {
    size_t width = kmeans->sums.columns;
    float *restrict squares = memset(kmeans->squares, 0, width * sizeof *squares);
    for (size_t column = 0; column < kmeans->sums.rows; column++) {
        const float *sums = matrix_row(&kmeans->sums, column);
        for (size_t cluster = 0; cluster < width; cluster++)
            squares[cluster] += sums[cluster] * sums[cluster];
    }
    for (size_t cluster = 0; cluster < width; cluster++)
        kmeans->lengths[cluster] = sqrtf(squares[cluster]);
}

Status incremental_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels,
                          IncrementalKmeans *kmeans) {
    size_t width = round_up_to_lanes(k);
    *kmeans = (IncrementalKmeans){.points = points, .k = k, .labels = labels};
    TRY(matrix_create(arena, points->columns, width, &kmeans->sums));
    TRY(ALLOC(arena, kmeans->squares, width));
    TRY(ALLOC(arena, kmeans->lengths, width));
    TRY(ALLOC(arena, kmeans->dots, width));
    TRY(ALLOC(arena, kmeans->gains, width));
    TRY(ALLOC(arena, kmeans->rests, points->rows));
    TRY(ALLOC(arena, kmeans->point_squares, points->rows));
    for (size_t row = 0; row < points->rows; row++) {
        kmeans->point_squares[row] = row_squared_norm(points, row);
        if (labels[row] >= 0)
            table_add_row(&kmeans->sums, labels[row], 1, matrix_entries(points, row));
    }
    measure_sums(kmeans);
    return STATUS_OK;
}

Status incremental_create_random(Arena *arena, const Matrix *points, size_t k, Random random,
                                 IncrementalKmeans *kmeans) {
    int32_t *labels;
    TRY(ALLOC(arena, labels, points->rows));
    for (size_t row = 0; row < points->rows; row++)
        labels[row] = (int32_t)random_below(&random, k);
    return incremental_create(arena, points, k, labels, kmeans);
}

KERNEL_INLINE float root(float square) {
    return sqrtf(square > 1e-12F ? square : 1e-12F);
}

/* Fills in what each other cluster would gain by a row, and returns the most. A difference of lengths is
 * taken as one of squares over their sum, which loses no digits. */
KERNEL static float find_gains(const IncrementalKmeans *kmeans, int32_t own, float square) {
    const float *dots = kmeans->dots, *squares = kmeans->squares, *lengths = kmeans->lengths;
    float *gains = kmeans->gains;
    int k = (int)kmeans->k, width = (int)kmeans->sums.columns;
    /* Gains lie between -1 and 1. Made positive, their bits compare as integers do, which vectorises best. */
    int32_t most = 0;
#pragma omp simd reduction(max : most) simdlen(LANE_COUNT)
    for (int cluster = 0; cluster < width; cluster++) {
        float growth = 2 * dots[cluster] + square;
        float gain = GAIN_OFFSET + growth / (root(squares[cluster] + growth) + lengths[cluster]);
        gains[cluster] = gain = ((cluster != own) & (cluster < k)) ? gain : 0;
        int32_t bits = ((FloatBits){gain}).bits;
        most = bits > most ? bits : most;
    }
    return ((FloatBits){.bits = most}).value;
}

static void shift_row(IncrementalKmeans *kmeans, size_t row, int32_t cluster, float sign) {
    table_add_row(&kmeans->sums, cluster, sign, matrix_entries(kmeans->points, row));
    kmeans->squares[cluster] += 2 * sign * kmeans->dots[cluster] + kmeans->point_squares[row];
    kmeans->lengths[cluster] = root(kmeans->squares[cluster]);
}

/* From the row's `dots`. */
static bool improve_row(IncrementalKmeans *kmeans, size_t row) {
    int32_t own = kmeans->labels[row], best = 0;
    float square = kmeans->point_squares[row];
    float most = find_gains(kmeans, own, square);
    if (own >= 0) {
        float loss = 2 * kmeans->dots[own] - square;
        float margin = GAIN_OFFSET + loss / (root(kmeans->squares[own] - loss) + kmeans->lengths[own]) - most;
        if (margin > -LEAST_GAIN) {
            kmeans->rests[row] =
                (uint8_t)(margin < LONGEST_REST * MARGIN_A_REST ? margin / MARGIN_A_REST : LONGEST_REST);
            return false;
        }
    }
    while ((size_t)best + 1 < kmeans->k && kmeans->gains[best] != most)
        best++;
    if (own >= 0)
        shift_row(kmeans, row, own, -1);
    shift_row(kmeans, row, best, 1);
    kmeans->labels[row] = best;
    return true;
}

typedef struct {
    uint32_t rows[BATCH];
    size_t count;
    Matrix points, dots; /* [BATCH] rows each; no rows when batching is off */
} Batch;

/* One product serves all the rows. A move is carried over to the later rows' dots, so they stay exact. */
static size_t improve_batch(IncrementalKmeans *kmeans, const Batch *batch) {
    size_t columns = batch->points.columns, width = batch->dots.columns, moved = 0;
    for (size_t i = 0; i < batch->count; i++)
        memcpy(matrix_row(&batch->points, i), matrix_row(kmeans->points, batch->rows[i]),
               columns * sizeof(float));
    dense_multiply(batch->count, width, columns, 1, (Operand){batch->points.values, columns},
                   (Operand){kmeans->sums.values, width}, 0, batch->dots.values, width);
    for (size_t i = 0; i < batch->count; i++) {
        int32_t *label = &kmeans->labels[batch->rows[i]], left = *label;
        memcpy(kmeans->dots, matrix_row(&batch->dots, i), width * sizeof(float));
        if (!improve_row(kmeans, batch->rows[i]))
            continue;
        moved++;
        for (size_t later = i + 1; later < batch->count; later++) {
            float product = row_dot(&batch->points, later, matrix_row(&batch->points, i));
            matrix_row(&batch->dots, later)[*label] += product;
            if (left >= 0)
                matrix_row(&batch->dots, later)[left] -= product;
        }
    }
    return moved;
}

static Status pass_over_rows(const Run *run, IncrementalKmeans *kmeans, Batch *batch, size_t *moved) {
    for (size_t row = 0, rows = kmeans->points->rows; row < rows; row++) {
        if (row % ROWS_BETWEEN_CHECKS == 0)
            TRY(run_check(run));
        if (kmeans->rests[row] > 0) {
            kmeans->rests[row]--;
        } else if (batch->dots.rows) {
            batch->rows[batch->count++] = (uint32_t)row;
        } else {
            row_times_table(matrix_entries(kmeans->points, row), &kmeans->sums, kmeans->dots);
            *moved += improve_row(kmeans, row);
        }
        if (batch->count == BATCH || (batch->count && row + 1 == rows)) {
            *moved += improve_batch(kmeans, batch);
            batch->count = 0;
        }
    }
    return STATUS_OK;
}

Status incremental_converge(const Run *run, IncrementalKmeans *kmeans, size_t passes) {
    SCOPED(arena_free) Arena scratch = {0};
    Batch batch = {0};
    if (!matrix_is_sparse(kmeans->points) && matrix_stored(&kmeans->sums) >= BATCH_FROM) {
        TRY(matrix_create(&scratch, BATCH, kmeans->sums.rows, &batch.points));
        TRY(matrix_create(&scratch, BATCH, kmeans->sums.columns, &batch.dots));
    }
    size_t rows = kmeans->points->rows, moved = rows;
    for (size_t pass = 0; pass < passes && moved > rows / SETTLED_ONE_IN; pass++) {
        moved = 0;
        TRY(pass_over_rows(run, kmeans, &batch, &moved));
        measure_sums(kmeans);
    }
    return STATUS_OK;
}

/* `products` holds the dot products of the sums of k clusters. */
static void cheapest_pair(const Matrix *products, size_t k, float *lengths, size_t *kept, size_t *dropped) {
    float least = INFINITY;
    for (size_t b = 0; b < k; b++) {
        const float *dots = matrix_row(products, b);
        lengths[b] = root(dots[b]);
        for (size_t a = 0; a < b; a++) {
            float apart = lengths[a] + lengths[b], lost = 2 * (lengths[a] * lengths[b] - dots[a]);
            float cost = lost / (apart + root(apart * apart - lost));
            if (cost < least) {
                least = cost;
                *kept = a;
                *dropped = b;
            }
        }
    }
}

static void fold_columns(Matrix *table, size_t kept, size_t dropped, size_t last) {
    for (size_t row = 0; row < table->rows; row++) {
        float *values = matrix_row(table, row);
        values[kept] += values[dropped];
        values[dropped] = values[last];
        values[last] = 0;
    }
}

/* Adds one cluster to another, and gives the last cluster the number that this frees. */
static void fold(IncrementalKmeans *kmeans, Matrix *products, size_t kept, size_t dropped) {
    size_t last = --kmeans->k;
    row_add_scaled(products, dropped, 1, matrix_row(products, kept));
    memmove(matrix_row(products, dropped), matrix_row(products, last), products->columns * sizeof(float));
    fold_columns(products, kept, dropped, last);
    fold_columns(&kmeans->sums, kept, dropped, last);
    for (size_t row = 0; row < kmeans->points->rows; row++) {
        size_t label = (size_t)kmeans->labels[row];
        bool merged = (label == kept) | (label == dropped);
        kmeans->labels[row] = (int32_t)(merged ? kept : label == last ? dropped : label);
        kmeans->rests[row] = merged ? 0 : kmeans->rests[row];
    }
}

static void narrow(Matrix *table, size_t columns) {
    for (size_t row = 0; row < table->rows; row++)
        memmove(table->values + row * columns, matrix_row(table, row), columns * sizeof(float));
    table->columns = columns;
}

Status incremental_merge(const Run *run, IncrementalKmeans *kmeans, size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t before = kmeans->k;
    Matrix products;
    TRY(matrix_create(&scratch, before, kmeans->sums.columns, &products));
    for (size_t column = 0; column < kmeans->sums.rows; column++)
        for (size_t cluster = 0; cluster < before; cluster++)
            row_add_scaled(&kmeans->sums, column, matrix_row(&kmeans->sums, column)[cluster],
                           matrix_row(&products, cluster));
    while (kmeans->k > k) {
        TRY(run_check(run));
        size_t kept = 0, dropped = 1;
        cheapest_pair(&products, kmeans->k, kmeans->gains, &kept, &dropped);
        fold(kmeans, &products, kept, dropped);
    }
    narrow(&kmeans->sums, round_up_to_lanes(kmeans->k));
    measure_sums(kmeans);
    return STATUS_OK;
}

double incremental_objective(const IncrementalKmeans *kmeans) {
    double total = 0;
    for (size_t cluster = 0; cluster < kmeans->k; cluster++)
        total += kmeans->lengths[cluster];
    return total / (double)kmeans->points->rows;
}
