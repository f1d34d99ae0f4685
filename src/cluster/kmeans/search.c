/* Starts race. Settling a start costs a tenth of relocating its centres and foretells how that will end, so
 * every start settles and only the best few go on. A start is known by its number, from which it is made
 * again, so the heat keeps no labels. */
#include "partition.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

/* Of the progress shown. */
static const double HEAT_SHARE = 0.4;

typedef struct {
    int32_t *labels;
    double objective;
    size_t place; /* SIZE_MAX while there is none */
} Best;

typedef struct {
    const Run *run;
    const Partition *like;
    KmeansParams params;
    uint32_t *starts; /* the numbers of those in the race */
    size_t count;
    float *leads; /* [count]: how far below zero each one's objective is */
    Best *bests;  /* one for each worker */
} Race;

static Status search_once(const Run *run, Partition *partition, const KmeansParams *params, size_t start) {
    Random random = random_stream(run->seed, start);
    TRY(partition_seed(run, partition, (KmeansInit)params->init, &random));
    TRY(partition_settle(run, partition, params, INFINITY));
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
    const Race *race = context;
    const Partition *like = race->like;
    SCOPED(arena_free) Arena scratch = {0};
    Partition partition;
    TRY(partition_create(&scratch, like->matrix, like->k, like->angular, &partition));
    TRY(search_once(race->run, &partition, &race->params, race->starts[chunk.index]));
    Best found = {partition.labels, partition_objective(&partition), chunk.index};
    race->leads[chunk.index] = (float)-found.objective;
    keep_better(&race->bests[chunk.worker], &found, like->matrix->rows);
    run_progress(race->run, (double)chunk.index / (double)race->count);
    return STATUS_OK;
}

/* Leaves the winner's labels in the partition. */
static Status run_race(Race *race, Partition *partition) {
    const Run *run = race->run;
    for (size_t worker = 0; worker < run_threads(run); worker++)
        race->bests[worker].place = SIZE_MAX;
    /* Without room for several at once they take turns, and each has all the threads. */
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t workers = min_size(run_threads(run), race->count);
    Run turns = *run;
    if (run->memory_budget && workers * kmeans_memory(&race->params, &shape) > run->memory_budget)
        turns.pool = NULL;
    TRY(parallel_for(&turns, race->count, 1, run_start, race));
    Best best = {partition->labels, .place = SIZE_MAX};
    for (size_t worker = 0; worker < run_threads(run); worker++)
        keep_better(&best, &race->bests[worker], partition->matrix->rows);
    return STATUS_OK;
}

Status partition_search(const Run *run, Partition *partition, const KmeansParams *params) {
    if (params->restarts == 1)
        return search_once(run, partition, params, 0);
    SCOPED(arena_free) Arena scratch = {0};
    Run final = *run;
    Race race = {&final, partition, *params, .count = params->restarts};
    TRY(all_rows(&scratch, race.count, &race.starts));
    TRY(ALLOC(&scratch, race.leads, race.count));
    TRY(ALLOC(&scratch, race.bests, run_threads(run)));
    for (size_t worker = 0; worker < run_threads(run); worker++)
        TRY(ALLOC(&scratch, race.bests[worker].labels, partition->matrix->rows));
    Shape shape = matrix_shape(partition->matrix, partition->k);
    size_t finalists = kmeans_finalists(race.count, &shape);
    if (finalists < race.count && params->patience > 0) {
        Run first = run_stage(run, NULL, 0, HEAT_SHARE);
        Race heat = race;
        heat.run = &first;
        heat.params.patience = 0;
        TRY(run_race(&heat, partition));
        TRY(sort_descending(race.leads, race.count, race.starts));
        race.count = finalists;
        final = run_stage(run, NULL, HEAT_SHARE, 1);
    }
    TRY(run_race(&race, partition));
    return partition_rebuild(run, partition);
}
