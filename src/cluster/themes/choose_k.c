/* Merges clusters down from the most allowed, letting them settle on each rung. Their stability under short
 * walks on the neighbour graph peaks where themes stop being cut apart. That peak is often a plateau, on
 * which the words decide: more clusters must tell enough more about them. */
#include "choose_k.h"

#include "graph.h"
#include "incremental_kmeans.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "multinomial_em.h"

#include <math.h>

enum { DESCENTS = 2, FIRST_PASSES = 10, RUNG_PASSES = 2, RUNG_DIVISOR = 12, FIRST_STREAM = 1000, STEPS = 3 };

/* In units of stability: a nat saved on a word, and a nat of ln k. */
static const double WORTH_OF_INFORMATION = 0.6, COST_OF_CLUSTERS = 0.12;

/* With this many rows that cost is halved, since so few repeat too little to show what a cluster tells. */
static const double FEW_ROWS = 300;

/* Where no rung is this stable, themes run into each other and a broad cluster is an arbitrary mixture of
 * them. The graph is then trusted less, and the words lead to finer clusters. */
static const double CLEAR_STABILITY = 0.45, LEAST_TRUST = 0.2;

/* There no one k stands out either, and averaging over a range of them keeps chance from choosing. */
static const double BLUR_OF_K = 0.6;

typedef struct {
    size_t k;
    double stability, information;
} Rung;

typedef struct {
    const Run *run;
    const Space *space;
    size_t max_k, count;
    Strolls strolls;
    Rung *rungs; /* [DESCENTS][count], from the top */
} Ladder;

static size_t rung_below(size_t k) {
    return k - max_size(1, k / RUNG_DIVISOR);
}

static Status descend(void *context, Chunk chunk) {
    const Ladder *ladder = context;
    const Run *run = ladder->run;
    const Space *space = ladder->space;
    SCOPED(arena_free) Arena scratch = {0};
    Ascent ascent;
    TRY(ascent_create_random(&scratch, &space->points, ladder->max_k,
                             random_stream(run->seed, FIRST_STREAM + chunk.index), &ascent));
    for (size_t i = 0; i < ladder->count; i++) {
        Rung *rung = &ladder->rungs[chunk.index * ladder->count + i];
        if (i > 0)
            TRY(ascent_merge(run, &ascent, rung_below(ascent.k)));
        TRY(ascent_settle(run, &ascent, i > 0 ? RUNG_PASSES : FIRST_PASSES));
        rung->k = ascent.k;
        TRY(graph_stability(&ladder->strolls, ascent.labels, ascent.k, &rung->stability));
        if (space->terms.columns > 0)
            TRY(wording_information(&space->terms, ascent.labels, ascent.k, &rung->information));
        run_progress(run, (double)i / (double)ladder->count);
    }
    return STATUS_OK;
}

/* Over the descents, and over the rungs within about `width` of this one in ln k. */
static Rung mean_rung(const Ladder *ladder, size_t i, double width) {
    Rung mean = {ladder->rungs[i].k};
    double total = 0;
    for (const Rung *rung = ladder->rungs; rung < ladder->rungs + DESCENTS * ladder->count; rung++) {
        double distance = fabs(log((double)rung->k / (double)mean.k));
        /* The rungs crowd together as k grows, and must not outvote the lower ones by their number. */
        double span = (double)(rung->k - rung_below(rung->k)) / (double)rung->k;
        double weight = span * (distance == 0 ? 1 : distance < width ? 1 - distance / width : 0);
        mean.stability += weight * rung->stability;
        mean.information += weight * rung->information;
        total += weight;
    }
    return (Rung){mean.k, mean.stability / total, mean.information / total};
}

static double trust_in_graph(const Ladder *ladder) {
    double trust = LEAST_TRUST;
    for (size_t i = 0; i < ladder->count; i++)
        trust = fmax(trust, pow(mean_rung(ladder, i, 0).stability / CLEAR_STABILITY, 3));
    return fmin(trust, 1);
}

static double merit_of(const Ladder *ladder, size_t i, size_t k, double trust) {
    Rung rung = mean_rung(ladder, i, BLUR_OF_K * (1 - trust));
    if (ladder->space->terms.columns == 0)
        return rung.stability;
    double rows = (double)ladder->space->terms.rows, gain = WORTH_OF_INFORMATION * rung.information;
    double cost = trust * COST_OF_CLUSTERS * rows / (rows + FEW_ROWS) * log((double)k);
    /* Beside vectors the words may be beside the point, so their silence is no reason for fewer clusters. */
    return trust * rung.stability + (ladder->space->vector_mean ? fmax(gain - cost, 0) : gain - cost);
}

Status ladder_choose_k(const Run *run, Arena *arena, const Space *space, size_t max_k, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    Ladder ladder = {run, space, max_k};
    for (size_t k = max_k; k >= 2; k = rung_below(k))
        ladder.count++;
    TRY(ALLOC(&scratch, ladder.rungs, DESCENTS * ladder.count));
    TRY(graph_stroll(run, &scratch, &space->walk, STEPS, &ladder.strolls));
    TRY(parallel_for(run, DESCENTS, 1, descend, &ladder));
    TRY(ALLOC(arena, fit->trials, ladder.count));
    fit->trial_count = ladder.count;
    double trust = trust_in_graph(&ladder);
    for (size_t i = 0, k = max_k; i < ladder.count; i++, k = rung_below(k)) {
        Trial *trial = &fit->trials[ladder.count - 1 - i];
        *trial = (Trial){.k = k, .figures = fit->figures};
        trial->figures.merit = merit_of(&ladder, i, k, trust);
        if (i == 0 || trial->figures.merit >= fit->figures.merit) {
            fit->figures.merit = trial->figures.merit;
            fit->k = k;
        }
    }
    return STATUS_OK;
}
