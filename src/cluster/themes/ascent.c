#include "ascent.h"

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

static void add_row(Ascent *ascent, Entries entries, size_t cluster, float sign) {
    float *sums = ascent->sums.values + cluster;
    for (size_t i = 0; i < entries.count; i++)
        sums[entry_column(entries, i) * ascent->sums.columns] += sign * entries.values[i];
}

KERNEL static void measure_sums(Ascent *ascent) {
    size_t width = ascent->sums.columns;
    float *restrict squares = memset(ascent->squares, 0, width * sizeof *squares);
    for (size_t column = 0; column < ascent->sums.rows; column++) {
        const float *sums = matrix_row(&ascent->sums, column);
        for (size_t cluster = 0; cluster < width; cluster++)
            squares[cluster] += sums[cluster] * sums[cluster];
    }
    for (size_t cluster = 0; cluster < width; cluster++)
        ascent->lengths[cluster] = sqrtf(squares[cluster]);
}

Status ascent_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels, Ascent *ascent) {
    size_t width = round_up_to_lanes(k);
    *ascent = (Ascent){.points = points, .k = k, .labels = labels};
    TRY(matrix_create(arena, points->columns, width, &ascent->sums));
    TRY(ALLOC(arena, ascent->squares, width));
    TRY(ALLOC(arena, ascent->lengths, width));
    TRY(ALLOC(arena, ascent->dots, width));
    TRY(ALLOC(arena, ascent->gains, width));
    TRY(ALLOC(arena, ascent->rests, points->rows));
    TRY(ALLOC(arena, ascent->point_squares, points->rows));
    for (size_t row = 0; row < points->rows; row++) {
        ascent->point_squares[row] = row_squared_norm(points, row);
        if (labels[row] >= 0)
            add_row(ascent, matrix_entries(points, row), labels[row], 1);
    }
    measure_sums(ascent);
    return STATUS_OK;
}

Status ascent_create_random(Arena *arena, const Matrix *points, size_t k, Random random, Ascent *ascent) {
    int32_t *labels;
    TRY(ALLOC(arena, labels, points->rows));
    for (size_t row = 0; row < points->rows; row++)
        labels[row] = (int32_t)random_below(&random, k);
    return ascent_create(arena, points, k, labels, ascent);
}

KERNEL_INLINE float root(float square) {
    return sqrtf(square > 1e-12F ? square : 1e-12F);
}

/* Fills in what each other cluster would gain by a row, and returns the most. A difference of lengths is
 * taken as one of squares over their sum, which loses no digits. */
KERNEL static float find_gains(const Ascent *ascent, int32_t own, float square) {
    const float *dots = ascent->dots, *squares = ascent->squares, *lengths = ascent->lengths;
    float *gains = ascent->gains;
    int k = (int)ascent->k, width = (int)ascent->sums.columns;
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

static void shift_row(Ascent *ascent, size_t row, int32_t cluster, float sign) {
    add_row(ascent, matrix_entries(ascent->points, row), cluster, sign);
    ascent->squares[cluster] += 2 * sign * ascent->dots[cluster] + ascent->point_squares[row];
    ascent->lengths[cluster] = root(ascent->squares[cluster]);
}

static bool improve_row(Ascent *ascent, size_t row) {
    int32_t own = ascent->labels[row], best = 0;
    float square = ascent->point_squares[row];
    combine_row(matrix_entries(ascent->points, row), &ascent->sums, ascent->dots);
    float most = find_gains(ascent, own, square);
    if (own >= 0) {
        float loss = 2 * ascent->dots[own] - square;
        float margin = GAIN_OFFSET + loss / (root(ascent->squares[own] - loss) + ascent->lengths[own]) - most;
        if (margin > -LEAST_GAIN) {
            ascent->rests[row] =
                (uint8_t)(margin < LONGEST_REST * MARGIN_A_REST ? margin / MARGIN_A_REST : LONGEST_REST);
            return false;
        }
    }
    while ((size_t)best + 1 < ascent->k && ascent->gains[best] != most)
        best++;
    if (own >= 0)
        shift_row(ascent, row, own, -1);
    shift_row(ascent, row, best, 1);
    ascent->labels[row] = best;
    return true;
}

Status ascent_settle(const Run *run, Ascent *ascent, size_t passes) {
    size_t rows = ascent->points->rows, moved = rows;
    for (size_t pass = 0; pass < passes && moved > rows / SETTLED_ONE_IN; pass++) {
        moved = 0;
        for (size_t row = 0; row < rows; row++) {
            if (row % ROWS_BETWEEN_CHECKS == 0)
                TRY(run_check(run));
            if (ascent->rests[row] > 0)
                ascent->rests[row]--;
            else
                moved += improve_row(ascent, row);
        }
        measure_sums(ascent);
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
static void fold(Ascent *ascent, Matrix *products, size_t kept, size_t dropped) {
    size_t last = --ascent->k;
    row_add_scaled(products, dropped, 1, matrix_row(products, kept));
    memmove(matrix_row(products, dropped), matrix_row(products, last), products->columns * sizeof(float));
    fold_columns(products, kept, dropped, last);
    fold_columns(&ascent->sums, kept, dropped, last);
    for (size_t row = 0; row < ascent->points->rows; row++) {
        size_t label = (size_t)ascent->labels[row];
        bool merged = (label == kept) | (label == dropped);
        ascent->labels[row] = (int32_t)(merged ? kept : label == last ? dropped : label);
        ascent->rests[row] = merged ? 0 : ascent->rests[row];
    }
}

static void narrow(Matrix *table, size_t columns) {
    for (size_t row = 0; row < table->rows; row++)
        memmove(table->values + row * columns, matrix_row(table, row), columns * sizeof(float));
    table->columns = columns;
}

Status ascent_merge(const Run *run, Ascent *ascent, size_t k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t before = ascent->k;
    Matrix products;
    TRY(matrix_create(&scratch, before, ascent->sums.columns, &products));
    for (size_t column = 0; column < ascent->sums.rows; column++)
        for (size_t cluster = 0; cluster < before; cluster++)
            row_add_scaled(&ascent->sums, column, matrix_row(&ascent->sums, column)[cluster],
                           matrix_row(&products, cluster));
    while (ascent->k > k) {
        TRY(run_check(run));
        size_t kept = 0, dropped = 1;
        cheapest_pair(&products, ascent->k, ascent->gains, &kept, &dropped);
        fold(ascent, &products, kept, dropped);
    }
    narrow(&ascent->sums, round_up_to_lanes(ascent->k));
    measure_sums(ascent);
    return STATUS_OK;
}

double ascent_objective(const Ascent *ascent) {
    double total = 0;
    for (size_t cluster = 0; cluster < ascent->k; cluster++)
        total += ascent->lengths[cluster];
    return total / (double)ascent->points->rows;
}
