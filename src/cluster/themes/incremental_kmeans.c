#include "incremental_kmeans.h"

#include "../kmeans/objective.h"
#include "../kmeans/partition.h"
#include "kindred/base/kernel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

/* Loose, since a consensus or a further merge follows. */
static const double TOLERANCE = 3e-4;

KERNEL static void measure_sums(IncrementalKmeans *kmeans) {
    size_t width = kmeans->sums.columns;
    float *restrict lengths = memset(kmeans->lengths, 0, width * sizeof *lengths);
    for (size_t column = 0; column < kmeans->sums.rows; column++) {
        const float *sums = matrix_row(&kmeans->sums, column);
        for (size_t cluster = 0; cluster < width; cluster++)
            lengths[cluster] += sums[cluster] * sums[cluster];
    }
    for (size_t cluster = 0; cluster < width; cluster++)
        lengths[cluster] = sqrtf(lengths[cluster]);
}

Status incremental_create(Arena *arena, const Matrix *points, size_t k, int32_t *labels,
                          IncrementalKmeans *kmeans) {
    *kmeans = (IncrementalKmeans){points, k, labels};
    TRY(matrix_create(arena, points->columns, round_up_to_lanes(k), &kmeans->sums));
    TRY(ALLOC(arena, kmeans->lengths, kmeans->sums.columns));
    for (size_t row = 0; row < points->rows; row++)
        if (labels[row] >= 0)
            table_add_row(&kmeans->sums, labels[row], 1, matrix_entries(points, row));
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

static bool is_complete(const IncrementalKmeans *kmeans) {
    bool placed = true;
    for (size_t row = 0; row < kmeans->points->rows; row++)
        placed &= kmeans->labels[row] >= 0;
    return placed && vector_least(kmeans->lengths, kmeans->k) > 0;
}

static Status place_rows(const Run *run, const IncrementalKmeans *kmeans, Partition *partition) {
    for (size_t cluster = 0; cluster < kmeans->k; cluster++) {
        if (kmeans->lengths[cluster] == 0)
            continue;
        for (size_t column = 0; column < kmeans->sums.rows; column++)
            partition->point[column] = matrix_row(&kmeans->sums, column)[cluster] / kmeans->lengths[cluster];
        centers_set(&partition->centers, cluster, partition->point);
    }
    return partition_assign(run, partition, &partition->centers);
}

Status incremental_converge(const Run *run, IncrementalKmeans *kmeans, size_t passes) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams params = {.max_iterations = (int64_t)passes, .tolerance = TOLERANCE};
    Partition partition;
    TRY(partition_create(&scratch, kmeans->points, kmeans->k, true, &partition));
    partition.labels = kmeans->labels;
    if (!is_complete(kmeans))
        TRY(place_rows(run, kmeans, &partition));
    TRY(partition_rebuild(run, &partition));
    TRY(partition_hartigan(run, &partition, &params, INFINITY));
    for (size_t cluster = 0; cluster < kmeans->k; cluster++) {
        float length = kmeans->lengths[cluster] = (float)root_of(partition.squares[cluster]);
        centers_get(&partition.centers, cluster, partition.point);
        for (size_t column = 0; column < kmeans->sums.rows; column++)
            matrix_row(&kmeans->sums, column)[cluster] = length * partition.point[column];
    }
    return STATUS_OK;
}

Status incremental_extend(const Run *run, IncrementalKmeans *kmeans, const Matrix *points, int32_t *labels,
                          size_t passes) {
    kmeans->points = points;
    kmeans->labels = memset(labels, 0xff, points->rows * sizeof *labels);
    return incremental_converge(run, kmeans, passes);
}

/* `products` holds the dot products of the sums of k clusters. */
static void cheapest_pair(const Matrix *products, size_t k, float *lengths, size_t *kept, size_t *dropped) {
    float least = INFINITY;
    for (size_t b = 0; b < k; b++) {
        const float *dots = matrix_row(products, b);
        lengths[b] = (float)root_of(dots[b]);
        for (size_t a = 0; a < b; a++) {
            float apart = lengths[a] + lengths[b], lost = 2 * (lengths[a] * lengths[b] - dots[a]);
            float cost = lost > 0 ? lost / (apart + (float)root_of(apart * apart - lost)) : 0;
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
        label = label == dropped ? kept : label;
        kmeans->labels[row] = (int32_t)(label == last ? dropped : label);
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
        cheapest_pair(&products, kmeans->k, kmeans->lengths, &kept, &dropped);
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
