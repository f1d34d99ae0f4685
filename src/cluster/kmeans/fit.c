/* Restarts and relocation run on a sample. Their answer then converges on larger and larger samples, so
 * that all the rows need only a few passes, or with least effort one. */
#include "partition.h"

#include <math.h>

/* Each sample is this many times the last. */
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
    double total = 0, of_far_rows = 0;
    for (size_t row = 0; row < partition->matrix->rows; row++) {
        total += partition->distances[row];
        of_far_rows += partition->distances[row] > FAR * reach ? partition->distances[row] : 0;
    }
    return of_far_rows > FAR_SHARE * total;
}

static KmeansParams loosened(const KmeansParams *params) {
    KmeansParams loose = *params;
    loose.tolerance = fmax(params->tolerance, SEARCH_TOLERANCE);
    return loose;
}

/* What was learnt from some of the rows. */
typedef struct {
    Arena arena; /* holds the centres */
    Random random;
    Centers centers;
    bool missed_far_rows;
} Sample;

static void sample_free(Sample *sample) {
    arena_free(&sample->arena);
}

static Status converge(const Run *run, Partition *partition, const KmeansParams *params);

/* Labels the rows by the centres of `count` of them. */
static Status assign_from_sample(const Run *run, Partition *partition, const KmeansParams *params,
                                 size_t count, Sample *sample) {
    sample->random = random_stream(run->seed, ~(uint64_t)count);
    uint32_t *sampled;
    Matrix matrix;
    Partition smaller;
    TRY(ALLOC(&sample->arena, sampled, count));
    random_sample(&sample->random, partition->matrix->rows, count, sampled);
    TRY(matrix_select(&sample->arena, partition->matrix, sampled, count, &matrix));
    TRY(partition_create(&sample->arena, &matrix, partition->k, partition->angular, &smaller));
    Run first = run_stage(run, NULL, 0, 0.6);
    TRY(converge(&first, &smaller, params));
    sample->centers = smaller.centers;
    TRY(partition_assign(run, partition, &sample->centers));
    sample->missed_far_rows = sample_missed_far_rows(partition, sampled, count);
    run_progress(run, 0.7);
    return STATUS_OK;
}

/* Frees the sample first, to make room. */
static Status converge_from_sample(const Run *run, Partition *partition, const KmeansParams *params,
                                   Sample *sample) {
    KmeansParams loose = loosened(params);
    sample_free(sample);
    TRY(partition_rebuild(run, partition));
    if (sample->missed_far_rows)
        TRY(partition_relocate(run, partition, &loose, &sample->random));
    return partition_hartigan(run, partition, params, INFINITY);
}

static Status converge(const Run *run, Partition *partition, const KmeansParams *params) {
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t searched = kmeans_search_rows(params, &shape), smaller = shape.rows / GROWTH;
    if (searched == shape.rows) {
        KmeansParams loose = loosened(params);
        TRY(partition_best_restart(run, partition, &loose));
        return partition_hartigan(run, partition, params, INFINITY);
    }
    SCOPED(sample_free) Sample sample = {0};
    TRY(assign_from_sample(run, partition, params, smaller < 2 * searched ? searched : smaller, &sample));
    return converge_from_sample(run, partition, params, &sample);
}

/* Leaves each row with its nearest centre. */
static Status solve(const Run *run, Arena *arena, Partition *partition, const KmeansParams *params) {
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t fitted = kmeans_fitted_rows(params, &shape);
    if (fitted == shape.rows) {
        TRY(converge(run, partition, params));
        return partition_assign(run, partition, &partition->centers);
    }
    SCOPED(sample_free) Sample sample = {0};
    TRY(assign_from_sample(run, partition, params, fitted, &sample));
    if (sample.missed_far_rows) {
        TRY(converge_from_sample(run, partition, params, &sample));
        return partition_assign(run, partition, &partition->centers);
    }
    partition->centers = sample.centers;
    arena_absorb(arena, &sample.arena);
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
    TRY(solve(run, &scratch, &partition, &settled));
    run_progress(run, 1);

    *kmeans = (Kmeans){partition.labels, partition.distances, partition.centers};
    for (size_t row = 0; row < matrix->rows; row++)
        kmeans->objective += kmeans->distances[row];
    arena_absorb(arena, &scratch);
    return STATUS_OK;
}
