#include "kindred/cluster/subthemes.h"

#include "classifier.h"
#include "kindred/base/numbers.h"
#include "kindred/cluster/clustering.h"

enum { MOST_SUBTHEMES = 12, ROWS_A_SUBTHEME = 20 };

static const double LEAST_MERIT = 0.2;

static Status predict(const Run *run, Arena *arena, UNUSED const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    ThemeData data = theme_data_of(features);
    Themes themes;
    TRY(themes_load(state, &data, &themes));
    themes.novelty = (NoveltyTest){0};
    return themes_assign(run, arena, &themes, &data, NULL, assignments);
}

static Status choose_partition(const Run *run, Arena *arena, const Embedding *embedding, Fit *fit,
                               int32_t *labels) {
    fit->k = max_size(1, min_size(fit->k, embedding->points.rows / ROWS_A_SUBTHEME));
    if (fit->k > 1)
        TRY(themes_choose_k(run, arena, embedding, fit->k, fit));
    if (fit->figures.merit < LEAST_MERIT)
        fit->k = 1;
    return themes_partition(run, arena, embedding, false, fit, labels);
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    ThemeData data = theme_data_of(input->features);
    ThemeSpace space;
    Themes themes;
    int32_t *labels;
    TRY(theme_space_create(run, arena, &data, (RowList){0}, input->k, MOST_SUBTHEMES, &space));
    TRY(ALLOC(arena, labels, space.sample.count));
    result->k = space.most_k;
    TRY(input->k ? themes_partition(run, arena, &space.embedding, false, result, labels)
                 : choose_partition(run, arena, &space.embedding, result, labels));
    TRY(themes_learn(run, arena, &data, &space, labels, result->k, &themes));
    TRY(themes_save(&themes, &data, &result->state));
    return predict(run, arena, NULL, &result->state, input->features, &result->assignments);
}

/* Fields and coordinates are left to `auto` itself. */
static Status choose_algorithm(Arena *arena, const Features *features, Subthemes *subthemes) {
    Algorithm *algorithm;
    TRY(algorithm_find("auto", &subthemes->algorithm));
    TRY(COPY(arena, algorithm, subthemes->algorithm, 1));
    if (source_is_terms(features->source) ||
        (features->source == SOURCE_VECTOR && features->matrix.columns >= LEAST_EMBEDDING)) {
        algorithm->fit = fit;
        algorithm->predict = predict;
    }
    subthemes->algorithm = algorithm;
    subthemes->params = arena_alloc(arena, 1, algorithm->params_size);
    return subthemes->params ? options_reset(arena, algorithm->params, subthemes->params) : STATUS_NO_MEMORY;
}

Status subthemes_fit(const Run *run, Arena *arena, const Features *features, size_t k, Subthemes *subthemes) {
    SCOPED(arena_free) Arena scratch = {0};
    *subthemes = (Subthemes){1, .state = {.arena = arena}};
    if (features->rows < (k ? 2 : 2 * ROWS_A_SUBTHEME) || k == 1)
        return STATUS_OK;
    TRY(choose_algorithm(arena, features, subthemes));
    k = min_size(k, features->rows);
    ClusteringSpec spec = {subthemes->algorithm, subthemes->params, &k, k > 0, OPTION_UNSET};
    Clustering clustering;
    TRY(clustering_fit(run, &scratch, &spec, features, &clustering));
    subthemes->k = max_size(1, clustering.fit.k);
    for (const NamedArray *array = clustering.fit.state.arrays; array; array = array->next)
        TRY(bundle_put_copy(&subthemes->state, array->name, array->type, array->data, array->count));
    return STATUS_OK;
}

Status subthemes_assign(const Run *run, Arena *arena, const Subthemes *subthemes, const Features *features,
                        Assignments *assignments) {
    return clustering_predict(run, arena, subthemes->algorithm, subthemes->params, &subthemes->state,
                              features, assignments);
}
