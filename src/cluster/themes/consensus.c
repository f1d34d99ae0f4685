/* Votes are combined by clustering their one-hot codes (Topchy, Jain and Punch, 2005). */
#include "consensus.h"

#include "incremental_kmeans.h"
#include "kindred/base/parallel.h"
#include "multinomial_em.h"

#include <math.h>
#include <string.h>

enum { STARTS = 6, PASSES = 20, SPARE_PASSES = 6, MANY_CLUSTERS = 256 };

typedef struct {
    const Run *run;
    const Space *space;
    size_t k, starts, votes_a_start;
    Matrix votes;        /* sparse [rows][votes * k] */
    int32_t *candidates; /* [starts][rows] */
    double objectives[STARTS];
} Ballot;

static void record_vote(Ballot *ballot, size_t vote, const int32_t *labels) {
    Matrix *votes = &ballot->votes;
    for (size_t row = 0; row < votes->rows; row++)
        votes->indices[votes->starts[row] + vote] = (uint32_t)(vote * ballot->k + labels[row]);
}

static Status cast_votes(void *context, Chunk chunk) {
    Ballot *ballot = context;
    const Run *run = ballot->run;
    const Matrix *points = &ballot->space->points;
    SCOPED(arena_free) Arena scratch = {0};
    Ascent ascent;
    /* Merging down from too many clusters finds the small themes that a start with just enough lumps. */
    size_t spare = chunk.index % 2 && ballot->k <= MANY_CLUSTERS ? ballot->k / 2 + 1 : 0;
    TRY(ascent_create_random(&scratch, points, ballot->k + spare, random_stream(run->seed, chunk.index + 1),
                             &ascent));
    if (spare) {
        TRY(ascent_settle(run, &ascent, SPARE_PASSES));
        TRY(ascent_merge(run, &ascent, ballot->k));
    }
    TRY(ascent_settle(run, &ascent, PASSES));
    record_vote(ballot, chunk.index * ballot->votes_a_start, ascent.labels);
    memcpy(ballot->candidates + chunk.index * points->rows, ascent.labels, points->rows * sizeof(int32_t));
    if (ballot->votes_a_start > 1) {
        TRY(wording_refine(run, ballot->space, ballot->k, ascent.labels));
        record_vote(ballot, chunk.index * ballot->votes_a_start + 1, ascent.labels);
    }
    run_progress(run, (double)chunk.end / (double)(ballot->starts + 1));
    return STATUS_OK;
}

static Status reconcile(void *context, Chunk chunk) {
    Ballot *ballot = context;
    SCOPED(arena_free) Arena scratch = {0};
    Ascent ascent;
    int32_t *labels = ballot->candidates + chunk.index * ballot->votes.rows;
    TRY(ascent_create(&scratch, &ballot->votes, ballot->k, labels, &ascent));
    TRY(ascent_settle(ballot->run, &ascent, PASSES));
    ballot->objectives[chunk.index] = ascent_objective(&ascent);
    return STATUS_OK;
}

static Status ballot_allocate(Arena *arena, Ballot *ballot) {
    size_t rows = ballot->space->points.rows, count = ballot->starts * ballot->votes_a_start;
    Matrix *votes = &ballot->votes;
    TRY(matrix_create_even(arena, rows, count, count * ballot->k, votes));
    for (size_t entry = 0; entry < rows * count; entry++)
        votes->values[entry] = 1 / sqrtf((float)count);
    return ALLOC(arena, ballot->candidates, ballot->starts * rows);
}

size_t consensus_starts(size_t k) {
    return k > MANY_CLUSTERS ? 2 : STARTS;
}

Status consensus_find(const Run *run, const Space *space, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    bool only_text = space->terms.columns > 0 && !space->vector_mean;
    Ballot ballot = {run, space, k, consensus_starts(k), only_text ? 2 : 1};
    TRY(ballot_allocate(&scratch, &ballot));
    TRY(parallel_for(run, ballot.starts, 1, cast_votes, &ballot));
    TRY(parallel_for(run, ballot.starts, 1, reconcile, &ballot));
    size_t best = 0, rows = space->points.rows;
    for (size_t start = 1; start < ballot.starts; start++)
        best = ballot.objectives[start] > ballot.objectives[best] ? start : best;
    memcpy(labels, ballot.candidates + best * rows, rows * sizeof *labels);
    return STATUS_OK;
}
