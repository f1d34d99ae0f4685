/* The default, with nothing to tune. Text and embeddings go to ../themes/, and tables to
 * ../auto_tabular.c. With k left to it, numbers that show no groups make one cluster. */
#include "../clustering_steps.h"
#include "../themes/guided.h"

#include "kindred/base/sort.h"

typedef struct {
    int64_t max_k;
} Params;

static const Option options[] = {
    {"max_k", OPTION_INTEGER, offsetof(Params, max_k), "50",
     "The most clusters that `k: \"auto\"` may choose.", 1, 1000},
    {0},
};

static bool is_tabular(FeatureSource source, size_t columns) {
    return source == SOURCE_FIELDS || (source == SOURCE_VECTOR && columns < LEAST_EMBEDDING);
}

static void prefer_features(FeatureOptions *features) {
    if (features->source == SOURCE_TEXT && !encoder_is_named(features) && features->weighting == OPTION_UNSET)
        features->weighting = WEIGHTING_SUBLINEAR_TFIDF;
    if (!source_is_terms((FeatureSource)features->source) && features->outliers == OPTION_UNSET)
        features->outliers = OUTLIERS_SET_ASIDE;
}

static size_t most_k(const void *params) {
    return (size_t)((const Params *)params)->max_k;
}

static size_t memory(const void *params, const Shape *shape) {
    Shape largest = *shape;
    largest.k = shape->k ? shape->k : most_k(params);
    if (is_tabular(shape->source, shape->columns))
        return tabular_memory(&largest);
    return shape->given ? guided_fit_memory(&largest) : themes_fit_memory(&largest);
}

static Status check(UNUSED const void *params, const Shape *shape, UNUSED size_t memory_budget) {
    if (shape->given && is_tabular(shape->source, shape->columns))
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", "params.themes",
            "Themes can be given for text, counts or embeddings, not for fields or coordinates.");
    return STATUS_OK;
}

/* A much-copied text gets a cluster of its own if there is `room`, and otherwise a warning. */
static Status separate_duplicates(const Run *run, Arena *arena, const Matrix *counts, size_t room, Fit *fit) {
    Matrix originals;
    TRY(duplicate_clusters_find(run, arena, counts, fit->assignments.labels, NULL, fit->k, room ? room : 1,
                                &originals));
    if (originals.rows == 0)
        return STATUS_OK;
    if (room == 0) {
        run_warn(run, "Many documents are copies of one text, which no label may describe. With `k: "
                      "\"auto\"` and room under `params.max_k`, they get a cluster of their own.");
        return STATUS_OK;
    }
    TRY(duplicate_clusters_assign(run, &originals, counts, fit->k, &fit->assignments));
    fit->k += originals.rows;
    return matrix_save(&originals, "storms", &fit->state);
}

/* Turns a `k` of 0, which is "auto", into 1 if the rows are numbers that show no groups. */
static Status check_for_groups(const Run *run, const Features *features, size_t *k) {
    bool one_cloud = false;
    if (*k == 0 && !source_is_terms(features->source) && features->category_count == 0)
        TRY(is_one_cloud(run, &features->matrix, &one_cloud));
    if (one_cloud) {
        *k = 1;
        run_warn(run,
                 "The documents show no structure: they lie in one cloud, with no sign of groups, and so "
                 "make one cluster. To divide them all the same, give `k`.");
    }
    return STATUS_OK;
}

static Status warn_of_empty_themes(const Run *run, const Guides *guides, size_t k,
                                   const Assignments *assignments, size_t rows) {
    SCOPED(arena_free) Arena scratch = {0};
    Grouping members;
    TRY(group_by_label(&scratch, assignments->labels, rows, k, &members));
    for (size_t theme = 0; theme < guides->given; theme++)
        if (group_size(&members, theme) == 0)
            run_warn(run, "No document fits the theme `%.*s`. Examples in the documents' own words may help.",
                     STR_ARG(guides->labels[theme]));
    return STATUS_OK;
}

static Status fit_given(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    const Guides *guides = input->guides;
    ThemeData data = theme_data_of(input->features);
    Themes themes;
    GuideRules rules;
    TRY(guided_fit(run, arena, &data, guides, input->k, most_k(input->params), &themes, result));
    TRY(guide_rules_make(arena, guides, &rules));
    TRY(guided_assign(run, arena, &themes, &rules, &data, guides->fixed, NULL, &result->assignments));
    TRY(warn_of_empty_themes(run, guides, result->k, &result->assignments, input->features->rows));
    TRY(ALLOC(arena, result->names, result->k));
    TRY(ALLOC(arena, result->given, result->k));
    memcpy(result->names, guides->labels, guides->given * sizeof(Str));
    memset(result->given, true, guides->given);
    TRY(guide_rules_save(&rules, &result->state));
    return themes_save(&themes, &data, &result->state);
}

static Status fit(const Run *run, Arena *arena, const FitInput *input, Fit *result) {
    const Features *features = input->features;
    size_t max_k = most_k(input->params), k = input->k;
    if (input->guides)
        return fit_given(run, arena, input, result);
    TRY(check_for_groups(run, features, &k));
    if (is_tabular(features->source, features->matrix.columns))
        return tabular_fit(run, arena, features, k, max_k, result);
    ThemeData data = theme_data_of(features);
    Themes themes;
    RowList repeats;
    TRY(repeated_answers_find(run, arena, &data, k, max_k, &repeats));
    TRY(themes_fit(run, arena, &data, repeats, k, max_k, &themes, result));
    TRY(themes_assign_own(run, arena, &themes, &data, &result->assignments));
    if (data.from_text && data.counts.columns > 0 && repeats.count == 0)
        TRY(separate_duplicates(run, arena, &data.counts, k ? 0 : max_k - themes.k, result));
    return themes_save(&themes, &data, &result->state);
}

static Status predict(const Run *run, Arena *arena, UNUSED const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    if (is_tabular(features->source, features->matrix.columns))
        return tabular_predict(run, arena, state, features, assignments);
    ThemeData data = theme_data_of(features);
    Themes themes;
    GuideRules rules;
    TRY(themes_load(state, &data, &themes));
    TRY(guide_rules_load(state, &data, themes.k, &rules));
    TRY(guided_assign(run, arena, &themes, &rules, &data, NULL, NULL, assignments));
    if (!bundle_find(state, "storms.shape"))
        return STATUS_OK;
    Matrix originals;
    TRY(matrix_load(state, "storms", &originals));
    return duplicate_clusters_assign(run, &originals, &data.counts, themes.k, assignments);
}

const Algorithm algorithm_auto = {
    .name = "auto",
    .summary = "The best clusters that we can find, with nothing to tune: themes of text or embeddings, and "
               "k-means or k-prototypes for fields.",
    .sources = EVERY_SOURCE,
    .categorical = true,
    .prefers_meaning = true,
    .takes_themes = true,
    .k_mode = K_OWN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_SILHOUETTE,
    .params = options,
    .params_size = sizeof(Params),
    .prefer_features = prefer_features,
    .most_k = most_k,
    .check = check,
    .memory = memory,
    .fit = fit,
    .predict = predict,
};
