/* Consensus clustering: the partitions of several starts are combined by clustering their one-hot codes
 * (Topchy, Jain and Punch, 2005). */
#include "themes.h"

#include "incremental_kmeans.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>
#include <string.h>

enum { STARTS = 6, PASSES = 20, SPARE_PASSES = 6, MANY_CLUSTERS = 256 };

/* Clusters take shape as well in this many rows as in all, which then need only a few passes. */
enum { SEARCHED_A_CLUSTER = 150, LEAST_SEARCHED = 6000, EXTENDING_PASSES = 2 };

typedef struct {
    const Run *run;
    const Embedding *embedding;
    size_t k, starts, votes_a_start;
    Matrix votes;        /* sparse [rows][votes * k] */
    int32_t *candidates; /* [starts][rows] */
    double objectives[STARTS];
} Ensemble;

static void record_vote(Ensemble *ensemble, size_t vote, const int32_t *labels) {
    Matrix *votes = &ensemble->votes;
    for (size_t row = 0; row < votes->rows; row++)
        votes->indices[votes->starts[row] + vote] = (uint32_t)(vote * ensemble->k + labels[row]);
}

/* All of them, if leaving some out would not repay those passes. */
static size_t rows_to_search(size_t rows, size_t k) {
    size_t enough = max_size(LEAST_SEARCHED, SEARCHED_A_CLUSTER * k);
    return 3 * enough <= 2 * rows ? enough : rows;
}

/* Each start searches a different stretch of the rows. */
static Status make_start(const Ensemble *ensemble, size_t start, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    const Run *run = ensemble->run;
    const Matrix *points = &ensemble->embedding->points;
    size_t k = ensemble->k, rows = rows_to_search(points->rows, k);
    Matrix part = {rows, points->columns,
                   matrix_row(points, (points->rows - rows) * start / (ensemble->starts - 1))};
    IncrementalKmeans kmeans;
    /* Merging down from too many clusters finds the small themes that a start with just enough lumps. */
    size_t spare = start % 2 && k <= MANY_CLUSTERS ? k / 2 + 1 : 0;
    TRY(incremental_create_random(&scratch, &part, k + spare, random_stream(run->seed, start + 1), &kmeans));
    if (spare) {
        TRY(incremental_converge(run, &kmeans, SPARE_PASSES));
        TRY(incremental_merge(run, &kmeans, k));
    }
    TRY(incremental_converge(run, &kmeans, PASSES));
    if (rows < points->rows)
        return incremental_extend(run, &kmeans, points, labels, EXTENDING_PASSES);
    memcpy(labels, kmeans.labels, rows * sizeof *labels);
    return STATUS_OK;
}

static Status cast_votes(void *context, Chunk chunk) {
    Ensemble *ensemble = context;
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = ensemble->votes.rows, vote = chunk.index * ensemble->votes_a_start;
    int32_t *labels = ensemble->candidates + chunk.index * rows, *refined;
    TRY(make_start(ensemble, chunk.index, labels));
    record_vote(ensemble, vote, labels);
    if (ensemble->votes_a_start > 1) {
        TRY(COPY(&scratch, refined, labels, rows));
        TRY(multinomial_refine(ensemble->run, ensemble->embedding, ensemble->k, refined));
        record_vote(ensemble, vote + 1, refined);
    }
    run_progress(ensemble->run, (double)chunk.end / (double)(ensemble->starts + 1));
    return STATUS_OK;
}

/* Clusters the votes of the first `rows`, from labels[rows]. */
static Status reconcile(const Ensemble *ensemble, size_t rows, int32_t *labels, double *objective) {
    SCOPED(arena_free) Arena scratch = {0};
    IncrementalKmeans kmeans;
    Matrix votes = ensemble->votes;
    votes.rows = rows;
    TRY(incremental_create(&scratch, &votes, ensemble->k, labels, &kmeans));
    TRY(incremental_converge(ensemble->run, &kmeans, PASSES));
    *objective = incremental_objective(&kmeans);
    return STATUS_OK;
}

static Status try_candidate(void *context, Chunk chunk) {
    Ensemble *ensemble = context;
    size_t rows = ensemble->votes.rows;
    return reconcile(ensemble, rows_to_search(rows, ensemble->k), ensemble->candidates + chunk.index * rows,
                     &ensemble->objectives[chunk.index]);
}

static Status ensemble_allocate(Arena *arena, Ensemble *ensemble) {
    size_t rows = ensemble->embedding->points.rows, count = ensemble->starts * ensemble->votes_a_start;
    Matrix *votes = &ensemble->votes;
    TRY(matrix_create_fixed_width(arena, rows, count, count * ensemble->k, votes));
    for (size_t entry = 0; entry < rows * count; entry++)
        votes->values[entry] = 1 / sqrtf((float)count);
    return ALLOC(arena, ensemble->candidates, ensemble->starts * rows);
}

size_t consensus_starts(size_t k) {
    return k > MANY_CLUSTERS ? 2 : STARTS;
}

Status consensus_find(const Run *run, const Embedding *embedding, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    Ensemble ensemble = {run, embedding, k, consensus_starts(k), words_count(embedding) ? 2 : 1};
    TRY(ensemble_allocate(&scratch, &ensemble));
    TRY(parallel_for(run, ensemble.starts, 1, cast_votes, &ensemble));
    TRY(parallel_for(run, ensemble.starts, 1, try_candidate, &ensemble));
    size_t best = 0, rows = embedding->points.rows;
    for (size_t start = 1; start < ensemble.starts; start++)
        best = ensemble.objectives[start] > ensemble.objectives[best] ? start : best;
    memcpy(labels, ensemble.candidates + best * rows, rows * sizeof *labels);
    size_t searched = rows_to_search(rows, k);
    if (searched == rows)
        return STATUS_OK;
    memset(labels + searched, 0xff, (rows - searched) * sizeof *labels);
    return reconcile(&ensemble, rows, labels, &ensemble.objectives[best]);
}
