/* Restarts. Converging costs a tenth of relocating centres and predicts how that will end, so every start
 * converges and only the best few are relocated. Those are made again from their seeds, so the first round
 * keeps no labels. */
#include "partition.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

/* Of the progress shown. */
static const double SCREENING_SHARE = 0.4;

typedef struct {
    int32_t *labels;
    double objective;
    size_t place; /* SIZE_MAX while there is none */
} Best;

typedef struct {
    const Run *run;
    const Partition *like;
    KmeansParams params;
    uint32_t *starts; /* the numbers of the starts in this round */
    size_t count;
    float *leads; /* [count]: each one's objective, negated for sorting */
    Best *bests;  /* one for each worker */
} Restarts;

static Status search_once(const Run *run, Partition *partition, const KmeansParams *params, size_t start) {
    Random random = random_stream(run->seed, start);
    TRY(partition_init(run, partition, (KmeansInit)params->init, &random));
    TRY(partition_hartigan(run, partition, params, INFINITY));
    return partition_relocate(run, partition, params, &random);
}

static void keep_better(Best *best, const Best *other, size_t rows) {
    if (other->place == SIZE_MAX)
        return;
    if (best->place != SIZE_MAX && !(other->objective < best->objective) &&
        !(other->objective == best->objective && other->place < best->place))
        return;
    memcpy(best->labels, other->labels, rows * sizeof *best->labels);
    *best = (Best){best->labels, other->objective, other->place};
}

static Status run_start(void *context, Chunk chunk) {
    const Restarts *restarts = context;
    const Partition *like = restarts->like;
    SCOPED(arena_free) Arena scratch = {0};
    Partition partition;
    TRY(partition_create(&scratch, like->matrix, like->k, like->angular, &partition));
    TRY(search_once(restarts->run, &partition, &restarts->params, restarts->starts[chunk.index]));
    Best found = {partition.labels, partition_objective(&partition), chunk.index};
    restarts->leads[chunk.index] = (float)-found.objective;
    keep_better(&restarts->bests[chunk.worker], &found, like->matrix->rows);
    run_progress(restarts->run, (double)chunk.index / (double)restarts->count);
    return STATUS_OK;
}

/* Leaves the winner's labels in the partition. */
static Status run_restarts(Restarts *restarts, Partition *partition) {
    const Run *run = restarts->run;
    for (size_t worker = 0; worker < run_threads(run); worker++)
        restarts->bests[worker].place = SIZE_MAX;
    /* Without room for several at once they take turns, and each has all the threads. */
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t workers = min_size(run_threads(run), restarts->count);
    Run turns = *run;
    if (run->memory_budget && workers * kmeans_memory(&restarts->params, &shape) > run->memory_budget)
        turns.pool = NULL;
    TRY(parallel_for(&turns, restarts->count, 1, run_start, restarts));
    Best best = {partition->labels, .place = SIZE_MAX};
    for (size_t worker = 0; worker < run_threads(run); worker++)
        keep_better(&best, &restarts->bests[worker], partition->matrix->rows);
    return STATUS_OK;
}

Status partition_best_restart(const Run *run, Partition *partition, const KmeansParams *params) {
    if (params->restarts == 1)
        return search_once(run, partition, params, 0);
    SCOPED(arena_free) Arena scratch = {0};
    Run final = *run;
    Restarts restarts = {&final, partition, *params, .count = params->restarts};
    TRY(all_rows(&scratch, restarts.count, &restarts.starts));
    TRY(ALLOC(&scratch, restarts.leads, restarts.count));
    TRY(ALLOC(&scratch, restarts.bests, run_threads(run)));
    for (size_t worker = 0; worker < run_threads(run); worker++)
        TRY(ALLOC(&scratch, restarts.bests[worker].labels, partition->matrix->rows));
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t finalists = kmeans_finalists(restarts.count, &shape);
    if (finalists < restarts.count && params->patience > 0) {
        Run first = run_stage(run, NULL, 0, SCREENING_SHARE);
        Restarts screening = restarts;
        screening.run = &first;
        screening.params.patience = 0;
        TRY(run_restarts(&screening, partition));
        TRY(sort_descending(restarts.leads, restarts.count, restarts.starts));
        restarts.count = finalists;
        final = run_stage(run, NULL, SCREENING_SHARE, 1);
    }
    TRY(run_restarts(&restarts, partition));
    return partition_rebuild(run, partition);
}
