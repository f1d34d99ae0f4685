/* Fits each k of a plan and keeps the best. Fits run side by side, each in an arena of its own that is freed
 * as soon as a better one is known, so a sweep holds little more than the fits that are running. */
#include "clustering_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <math.h>
#include <pthread.h>

/* The share of a fit's progress that comes before its measuring. */
static const double FITTING = 0.9;

/* Without a likelihood, BIC and AICc take each column's variance to be 1. Under this, a choice of the
 * smallest k says little. */
static const double SMALL_VARIANCE = 0.1;

typedef struct {
    Arena arena;
    Warnings warnings;
    Clustering clustering;
    size_t k;
} Candidate;

typedef struct {
    Run run;
    Arena *arena;
    const ClusteringSpec *spec;
    const Features *features;
    KPlan plan;
    size_t silhouette_sample;
    size_t effective_rows; /* if the plan is penalized */
    bool side_by_side;
    Tree tree;

    const size_t *batch;
    size_t batch_size, started;

    pthread_mutex_t lock; /* over the arena and all that follows */
    Trial trials[MOST_KS];
    size_t trial_count;
    Candidate best;
} Sweep;

/* Higher is better, and undefined is worst. */
static double score(const Figures *figures, const KPlan *plan) {
    double scores[] = {
        [CRITERION_SILHOUETTE] = plan->penalized ? figures->merit : figures->silhouette,
        [CRITERION_BIC] = -figures->bic,
        [CRITERION_AICC] = -figures->aicc,
        [CRITERION_BAYES_FACTOR] = figures->log_bayes_factor,
    };
    return isnan(scores[plan->criterion]) ? -INFINITY : scores[plan->criterion];
}

static Status fit_candidate(const Sweep *sweep, Run run, Candidate *candidate) {
    const ClusteringSpec *spec = sweep->spec;
    Arena *arena = &candidate->arena;
    run.warnings = &candidate->warnings;
    FitInput input = {sweep->features,
                      candidate->k,
                      spec->params,
                      spec->groups,
                      sweep->tree.leaves ? &sweep->tree : NULL,
                      spec->guides.count ? &spec->guides : NULL};
    Fit fit = fit_blank(arena);
    Run fitting = run_stage(&run, NULL, 0, FITTING);
    TRY(spec->algorithm->fit(&fitting, arena, &input, &fit));
    Run measuring = run_stage(&run, sweep->plan.count == 1 ? "measuring" : NULL, FITTING, 1);
    TRY(clustering_finish(&measuring, arena, sweep->features, &fit, spec->algorithm->angular,
                          sweep->silhouette_sample, &candidate->clustering));
    size_t found = candidate->clustering.fit.k;
    Figures *figures = &candidate->clustering.fit.figures;
    if (sweep->plan.penalized)
        figures->merit = penalized_silhouette(figures->silhouette, found, sweep->effective_rows);
    if (found < candidate->k && !sweep->plan.automatic)
        run_warn(&run, "%zu clusters were asked for, but the documents fall into only %zu.", candidate->k,
                 found);
    return STATUS_OK;
}

/* Leaves the worse of the candidate and the best so far in `candidate`. */
static Status record(Sweep *sweep, Candidate *candidate) {
    const Fit *fit = &candidate->clustering.fit;
    TRY(clustering_trial(sweep->arena, &candidate->clustering, candidate->k,
                         &sweep->trials[sweep->trial_count]));
    if (sweep->spec->algorithm->hierarchical && !sweep->tree.leaves) {
        sweep->tree = fit->tree;
        arena_absorb(sweep->arena, &candidate->arena);
    }
    double own = score(&fit->figures, &sweep->plan);
    double best = score(&sweep->best.clustering.fit.figures, &sweep->plan);
    if (sweep->trial_count++ == 0 || own > best || (own == best && candidate->k < sweep->best.k)) {
        Candidate beaten = sweep->best;
        sweep->best = *candidate;
        *candidate = beaten;
    }
    return STATUS_OK;
}

static Status try_one(void *context, Chunk chunk) {
    Sweep *sweep = context;
    /* The largest first, so that no core is left with a long fit at the end. */
    Candidate candidate = {.k = sweep->batch[sweep->batch_size - 1 - chunk.index]};
    double place = (double)(sweep->started + chunk.index), count = (double)sweep->plan.count;
    Run run = run_stage(&sweep->run, NULL, fmin(place / count, 1), fmin((place + 1) / count, 1));
    Status status = fit_candidate(sweep, run, &candidate);
    if (status == STATUS_OK) {
        pthread_mutex_lock(&sweep->lock);
        status = record(sweep, &candidate);
        pthread_mutex_unlock(&sweep->lock);
    }
    arena_free(&candidate.arena);
    return status;
}

static Status try_batch(Sweep *sweep, const size_t *ks, size_t count) {
    Run run = sweep->run;
    if (!sweep->side_by_side)
        run.pool = NULL;
    sweep->batch = ks;
    sweep->batch_size = count;
    sweep->started = sweep->trial_count;
    return parallel_for(&run, count, 1, try_one, sweep);
}

static Status try_until_worse(Sweep *sweep, size_t count) {
    const KPlan *plan = &sweep->plan;
    double last = -INFINITY;
    for (size_t step = 0, drops = 0; step < count && drops < plan->drops_allowed; step++) {
        TRY(try_batch(sweep, plan->ks + step, 1));
        double reached = score(&sweep->trials[sweep->trial_count - 1].figures, plan);
        drops = reached > last ? 0 : drops + 1;
        last = reached;
    }
    return STATUS_OK;
}

/* Halves the gaps on either side of the best k until there are none. */
static Status refine_best_k(Sweep *sweep) {
    for (;;) {
        size_t best = sweep->best.k, below = 0, above = SIZE_MAX, ks[2], count = 0;
        for (size_t i = 0; i < sweep->trial_count; i++) {
            size_t k = sweep->trials[i].k;
            below = k < best ? max_size(below, k) : below;
            above = k > best ? min_size(above, k) : above;
        }
        if (below > 0 && best - below > 1)
            ks[count++] = (below + best) / 2;
        if (above < SIZE_MAX && above - best > 1)
            ks[count++] = (best + above) / 2;
        if (count == 0)
            return STATUS_OK;
        TRY(try_batch(sweep, ks, count));
    }
}

static Status search(Sweep *sweep) {
    const KPlan *plan = &sweep->plan;
    size_t count = plan->count;
    if (sweep->spec->algorithm->hierarchical)
        TRY(try_batch(sweep, plan->ks + --count, 1));
    TRY(plan->drops_allowed ? try_until_worse(sweep, count) : try_batch(sweep, plan->ks, count));
    return plan->automatic && plan->criterion != CRITERION_BAYES_FACTOR ? refine_best_k(sweep) : STATUS_OK;
}

/* So small a sum of squares seldom falls by enough to pay for another centre. */
static bool variance_is_too_small(const Sweep *sweep) {
    const Clustering *best = &sweep->best.clustering;
    const Figures *figures = &best->fit.figures;
    double total_ss = figures->within_ss / (1 - figures->between_ss_ratio);
    return (sweep->plan.criterion == CRITERION_BIC || sweep->plan.criterion == CRITERION_AICC) &&
           isnan(figures->log_likelihood) &&
           total_ss < SMALL_VARIANCE * (double)sweep->features->rows * (double)best->centers.columns;
}

static Status conclude(const Sweep *sweep, Clustering *clustering) {
    const KPlan *plan = &sweep->plan;
    const Candidate *best = &sweep->best;
    *clustering = best->clustering;
    clustering->fit.state.arena = sweep->arena;
    for (size_t i = 0; i < best->warnings.count; i++)
        run_warn(&sweep->run, "%s", best->warnings.items[i]);
    if (plan->count == 1)
        return STATUS_OK;
    clustering->criterion = (int)plan->criterion;
    clustering->fit.trial_count = sweep->trial_count;
    TRY(COPY(sweep->arena, clustering->fit.trials, sweep->trials, sweep->trial_count));
    clustering_choose_trial(clustering, best->k);
    const char *criterion = criterion_names[plan->criterion];
    if (score(&clustering->fit.figures, plan) == -INFINITY)
        run_warn(&sweep->run, "`%s` is undefined for every k, so the smallest was taken.", criterion);
    else if (best->k == plan->ks[0] && variance_is_too_small(sweep))
        run_warn(&sweep->run,
                 "`%s` chose the smallest k tried. It assumes a variance of 1 in each column, and these "
                 "features have far less, as TF-IDF and embeddings do. Use the criterion `silhouette`.",
                 criterion);
    else if (best->k == plan->ks[plan->count - 1])
        run_warn(&sweep->run, "The best k by `%s`, %zu, is the largest tried, so a larger one may be better.",
                 criterion, best->k);
    return STATUS_OK;
}

Status clustering_fit(const Run *run, Arena *arena, const ClusteringSpec *spec, const Features *features,
                      Clustering *clustering) {
    Shape shape = shape_of(features);
    TRY(clustering_check(spec, &shape, run->memory_budget));
    Sweep sweep = {run_stage(run, "clustering", 0, 1),
                   arena,
                   spec,
                   features,
                   clustering_plan(spec, &shape),
                   spec->silhouette_sample,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    shape.k = sweep.plan.ks[sweep.plan.count - 1];
    shape.searching = sweep.plan.automatic;
    if (spec->algorithm->settle)
        spec->algorithm->settle(spec->params, &shape);
    if (!sweep.silhouette_sample && sweep.plan.count > 1 && sweep.plan.criterion == CRITERION_SILHOUETTE)
        sweep.silhouette_sample = SILHOUETTE_DEFAULT_SAMPLE;
    if (sweep.plan.penalized)
        sweep.effective_rows = effective_rows(features);
    size_t held = min_size(run_threads(run), sweep.plan.count) + 1;
    sweep.side_by_side = !run->memory_budget || held * clustering_memory(spec, &shape) <= run->memory_budget;

    Status status = search(&sweep);
    arena_absorb(arena, &sweep.best.arena);
    pthread_mutex_destroy(&sweep.lock);
    return status == STATUS_OK ? conclude(&sweep, clustering) : status;
}
