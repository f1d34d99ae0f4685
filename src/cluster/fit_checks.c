/* What is known before a fit: the size of the job, its memory, and the requests to refuse. */
#include "clustering_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"

#include <stdio.h>

const char *const criterion_names[] = {"silhouette", "bic", "aicc", "bayes_factor", NULL};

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

static Shape with_largest_k(const ClusteringSpec *spec, const Shape *shape) {
    KPlan plan = clustering_plan(spec, shape);
    Shape sized = *shape;
    sized.k = spec->groups ? spec->groups->level_count : plan.ks[plan.count - 1];
    sized.given = spec->guides.given;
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

Status clustering_check_choice(const ClusteringSpec *spec, size_t rows) {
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
    size_t given = spec->guides.given;
    if (given && spec->criterion != OPTION_UNSET && spec->k_count == 0)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "criterion",
                          "With given themes, a `criterion` needs a list of `k` to choose from.");
    if (spec->k_count > MOST_KS)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k", "`k` lists %zu numbers, and the most is %d.",
                          spec->k_count, MOST_KS);
    for (size_t i = 0; i < spec->k_count; i++) {
        if (spec->ks[i] == 0)
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k", "`k` must be at least 1, not 0.");
        if (spec->ks[i] < given || (spec->guides.closed && spec->ks[i] > given))
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k",
                              "`k` is %zu, but it counts the %zu given themes%s. Leave it out.", spec->ks[i],
                              given, spec->guides.closed ? ", and `discover` is false" : " too");
        if (spec->ks[i] > rows + given)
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
    TRY(clustering_check_choice(spec, shape->rows));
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
