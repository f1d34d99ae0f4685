/* Tables and coordinates have no themes: they go to k-means or, with categories, to k-prototypes. */
#include "clustering_steps.h"

extern const Algorithm algorithm_kmeans, algorithm_kmodes;

static const char PREFIX[] = "delegate.";

static Status choose_algorithm(Arena *arena, size_t categories, ClusteringSpec *spec) {
    *spec =
        (ClusteringSpec){categories > 0 ? &algorithm_kmodes : &algorithm_kmeans, .criterion = OPTION_UNSET};
    if (!(spec->params = arena_alloc(arena, 1, spec->algorithm->params_size)))
        return STATUS_NO_MEMORY;
    return options_reset(arena, spec->algorithm->params, spec->params);
}

Status tabular_fit(const Run *run, Arena *arena, const Features *features, size_t k, size_t max_k, Fit *fit) {
    ClusteringSpec spec;
    Clustering clustering;
    TRY(choose_algorithm(arena, features->category_count, &spec));
    spec.ks = &k;
    spec.k_count = k > 0;
    spec.most_k = max_k;
    /* The caller measures the result, so silhouettes are wanted here only to choose k. */
    spec.silhouette_sample = k > 0 ? 0 : SILHOUETTE_DEFAULT_SAMPLE;
    TRY(clustering_fit(run, arena, &spec, features, &clustering));
    Bundle state = fit->state;
    *fit = clustering.fit;
    fit->state = state;
    if (k)
        fit->trial_count = 0;
    return bundle_put_all(&fit->state, PREFIX, &clustering.fit.state);
}

Status tabular_predict(const Run *run, Arena *arena, const Bundle *state, const Features *features,
                       Assignments *assignments) {
    ClusteringSpec spec;
    Bundle part = {.arena = arena};
    TRY(choose_algorithm(arena, features->category_count, &spec));
    TRY(bundle_part(state, PREFIX, &part));
    return clustering_predict(run, arena, spec.algorithm, spec.params, &part, features, assignments);
}

size_t tabular_memory(const Shape *shape) {
    SCOPED(arena_free) Arena scratch = {0};
    ClusteringSpec spec;
    if (choose_algorithm(&scratch, shape->categories, &spec) != STATUS_OK)
        return 0;
    spec.ks = &shape->k;
    spec.k_count = 1;
    return clustering_memory(&spec, shape);
}
