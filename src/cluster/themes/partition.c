#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/combine.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { ROWS_BETWEEN_CHECKS = 4096, SETTLED_ONE_IN = 300 };

/* A move must gain more than rounding could. */
static const float LEAST_GAIN = 1e-5F;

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

/* Also narrows the table to the clusters that there now are. */
static void sum_rows(Partition *partition) {
    partition->sums.columns = round_up_to_lanes(partition->k);
    memset(partition->sums.values, 0, matrix_stored(&partition->sums) * sizeof(float));
    for (size_t row = 0; row < partition->points->rows; row++)
        if (partition->labels[row] >= 0)
            add_row(partition, matrix_entries(partition->points, row), partition->labels[row], 1);
    measure_sums(partition);
}

Status partition_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels, Partition *partition) {
    size_t width = round_up_to_lanes(k);
    *partition = (Partition){.points = points, .k = k, .labels = labels};
    TRY(matrix_create(arena, points->columns, width, &partition->sums));
    TRY(ALLOC(arena, partition->squares, width));
    TRY(ALLOC(arena, partition->lengths, width));
    TRY(ALLOC(arena, partition->dots, width));
    TRY(ALLOC(arena, partition->gains, width));
    TRY(ALLOC(arena, partition->point_squares, points->rows));
    for (size_t row = 0; row < points->rows; row++)
        partition->point_squares[row] = row_squared_norm(points, row);
    sum_rows(partition);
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

/* A difference of lengths is taken as one of squares over their sum, which loses no digits. */
KERNEL static int32_t best_cluster(const Partition *partition, int32_t own, float square) {
    const float *dots = partition->dots, *squares = partition->squares, *lengths = partition->lengths;
    float *gains = partition->gains, most = -INFINITY;
    if (own >= 0) {
        float loss = 2 * dots[own] - square;
        most = loss / (root(squares[own] - loss) + lengths[own]) + LEAST_GAIN;
    }
    int better = 0, k = (int)partition->k, width = (int)partition->sums.columns;
#pragma omp simd reduction(| : better) simdlen(LANE_COUNT)
    for (int cluster = 0; cluster < width; cluster++) {
        float growth = 2 * dots[cluster] + square;
        gains[cluster] = growth / (root(squares[cluster] + growth) + lengths[cluster]);
        better |= (gains[cluster] > most) & (cluster != own) & (cluster < k);
    }
    int32_t best = own;
    for (int cluster = 0; better && cluster < k; cluster++)
        if (gains[cluster] > most && cluster != own) {
            most = gains[cluster];
            best = cluster;
        }
    return best;
}

static void shift_row(Partition *partition, size_t row, int32_t cluster, float sign) {
    add_row(partition, matrix_entries(partition->points, row), cluster, sign);
    partition->squares[cluster] += 2 * sign * partition->dots[cluster] + partition->point_squares[row];
    partition->lengths[cluster] = root(partition->squares[cluster]);
}

static bool improve_row(Partition *partition, size_t row) {
    int32_t own = partition->labels[row];
    combine_row(matrix_entries(partition->points, row), &partition->sums, partition->dots);
    int32_t best = best_cluster(partition, own, partition->point_squares[row]);
    if (best == own)
        return false;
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

/* Adds one cluster to another, and gives the last cluster the number that this frees. */
static void fold(Matrix *products, size_t k, size_t kept, size_t dropped) {
    row_add_scaled(products, dropped, 1, matrix_row(products, kept));
    memmove(matrix_row(products, dropped), matrix_row(products, k - 1), k * sizeof(float));
    for (size_t cluster = 0; cluster < k; cluster++) {
        float *dots = matrix_row(products, cluster);
        dots[kept] += dots[dropped];
        dots[dropped] = dots[k - 1];
    }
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
    for (; partition->k > k; partition->k--) {
        TRY(run_check(run));
        size_t kept = 0, dropped = 1, last = partition->k - 1;
        cheapest_pair(&products, partition->k, partition->gains, &kept, &dropped);
        fold(&products, partition->k, kept, dropped);
        for (size_t row = 0; row < partition->points->rows; row++) {
            size_t label = (size_t)partition->labels[row];
            partition->labels[row] = (int32_t)(label == dropped ? kept : label == last ? dropped : label);
        }
    }
    sum_rows(partition);
    return STATUS_OK;
}

double partition_objective(const Partition *partition) {
    double total = 0;
    for (size_t cluster = 0; cluster < partition->k; cluster++)
        total += partition->lengths[cluster];
    return total / (double)partition->points->rows;
}
