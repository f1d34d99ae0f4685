/* Consensus clustering: the partitions of several starts are combined by clustering their one-hot codes
 * (Topchy, Jain and Punch, 2005). */
#include "themes.h"

#include "incremental_kmeans.h"
#include "kindred/base/parallel.h"

#include <math.h>
#include <string.h>

enum { STARTS = 6, PASSES = 20, SPARE_PASSES = 6, MANY_CLUSTERS = 256 };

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

static Status cast_votes(void *context, Chunk chunk) {
    Ensemble *ensemble = context;
    const Run *run = ensemble->run;
    const Matrix *points = &ensemble->embedding->points;
    SCOPED(arena_free) Arena scratch = {0};
    IncrementalKmeans kmeans;
    /* Merging down from too many clusters finds the small themes that a start with just enough lumps. */
    size_t spare = chunk.index % 2 && ensemble->k <= MANY_CLUSTERS ? ensemble->k / 2 + 1 : 0;
    TRY(incremental_create_random(&scratch, points, ensemble->k + spare,
                                  random_stream(run->seed, chunk.index + 1), &kmeans));
    if (spare) {
        TRY(incremental_converge(run, &kmeans, SPARE_PASSES));
        TRY(incremental_merge(run, &kmeans, ensemble->k));
    }
    TRY(incremental_converge(run, &kmeans, PASSES));
    record_vote(ensemble, chunk.index * ensemble->votes_a_start, kmeans.labels);
    memcpy(ensemble->candidates + chunk.index * points->rows, kmeans.labels, points->rows * sizeof(int32_t));
    if (ensemble->votes_a_start > 1) {
        TRY(multinomial_refine(run, ensemble->embedding, ensemble->k, kmeans.labels));
        record_vote(ensemble, chunk.index * ensemble->votes_a_start + 1, kmeans.labels);
    }
    run_progress(run, (double)chunk.end / (double)(ensemble->starts + 1));
    return STATUS_OK;
}

static Status reconcile(void *context, Chunk chunk) {
    Ensemble *ensemble = context;
    SCOPED(arena_free) Arena scratch = {0};
    IncrementalKmeans kmeans;
    int32_t *labels = ensemble->candidates + chunk.index * ensemble->votes.rows;
    TRY(incremental_create(&scratch, &ensemble->votes, ensemble->k, labels, &kmeans));
    TRY(incremental_converge(ensemble->run, &kmeans, PASSES));
    ensemble->objectives[chunk.index] = incremental_objective(&kmeans);
    return STATUS_OK;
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
    TRY(parallel_for(run, ensemble.starts, 1, reconcile, &ensemble));
    size_t best = 0, rows = embedding->points.rows;
    for (size_t start = 1; start < ensemble.starts; start++)
        best = ensemble.objectives[start] > ensemble.objectives[best] ? start : best;
    memcpy(labels, ensemble.candidates + best * rows, rows * sizeof *labels);
    return STATUS_OK;
}
