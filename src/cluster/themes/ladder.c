/* Merges clusters down from the most allowed, letting them settle on each rung. A rung's merit is the
 * stability of its clusters under short walks on the neighbour graph, which peaks where themes stop being cut
 * apart. That peak is often a plateau, on which the words decide: more clusters must tell enough more about
 * them. */
#include "ladder.h"

#include "ascent.h"
#include "graph.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "wording.h"

#include <math.h>

enum { DESCENTS = 2, FIRST_PASSES = 10, RUNG_PASSES = 2, RUNG_DIVISOR = 12, FIRST_STREAM = 1000, STEPS = 3 };

/* What a nat saved on a word is worth in stability, and how many must be saved for each nat of ln k. */
static const double WORTH_OF_INFORMATION = 0.6, COST_OF_CLUSTERS = 0.2;

/* With this many rows that cost is halved: few rows show little of what a cluster could tell. */
static const double FEW_ROWS = 1500;

typedef struct {
    const Run *run;
    const Space *space;
    size_t max_k, rungs;
    Strolls strolls;
    double *merits; /* [DESCENTS][rungs], from the top */
} Ladder;

static size_t rung_below(size_t k) {
    return k - max_size(1, k / RUNG_DIVISOR);
}

static Status measure_merit(const Ladder *ladder, const Ascent *ascent, double *merit) {
    const Space *space = ladder->space;
    TRY(graph_stability(&ladder->strolls, ascent->labels, ascent->k, merit));
    if (space->terms.columns == 0)
        return STATUS_OK;
    double information;
    TRY(wording_information(&space->terms, ascent->labels, ascent->k, &information));
    double rows = (double)space->terms.rows, cost = COST_OF_CLUSTERS * rows / (rows + FEW_ROWS);
    *merit += WORTH_OF_INFORMATION * (information - cost * log((double)ascent->k));
    return STATUS_OK;
}

static Status descend(void *context, Chunk chunk) {
    const Ladder *ladder = context;
    const Run *run = ladder->run;
    SCOPED(arena_free) Arena scratch = {0};
    Ascent ascent;
    TRY(ascent_create_random(&scratch, &ladder->space->points, ladder->max_k,
                             random_stream(run->seed, FIRST_STREAM + chunk.index), &ascent));
    for (size_t rung = 0; rung < ladder->rungs; rung++) {
        if (rung > 0)
            TRY(ascent_merge(run, &ascent, rung_below(ascent.k)));
        TRY(ascent_settle(run, &ascent, rung > 0 ? RUNG_PASSES : FIRST_PASSES));
        TRY(measure_merit(ladder, &ascent, &ladder->merits[chunk.index * ladder->rungs + rung]));
        run_progress(run, (double)rung / (double)ladder->rungs);
    }
    return STATUS_OK;
}

Status ladder_choose_k(const Run *run, Arena *arena, const Space *space, size_t max_k, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    Ladder ladder = {run, space, max_k};
    for (size_t k = max_k; k >= 2; k = rung_below(k))
        ladder.rungs++;
    TRY(ALLOC(&scratch, ladder.merits, DESCENTS * ladder.rungs));
    TRY(graph_stroll(run, &scratch, &space->walk, STEPS, &ladder.strolls));
    TRY(parallel_for(run, DESCENTS, 1, descend, &ladder));
    TRY(ALLOC(arena, fit->trials, ladder.rungs));
    fit->trial_count = ladder.rungs;
    Figures best = fit->figures;
    for (size_t rung = 0, k = max_k; rung < ladder.rungs; rung++, k = rung_below(k)) {
        Trial *trial = &fit->trials[ladder.rungs - 1 - rung];
        *trial = (Trial){.k = k, .figures = fit->figures};
        trial->figures.merit = 0;
        for (size_t descent = 0; descent < DESCENTS; descent++)
            trial->figures.merit += ladder.merits[descent * ladder.rungs + rung] / DESCENTS;
        if (rung == 0 || trial->figures.merit >= best.merit) {
            best = trial->figures;
            fit->k = k;
        }
    }
    fit->figures = best;
    return STATUS_OK;
}
