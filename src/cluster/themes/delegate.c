#include "delegate.h"

#include "kindred/base/numbers.h"
#include "kindred/cluster/clustering.h"

/* The driver's own search for k goes this far; below it, every k is tried. */
enum { SEARCHED_TO = 50 };

static const char PREFIX[] = "delegate.";

static Status find_delegate(Arena *arena, size_t categories, ClusteringSpec *spec) {
    *spec =
        (ClusteringSpec){.criterion = CRITERION_SILHOUETTE, .silhouette_sample = SILHOUETTE_DEFAULT_SAMPLE};
    TRY(algorithm_find(categories > 0 ? "kmodes" : "kmeans", &spec->algorithm));
    if (!(spec->params = arena_alloc(arena, 1, spec->algorithm->params_size)))
        return STATUS_NO_MEMORY;
    return options_reset(arena, spec->algorithm->params, spec->params);
}

static size_t list_trials(size_t most, size_t *ks) {
    size_t count = 0;
    for (size_t k = min_size(2, most); k <= most; k++)
        ks[count++] = k;
    return count;
}

Status delegate_fit(const Run *run, Arena *arena, const Features *features, size_t k, size_t max_k,
                    Fit *fit) {
    ClusteringSpec spec;
    Clustering clustering;
    size_t ks[SEARCHED_TO] = {min_size(k, features->rows)};
    TRY(find_delegate(arena, features->category_count, &spec));
    spec.ks = ks;
    spec.k_count = k                     ? 1
                   : max_k < SEARCHED_TO ? list_trials(min_size(max_k, max_size(features->rows / 2, 1)), ks)
                                         : 0;
    if (spec.k_count == 1)
        spec.silhouette_sample = 0;
    TRY(clustering_fit(run, arena, &spec, features, &clustering));
    Bundle state = fit->state;
    *fit = clustering.fit;
    fit->state = state;
    if (k)
        fit->trial_count = 0;
    return bundle_put_all(&fit->state, PREFIX, &clustering.fit.state);
}

Status delegate_predict(const Run *run, Arena *arena, const Bundle *state, const Features *features,
                        Assignments *assignments) {
    ClusteringSpec spec;
    Bundle part = {.arena = arena};
    TRY(find_delegate(arena, features->category_count, &spec));
    TRY(bundle_part(state, PREFIX, &part));
    return clustering_predict(run, arena, spec.algorithm, spec.params, &part, features, assignments);
}

size_t delegate_memory(const Shape *shape) {
    SCOPED(arena_free) Arena scratch = {0};
    ClusteringSpec spec;
    if (find_delegate(&scratch, shape->categories, &spec) != STATUS_OK)
        return 0;
    spec.ks = &shape->k;
    spec.k_count = 1;
    return clustering_memory(&spec, shape);
}
