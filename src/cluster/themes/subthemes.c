#include "kindred/cluster/subthemes.h"

#include "classifier.h"
#include "held_out_words.h"
#include "kindred/base/numbers.h"
#include "kindred/cluster/clustering.h"

enum { MOST_SUBTHEMES = 12, ROWS_A_SUBTHEME = 20, STEP_DIVISOR = 6 };

/* Sub-themes must repay these from what they tell of held-out words. Each after the first costs some nats,
 * which holds back small clusters. A nat of ln k costs a share of the gain, which holds back large ones, and
 * a little for each word, which holds back vague ones. */
static const double COST_OF_SUBTHEME = 10, COST_IN_GAIN = 0.15, COST_A_WORD = 0.005;

static Status predict(const Run *run, Arena *arena, UNUSED const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    ThemeData data = theme_data_of(features);
    Themes themes;
    TRY(themes_load(state, &data, &themes));
    themes.novelty = (NoveltyTest){0};
    return themes_assign(run, arena, &themes, &data, NULL, assignments);
}

static double merit_of(HeldOutGain gain, size_t k) {
    return gain.nats - COST_OF_SUBTHEME * (double)(k - 1) -
           (COST_IN_GAIN * gain.nats + COST_A_WORD * (double)gain.words) * log((double)k);
}

/* The graph always shows some division, so `auto`'s own choice is never 1. `labels` start as zeros. */
static Status choose_partition(const Run *run, Arena *arena, const Embedding *embedding, Fit *fit,
                               int32_t *labels) {
    size_t rows = embedding->points.rows, most = min_size(fit->k, rows / ROWS_A_SUBTHEME);
    int32_t *tried;
    double best = 0;
    TRY(ALLOC(arena, tried, rows));
    fit->k = 1;
    for (size_t k = 2; k <= most; k += 1 + k / STEP_DIVISOR) {
        HeldOutGain gain;
        TRY(consensus_find(run, embedding, k, tried));
        TRY(held_out_gain(&embedding->terms, tried, k, &gain));
        if (merit_of(gain, k) > best) {
            best = merit_of(gain, k);
            fit->k = k;
            memcpy(labels, tried, rows * sizeof *labels);
        }
    }
    return STATUS_OK;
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

/* Fields, coordinates and vectors without text have no words to judge by, and are left to `auto` itself. */
static Status choose_algorithm(Arena *arena, const Features *features, Subthemes *subthemes) {
    Algorithm *algorithm;
    const Option *max_k;
    TRY(algorithm_find("auto", &subthemes->algorithm));
    TRY(COPY(arena, algorithm, subthemes->algorithm, 1));
    bool is_embedded = features->source == SOURCE_VECTOR && features->matrix.columns >= LEAST_EMBEDDING;
    if ((source_is_terms(features->source) || is_embedded) && features->term_counts.columns) {
        algorithm->fit = fit;
        algorithm->predict = predict;
    }
    subthemes->algorithm = algorithm;
    if (!(subthemes->params = arena_alloc(arena, 1, algorithm->params_size)))
        return STATUS_NO_MEMORY;
    TRY(options_find(algorithm->params, "max_k", &max_k));
    *(int64_t *)((char *)subthemes->params + max_k->offset) = MOST_SUBTHEMES;
    return STATUS_OK;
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
