/* K-means lowers the sum of squared distances from rows to their centres; by angle, the centres are held to
 * unit length. The search for a good minimum, by restarts and by relocating centres, is made on a sample. Its
 * answer then settles on larger and larger samples, so that all the rows need only a few passes. */
#include "partition.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>

enum { GROWTH = 6 };

/* The search compares minima, and need not reach the very bottom of each. */
static const double SEARCH_TOLERANCE = 1e-4;

/* Rows this many times farther (squared) than any in the smaller sample are news to it. */
static const float STRANGE = 2;

/* They are worth relocating centres for when they make up this share of the objective. */
static const double STRANGE_SHARE = 1e-3;

typedef struct {
    int32_t *labels;
    double objective;
    size_t restart;
} Best;

typedef struct {
    const Run *run;
    Partition *partition;
    KmeansParams params;
    Best *bests; /* one for each worker */
} Search;

static Status search_once(const Run *run, Partition *partition, const KmeansParams *params, size_t restart) {
    Random random = random_stream(run->seed, restart);
    TRY(partition_seed(run, partition, (KmeansInit)params->init, &random));
    TRY(partition_settle(run, partition, params, INFINITY));
    return partition_relocate(run, partition, params, &random);
}

static void keep_better(Best *best, const Best *other, size_t rows) {
    if (other->restart == SIZE_MAX)
        return;
    if (best->restart != SIZE_MAX && !(other->objective < best->objective) &&
        !(other->objective == best->objective && other->restart < best->restart))
        return;
    memcpy(best->labels, other->labels, rows * sizeof *best->labels);
    *best = (Best){best->labels, other->objective, other->restart};
}

static Status run_restart(void *context, Chunk chunk) {
    const Search *search = context;
    const Partition *like = search->partition;
    SCOPED(arena_free) Arena scratch = {0};
    Partition partition;
    TRY(partition_create(&scratch, like->matrix, like->k, like->angular, &partition));
    TRY(search_once(search->run, &partition, &search->params, chunk.index));
    Best found = {partition.labels, partition_objective(&partition), chunk.index};
    keep_better(&search->bests[chunk.worker], &found, like->matrix->rows);
    run_progress(search->run, (double)chunk.index / (double)search->params.restarts);
    return STATUS_OK;
}

static Status search_restarts(const Run *run, Partition *partition, const KmeansParams *params) {
    if (params->restarts == 1)
        return search_once(run, partition, params, 0);
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = partition->matrix->rows, workers = min_size(run_threads(run), params->restarts);
    Search search = {run, partition, *params};
    TRY(ALLOC(&scratch, search.bests, run_threads(run)));
    for (size_t worker = 0; worker < run_threads(run); worker++) {
        search.bests[worker].restart = SIZE_MAX;
        TRY(ALLOC(&scratch, search.bests[worker].labels, rows));
    }
    /* Without room for several at once they take turns, and each has all the threads. */
    Shape shape = matrix_shape(partition->matrix, partition->k);
    Run turns = *run;
    if (run->memory_budget && workers * kmeans_memory(params, &shape) > run->memory_budget)
        turns.pool = NULL;
    TRY(parallel_for(&turns, params->restarts, 1, run_restart, &search));
    Best best = {partition->labels, .restart = SIZE_MAX};
    for (size_t worker = 0; worker < run_threads(run); worker++)
        keep_better(&best, &search.bests[worker], rows);
    return partition_rebuild(run, partition);
}

/* A sample can miss a small group that lies far from the rest. */
static bool has_strangers(const Partition *partition, const uint32_t *sampled, size_t count) {
    float reach = 0;
    for (size_t i = 0; i < count; i++)
        reach = partition->distances[sampled[i]] > reach ? partition->distances[sampled[i]] : reach;
    double total = 0, strange = 0;
    for (size_t row = 0; row < partition->matrix->rows; row++) {
        total += partition->distances[row];
        strange += partition->distances[row] > STRANGE * reach ? partition->distances[row] : 0;
    }
    return strange > STRANGE_SHARE * total;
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
    return has_strangers(partition, sampled, count) ? partition_relocate(run, partition, loose, &random)
                                                    : STATUS_OK;
}

static Status solve(const Run *run, Partition *partition, const KmeansParams *params) {
    size_t rows = partition->matrix->rows;
    size_t searched = kmeans_search_rows(rows, partition->k, matrix_is_sparse(partition->matrix));
    if (params->search_rows && rows >= 2 * params->search_rows)
        searched = params->search_rows;
    KmeansParams loose = *params;
    loose.tolerance = fmax(params->tolerance, SEARCH_TOLERANCE);
    if (searched == rows)
        TRY(search_restarts(run, partition, &loose));
    else
        TRY(start_from_sample(run, partition, params, &loose,
                              rows / GROWTH < 2 * searched ? searched : rows / GROWTH));
    TRY(partition_settle(run, partition, params, INFINITY));
    run_progress(run, 1);
    return STATUS_OK;
}

Status kmeans_fit(const Run *run, Arena *arena, const Matrix *matrix, size_t k, bool angular,
                  const KmeansParams *params, Kmeans *kmeans) {
    SCOPED(arena_free) Arena scratch = {0};
    KmeansParams settled = *params;
    Shape shape = matrix_shape(matrix, k);
    kmeans_settle(&settled, &shape);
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
