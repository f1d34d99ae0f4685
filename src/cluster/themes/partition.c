#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/combine.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { ROWS_BETWEEN_CHECKS = 4096, SETTLED_ONE_IN = 300, LONGEST_REST = 6 };

/* A move must gain more than rounding could. */
static const float LEAST_GAIN = 1e-5F;

/* A row sits out one pass for each of these by which its own cluster is ahead. */
static const float MARGIN_A_REST = 0.05F;

static const float GAIN_OFFSET = 2;

typedef union {
    float value;
    int32_t bits;
} FloatBits;

static void add_row(Partition *partition, Entries entries, size_t cluster, float sign) {
    float *sums = partition->sums.values + cluster;
    for (size_t i = 0; i < entries.count; i++)
        sums[entry_column(entries, i) * partition->sums.columns] += sign * entries.values[i];
}

KERNEL static void measure_sums(Partition *partition) {
    size_t width = partition->sums.columns;
    float *restrict squares = memset(partition->squares, 0, width * sizeof *squares);
    for (size_t column = 0; column < partition->sums.rows; column++) {
        const float *sums = matrix_row(&partition->sums, column);
        for (size_t cluster = 0; cluster < width; cluster++)
            squares[cluster] += sums[cluster] * sums[cluster];
    }
    for (size_t cluster = 0; cluster < width; cluster++)
        partition->lengths[cluster] = sqrtf(squares[cluster]);
}

Status partition_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels, Partition *partition) {
    size_t width = round_up_to_lanes(k);
    *partition = (Partition){.points = points, .k = k, .labels = labels};
    TRY(matrix_create(arena, points->columns, width, &partition->sums));
    TRY(ALLOC(arena, partition->squares, width));
    TRY(ALLOC(arena, partition->lengths, width));
    TRY(ALLOC(arena, partition->dots, width));
    TRY(ALLOC(arena, partition->gains, width));
    TRY(ALLOC(arena, partition->rests, points->rows));
    TRY(ALLOC(arena, partition->point_squares, points->rows));
    for (size_t row = 0; row < points->rows; row++) {
        partition->point_squares[row] = row_squared_norm(points, row);
        if (labels[row] >= 0)
            add_row(partition, matrix_entries(points, row), labels[row], 1);
    }
    measure_sums(partition);
    return STATUS_OK;
}

Status partition_create_random(Arena *arena, const Matrix *points, size_t k, Random random,
                               Partition *partition) {
    int32_t *labels;
    TRY(ALLOC(arena, labels, points->rows));
    for (size_t row = 0; row < points->rows; row++)
        labels[row] = (int32_t)random_below(&random, k);
    return partition_create(arena, points, k, labels, partition);
}

KERNEL_INLINE float root(float square) {
    return sqrtf(square > 1e-12F ? square : 1e-12F);
}

/* Fills in what each other cluster would gain by a row, and returns the most. A difference of lengths is
 * taken as one of squares over their sum, which loses no digits. */
KERNEL static float find_gains(const Partition *partition, int32_t own, float square) {
    const float *dots = partition->dots, *squares = partition->squares, *lengths = partition->lengths;
    float *gains = partition->gains;
    int k = (int)partition->k, width = (int)partition->sums.columns;
    /* Gains lie between -1 and 1. Made positive, their bits compare as integers do, which vectorises best. */
    int32_t most = 0;
#pragma omp simd reduction(max : most) simdlen(LANE_COUNT)
    for (int cluster = 0; cluster < width; cluster++) {
        float growth = 2 * dots[cluster] + square;
        float gain = GAIN_OFFSET + growth / (root(squares[cluster] + growth) + lengths[cluster]);
        gains[cluster] = gain = (cluster != own) & (cluster < k) ? gain : 0;
        int32_t bits = ((FloatBits){gain}).bits;
        most = bits > most ? bits : most;
    }
    return ((FloatBits){.bits = most}).value;
}

static void shift_row(Partition *partition, size_t row, int32_t cluster, float sign) {
    add_row(partition, matrix_entries(partition->points, row), cluster, sign);
    partition->squares[cluster] += 2 * sign * partition->dots[cluster] + partition->point_squares[row];
    partition->lengths[cluster] = root(partition->squares[cluster]);
}

static bool improve_row(Partition *partition, size_t row) {
    int32_t own = partition->labels[row], best = 0;
    float square = partition->point_squares[row];
    combine_row(matrix_entries(partition->points, row), &partition->sums, partition->dots);
    float most = find_gains(partition, own, square);
    if (own >= 0) {
        float loss = 2 * partition->dots[own] - square;
        float margin =
            GAIN_OFFSET + loss / (root(partition->squares[own] - loss) + partition->lengths[own]) - most;
        if (margin > -LEAST_GAIN) {
            partition->rests[row] =
                (uint8_t)(margin < LONGEST_REST * MARGIN_A_REST ? margin / MARGIN_A_REST : LONGEST_REST);
            return false;
        }
    }
    while ((size_t)best + 1 < partition->k && partition->gains[best] != most)
        best++;
    if (own >= 0)
        shift_row(partition, row, own, -1);
    shift_row(partition, row, best, 1);
    partition->labels[row] = best;
    return true;
}

Status partition_settle(const Run *run, Partition *partition, size_t passes) {
    size_t rows = partition->points->rows, moved = rows;
    for (size_t pass = 0; pass < passes && moved > rows / SETTLED_ONE_IN; pass++) {
        moved = 0;
        for (size_t row = 0; row < rows; row++) {
            if (row % ROWS_BETWEEN_CHECKS == 0)
                TRY(run_check(run));
            if (partition->rests[row] > 0)
                partition->rests[row]--;
            else
                moved += improve_row(partition, row);
        }
        measure_sums(partition);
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
static void fold(Partition *partition, Matrix *products, size_t kept, size_t dropped) {
    size_t last = --partition->k;
    row_add_scaled(products, dropped, 1, matrix_row(products, kept));
    memmove(matrix_row(products, dropped), matrix_row(products, last), products->columns * sizeof(float));
    fold_columns(products, kept, dropped, last);
    fold_columns(&partition->sums, kept, dropped, last);
    for (size_t row = 0; row < partition->points->rows; row++) {
        size_t label = (size_t)partition->labels[row];
        bool merged = (label == kept) | (label == dropped);
        partition->labels[row] = (int32_t)(merged ? kept : label == last ? dropped : label);
        partition->rests[row] = merged ? 0 : partition->rests[row];
    }
}

static void narrow(Matrix *table, size_t columns) {
    for (size_t row = 0; row < table->rows; row++)
        memmove(table->values + row * columns, matrix_row(table, row), columns * sizeof(float));
    table->columns = columns;
}

Status partition_merge(const Run *run, Partition *partition, size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t before = partition->k;
    Matrix products;
    TRY(matrix_create(&scratch, before, partition->sums.columns, &products));
    for (size_t column = 0; column < partition->sums.rows; column++)
        for (size_t cluster = 0; cluster < before; cluster++)
            row_add_scaled(&partition->sums, column, matrix_row(&partition->sums, column)[cluster],
                           matrix_row(&products, cluster));
    while (partition->k > k) {
        TRY(run_check(run));
        size_t kept = 0, dropped = 1;
        cheapest_pair(&products, partition->k, partition->gains, &kept, &dropped);
        fold(partition, &products, kept, dropped);
    }
    narrow(&partition->sums, round_up_to_lanes(partition->k));
    measure_sums(partition);
    return STATUS_OK;
}

double partition_objective(const Partition *partition) {
    double total = 0;
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        total += partition->lengths[cluster];
    return total / (double)partition->points->rows;
}
