/* Which values of k a sweep tries, and the penalty on silhouettes by which `k: "auto"` compares them. */
#include "clustering_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/features/near_duplicates.h"

#include <math.h>

/* The k that "auto" tries. */
static const size_t K_GRID[] = {2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 65, 80, 100, 125, 160, 200};
/* Where a search cannot stop early it ends at this k, as does the default BIC from this many columns. */
enum { SHORT_GRID_TOP = 50, WIDE_FROM = 48 };

/* Other searches end after this many values in a row that are each worse than the one before. */
enum { BAYES_FACTOR_DROPS = 2, INFORMATION_DROPS = 3 };

/* The most copies that count in effective_rows(). */
enum { COUNTED_COPIES = 20 };

/* Even on rows with no clusters, the silhouette creeps up by about this times k / rows. On many such
 * rows it is level, and the tilt keeps chance from choosing a large k. Silhouettes of text are too small for
 * either correction. */
static const double CREEP = 0.8, TILT = 0.02;

static void plan_add(KPlan *plan, size_t k) {
    size_t place = 0;
    while (place < plan->count && plan->ks[place] < k)
        place++;
    if (plan->count == MOST_KS || (place < plan->count && plan->ks[place] == k))
        return;
    memmove(plan->ks + place + 1, plan->ks + place, (plan->count++ - place) * sizeof k);
    plan->ks[place] = k;
}

/* Silhouettes rise and fall too freely to stop early. On wide rows BIC goes on improving for as long as there
 * are rows to split, so a search that was not asked for by name would outgrow the job. */
static bool takes_short_grid(Criterion criterion, bool named, const Shape *shape) {
    return criterion == CRITERION_SILHOUETTE ||
           (criterion == CRITERION_BIC && !named && shape->columns >= WIDE_FROM);
}

KPlan clustering_plan(const ClusteringSpec *spec, const Shape *shape) {
    const Algorithm *algorithm = spec->algorithm;
    bool named = spec->criterion != OPTION_UNSET;
    KPlan plan = {.criterion = named ? (Criterion)spec->criterion : algorithm->default_criterion};
    for (size_t i = 0; i < spec->k_count; i++)
        plan_add(&plan, spec->ks[i]);
    if (plan.count > 0)
        return plan;
    if (algorithm->k_mode == K_NONE || (algorithm->k_mode == K_OWN && !named)) {
        plan_add(&plan, 0);
        return plan;
    }
    plan.automatic = true;
    plan.penalized = !named && plan.criterion == CRITERION_SILHOUETTE && !source_is_terms(shape->source);
    size_t most = max_size(shape->rows / 2, min_size(shape->rows, 2));
    if (spec->most_k || algorithm->most_k)
        most = min_size(most, spec->most_k ? spec->most_k : algorithm->most_k(spec->params));
    else if (takes_short_grid(plan.criterion, named, shape))
        most = min_size(most, SHORT_GRID_TOP);
    if (plan.criterion != CRITERION_SILHOUETTE)
        plan.drops_allowed =
            plan.criterion == CRITERION_BAYES_FACTOR ? BAYES_FACTOR_DROPS : INFORMATION_DROPS;
    if (plan.criterion == CRITERION_BIC || plan.criterion == CRITERION_AICC)
        plan_add(&plan, 1);
    for (size_t step = 0; step < COUNT_OF(K_GRID) && K_GRID[step] <= most; step++)
        plan_add(&plan, K_GRID[step]);
    if (most < K_GRID[COUNT_OF(K_GRID) - 1])
        plan_add(&plan, max_size(most, 1));
    return plan;
}

/* The distinct rows, plus a few for the copies. Counting every copy would make each value of a column such as
 * age a cluster; counting none would keep a column of few values from having one for each. */
size_t effective_rows(const Features *features) {
    size_t distinct = 1;
    for (size_t row = 1; row < features->rows; row++)
        distinct += !feature_rows_are_equal(features, row, row - 1);
    return min_size(features->rows, distinct + COUNTED_COPIES);
}

double penalized_silhouette(double silhouette, size_t k, size_t rows) {
    return silhouette * pow((double)k, -TILT) - CREEP * (double)k / (double)rows;
}
