/* What can be said of a clustering before it is fitted: which k to try, its memory, and what to refuse. */
#include "driver.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/features/copies.h"

#include <math.h>
#include <stdio.h>

const char *const criterion_names[] = {"silhouette", "bic", "aicc", "bayes_factor", NULL};

/* The k that "auto" tries. */
static const size_t LADDER[] = {2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 65, 80, 100, 125, 160, 200};
enum {
    SHORT_LADDER_TOP = 50,
    WIDE_FROM = 48,
    BAYES_FACTOR_DROPS = 2,
    INFORMATION_DROPS = 3,
    COUNTED_COPIES = 20
};

/* Even on rows with no clusters, the silhouette creeps up by about this for each cluster a row. On many such
 * rows it is level, and the tilt keeps chance from choosing a large k. Text's are too small for either. */
static const double CREEP = 0.8, TILT = 0.02;

Shape matrix_shape(const Matrix *matrix, size_t k) {
    return (Shape){.rows = matrix->rows,
                   .columns = matrix->columns,
                   .stored = matrix_stored(matrix),
                   .sparse = matrix_is_sparse(matrix),
                   .k = k};
}

size_t shape_row_bytes(const Shape *shape) {
    size_t entries = chunk_count(shape->stored, max_size(shape->rows, 1));
    return entries * (sizeof(float) + (shape->sparse ? sizeof(uint32_t) : 0));
}

Shape shape_of(const Features *features) {
    Shape shape = matrix_shape(&features->matrix, 0);
    shape.source = features->source;
    shape.rows = features->rows;
    shape.categories = features->category_count;
    return shape;
}

static void plan_add(Plan *plan, size_t k) {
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
static bool takes_short_ladder(Criterion criterion, bool named, const Shape *shape) {
    return criterion == CRITERION_SILHOUETTE ||
           (criterion == CRITERION_BIC && !named && shape->columns >= WIDE_FROM);
}

Plan clustering_plan(const ClusteringSpec *spec, const Shape *shape) {
    const Algorithm *algorithm = spec->algorithm;
    bool named = spec->criterion != OPTION_UNSET;
    Plan plan = {.criterion = named ? (Criterion)spec->criterion : algorithm->default_criterion};
    for (size_t i = 0; i < spec->k_count; i++)
        plan_add(&plan, spec->ks[i]);
    if (plan.count > 0)
        return plan;
    if (algorithm->k_mode == K_NONE || (algorithm->k_mode == K_OWN && !named)) {
        plan_add(&plan, 0);
        return plan;
    }
    plan.automatic = true;
    plan.discounted = !named && plan.criterion == CRITERION_SILHOUETTE && !source_is_terms(shape->source);
    size_t most = max_size(shape->rows / 2, min_size(shape->rows, 2));
    if (spec->most_k || algorithm->most_k)
        most = min_size(most, spec->most_k ? spec->most_k : algorithm->most_k(spec->params));
    else if (takes_short_ladder(plan.criterion, named, shape))
        most = min_size(most, SHORT_LADDER_TOP);
    if (plan.criterion != CRITERION_SILHOUETTE)
        plan.drops_allowed =
            plan.criterion == CRITERION_BAYES_FACTOR ? BAYES_FACTOR_DROPS : INFORMATION_DROPS;
    if (plan.criterion == CRITERION_BIC || plan.criterion == CRITERION_AICC)
        plan_add(&plan, 1);
    for (size_t rung = 0; rung < COUNT_OF(LADDER) && LADDER[rung] <= most; rung++)
        plan_add(&plan, LADDER[rung]);
    if (most < LADDER[COUNT_OF(LADDER) - 1])
        plan_add(&plan, max_size(most, 1));
    return plan;
}

/* Copies count for little, or every age would be a cluster; but for enough that a few values can each be. */
size_t plan_evidence(const Features *features) {
    size_t distinct = 1;
    for (size_t row = 1; row < features->rows; row++)
        distinct += !feature_rows_are_equal(features, row, row - 1);
    return min_size(features->rows, distinct + COUNTED_COPIES);
}

double plan_merit(double silhouette, size_t k, size_t evidence) {
    return silhouette * pow((double)k, -TILT) - CREEP * (double)k / (double)evidence;
}

static Shape with_largest_k(const ClusteringSpec *spec, const Shape *shape) {
    Plan plan = clustering_plan(spec, shape);
    Shape sized = *shape;
    sized.k = spec->groups ? spec->groups->level_count : plan.ks[plan.count - 1];
    return sized;
}

size_t clustering_memory(const ClusteringSpec *spec, const Shape *shape) {
    Shape sized = with_largest_k(spec, shape);
    size_t sample = min_size(spec->silhouette_sample, shape->rows) * (2 * shape_row_bytes(shape) + 32);
    sample += silhouettes_memory(min_size(spec->silhouette_sample, shape->rows), sized.k);
    size_t means =
        min_size(sized.k * shape->columns, shape->stored) * (shape->sparse ? 2 : 1) * sizeof(float);
    return spec->algorithm->memory(spec->params, &sized) + sample + means + 8 * shape->rows;
}

/* The names whose FLAGs are set, with commas between. */
static const char *list_names(char *text, size_t size, const char *const *names, unsigned flags) {
    *text = 0;
    for (size_t i = 0; names[i]; i++)
        if (flags & FLAG(i))
            snprintf(text + strlen(text), size - strlen(text), "%s%s", *text ? ", " : "", names[i]);
    return text;
}

static Status check_input(const Algorithm *algorithm, const Shape *shape) {
    char names[96];
    const char *const *sources = feature_source_names;
    if (!(algorithm->sources & FLAG(shape->source)))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "features.source",
                          "`%s` cannot cluster the source `%s`. It takes: %s.", algorithm->name,
                          sources[shape->source],
                          list_names(names, sizeof names, sources, algorithm->sources));
    if (shape->categories > 0 && !algorithm->categorical)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "features.fields",
                          "`%s` takes only numeric fields. Leave out the categorical ones, or use `kmodes`.",
                          algorithm->name);
    return STATUS_OK;
}

static Status check_choice(const ClusteringSpec *spec, size_t rows) {
    const Algorithm *algorithm = spec->algorithm;
    char names[96];
    if (algorithm->k_mode == K_NONE && (spec->k_count > 0 || spec->criterion != OPTION_UNSET)) {
        const char *key = spec->k_count > 0 ? "k" : "criterion";
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", key,
                          "`%s` finds its own number of clusters. Leave `%s` out.", algorithm->name, key);
    }
    if (spec->criterion != OPTION_UNSET && !(algorithm->criteria & FLAG(spec->criterion)))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "criterion",
                          "The criterion `%s` does not apply to `%s`. Those that do: %s.",
                          criterion_names[spec->criterion], algorithm->name,
                          list_names(names, sizeof names, criterion_names, algorithm->criteria));
    if (spec->k_count > MOST_KS)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k", "`k` lists %zu numbers, and the most is %d.",
                          spec->k_count, MOST_KS);
    for (size_t i = 0; i < spec->k_count; i++) {
        if (spec->ks[i] == 0)
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k", "`k` must be at least 1, not 0.");
        if (spec->ks[i] > rows)
            return FAIL_FIELD(
                STATUS_INVALID, "k_too_large", "k",
                "`k` is %zu, but there are only %zu documents to cluster. Ask for fewer clusters.",
                spec->ks[i], rows);
    }
    return STATUS_OK;
}

Status clustering_check(const ClusteringSpec *spec, const Shape *shape, size_t memory_budget) {
    const Algorithm *algorithm = spec->algorithm;
    TRY(check_input(algorithm, shape));
    TRY(check_choice(spec, shape->rows));
    Shape sized = with_largest_k(spec, shape);
    if (algorithm->check)
        TRY(algorithm->check(spec->params, &sized, memory_budget));
    size_t needed = clustering_memory(spec, shape);
    if (memory_budget && needed > memory_budget)
        return FAIL(
            STATUS_TOO_LARGE, "memory_limit",
            "`%s` on %zu rows and %zu columns needs about %zu MB, and a job may use %zu MB. Use fewer "
            "clusters or documents, or fewer columns through `features.max_terms` or `features.svd`.",
            algorithm->name, shape->rows, shape->columns, (needed >> 20) + 1, memory_budget >> 20);
    return STATUS_OK;
}
