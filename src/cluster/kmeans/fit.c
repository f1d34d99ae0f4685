/* Restarts and relocation run on a sample. Their answer then converges on larger and larger samples, so
 * that all the rows need only a few passes. */
#include "partition.h"

#include <math.h>

enum { GROWTH = 6 };

/* The search compares minima, and need not reach the very bottom of each. */
static const double SEARCH_TOLERANCE = 1e-4;

/* Rows this many times farther (squared) than any in the smaller sample were missed by it. */
static const float FAR = 2;

/* They are worth relocating centres for when they make up this share of the objective. */
static const double FAR_SHARE = 1e-3;

/* A sample can miss a small group that lies far from the rest. */
static bool sample_missed_far_rows(const Partition *partition, const uint32_t *sampled, size_t count) {
    float reach = 0;
    for (size_t i = 0; i < count; i++)
        reach = partition->distances[sampled[i]] > reach ? partition->distances[sampled[i]] : reach;
    double total = 0, strange = 0;
    for (size_t row = 0; row < partition->matrix->rows; row++) {
        total += partition->distances[row];
        strange += partition->distances[row] > FAR * reach ? partition->distances[row] : 0;
    }
    return strange > FAR_SHARE * total;
}

static Status solve(const Run *run, Partition *partition, const KmeansParams *params);

static Status start_from_sample(const Run *run, Partition *partition, const KmeansParams *params,
                                const KmeansParams *loose, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    Random random = random_stream(run->seed, ~(uint64_t)count);
    uint32_t *sampled;
    Matrix sample;
    Partition smaller;
    TRY(ALLOC(&scratch, sampled, count));
    random_sample(&random, partition->matrix->rows, count, sampled);
    TRY(matrix_select(&scratch, partition->matrix, sampled, count, &sample));
    TRY(partition_create(&scratch, &sample, partition->k, partition->angular, &smaller));
    Run first = run_stage(run, NULL, 0, 0.6);
    TRY(solve(&first, &smaller, params));
    TRY(partition_assign(run, partition, &smaller.centers));
    TRY(partition_rebuild(run, partition));
    run_progress(run, 0.7);
    return sample_missed_far_rows(partition, sampled, count)
               ? partition_relocate(run, partition, loose, &random)
               : STATUS_OK;
}

static Status solve(const Run *run, Partition *partition, const KmeansParams *params) {
    size_t rows = partition->matrix->rows;
    size_t searched = kmeans_search_rows(rows, partition->k, matrix_is_sparse(partition->matrix));
    KmeansParams loose = *params;
    loose.tolerance = fmax(params->tolerance, SEARCH_TOLERANCE);
    if (searched == rows)
        TRY(partition_best_restart(run, partition, &loose));
    else
        TRY(start_from_sample(run, partition, params, &loose,
                              rows / GROWTH < 2 * searched ? searched : rows / GROWTH));
    TRY(partition_hartigan(run, partition, params, INFINITY));
    run_progress(run, 1);
    return STATUS_OK;
}

Status kmeans_fit(const Run *run, Arena *arena, const Matrix *matrix, size_t k, bool angular,
                  const KmeansParams *params, Kmeans *kmeans) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams settled = *params;
    Shape shape = matrix_shape(matrix, k);
    kmeans_fill_defaults(&settled, &shape);
    Partition partition;
    TRY(partition_create(&scratch, matrix, k, angular, &partition));
    TRY(solve(run, &partition, &settled));
    TRY(partition_assign(run, &partition, &partition.centers));

    *kmeans = (Kmeans){partition.labels, partition.distances, partition.centers};
    for (size_t row = 0; row < matrix->rows; row++)
        kmeans->objective += kmeans->distances[row];
    arena_absorb(arena, &scratch);
    return STATUS_OK;
}
