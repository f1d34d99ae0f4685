/* Runs the steps that features.h lists, for a fit or for new documents. */
#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"

#include <math.h>

static Status count_terms(Pass *pass) {
    SCOPED(bags_free) Bags bags = {0};
    Features *features = pass->features;
    const Vectorizer *vectorizer = pass->vectorizer;
    int32_t *columns;
    features->term_counts = (Matrix){features->rows, vectorizer->vocabulary.count};
    TRY(ALLOC(pass->arena, features->term_counts.starts, features->rows + 1));
    if (features->source == SOURCE_COUNTS)
        TRY(bags_from_counts(&pass->dataset->counts, features, &bags));
    else if (pass->dataset->texts && (pass->learner || vectorizer->vocabulary.count))
        TRY(bags_from_texts(pass, &bags));
    else
        return STATUS_OK;
    run_progress(pass->run, pass->encoder ? 0.05 : 0.6);

    TRY(ALLOC(&bags.table.arena, columns, bags.term_count));
    if (pass->learner)
        TRY(vocabulary_fit(pass->run, pass->arena, &bags, features->documents, pass->learner, columns));
    else
        TRY(vocabulary_look_up(&bags, vectorizer, columns));
    features->vocabulary = vectorizer->vocabulary;
    features->term_counts.columns = vectorizer->vocabulary.count;
    return counts_make(pass, &bags, columns);
}

static Status make_sparse(Pass *pass) {
    const FeatureOptions *options = &pass->vectorizer->options;
    Matrix *matrix = &pass->features->matrix;
    TRY(counts_weigh(pass->run, pass->arena, (Weighting)options->weighting, pass->features));
    if (pass->learner) {
        pass->learner->columns = matrix->columns;
        if (options->standardize == 1)
            TRY(scaling_fit_sparse(pass->arena, matrix, pass->learner));
    }
    return pass->vectorizer->origins ? scaling_apply_sparse(pass->arena, pass->vectorizer, matrix)
                                     : STATUS_OK;
}

/* Before anything is learnt from the rows, which an outlier would spoil. */
static Status screen_dense(Pass *pass) {
    const Vectorizer *vectorizer = pass->vectorizer;
    Features *features = pass->features;
    size_t columns =
        features->source == SOURCE_FIELDS ? pass->fields.numeric_count : pass->dataset->dimensions;
    if (pass->learner)
        pass->learner->columns = columns;
    if (features->rows && columns != vectorizer->columns)
        return FAIL_FIELD(STATUS_INVALID, "wrong_dimensions", "vector",
                          "The model takes vectors of %zu numbers, not %zu.", vectorizer->columns, columns);
    if (pass->learner && vectorizer->options.outliers == OUTLIERS_SET_ASIDE)
        TRY(outliers_fit(pass));
    if (vectorizer->fences)
        outliers_set_aside(pass);
    return STATUS_OK;
}

static Status make_dense(Pass *pass) {
    bool from_fields = pass->features->source == SOURCE_FIELDS;
    if (pass->learner && from_fields)
        TRY(fields_fit(pass->arena, &pass->fields, pass->features, pass->learner));
    if (pass->learner && (from_fields || pass->learner->options.standardize == 1))
        TRY(scaling_fit_dense(pass));
    if (from_fields)
        TRY(fields_encode(pass->arena, &pass->fields, pass->vectorizer, pass->features));
    return scaling_apply_dense(pass);
}

static Status learn_components(Pass *pass, size_t wanted) {
    const Matrix *matrix = &pass->features->matrix;
    size_t dimensions = min_size(wanted, matrix->columns), budget = pass->run->memory_budget;
    if (!dimensions)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "svd",
                          "`svd` needs numeric fields, and these are all categorical. Leave it out.");
    if (dimensions < wanted)
        run_warn(pass->run, "The features have only %zu dimensions, so `svd` keeps those and not %zu.",
                 dimensions, wanted);
    size_t bytes = svd_memory(matrix->rows, matrix->columns, matrix_stored(matrix), dimensions);
    if (budget && bytes > budget)
        return FAIL_FIELD(
            STATUS_TOO_LARGE, "too_large", "svd",
            "`svd` of %zu needs about %zu MB, and a job may use %zu MB. Lower `svd` or `max_terms`.",
            dimensions, bytes >> 20, budget >> 20);
    Svd svd;
    Run reducing = run_stage(pass->run, NULL, 0.6, 1);
    TRY(svd_fit(&reducing, pass->arena, matrix, dimensions, SVD_ITERATIONS, &svd));
    pass->learner->components = svd.components;
    return STATUS_OK;
}

static Status reduce(Pass *pass) {
    const Vectorizer *vectorizer = pass->vectorizer;
    const FeatureOptions *options = &vectorizer->options;
    if (pass->learner && options->svd != OPTION_UNSET)
        TRY(learn_components(pass, (size_t)options->svd));
    if (!vectorizer->components.columns)
        return STATUS_OK;
    Matrix full = pass->features->matrix;
    TRY(svd_project(pass->run, pass->arena, &full, &vectorizer->components, &pass->features->matrix));
    /* TF-IDF rows and an encoder's have unit length, and keep it. */
    bool unit_rows =
        matrix_is_sparse(&full) && !full.shift && options->weighting <= WEIGHTING_SUBLINEAR_TFIDF;
    return unit_rows || pass->encoder ? matrix_normalize_rows(pass->run, &pass->features->matrix) : STATUS_OK;
}

static Status explain_no_rows(Pass *pass) {
    static const char *const wanted[] = {"a `text`", "`counts`", "a `vector`"};
    size_t documents = pass->dataset->count;
    if (!documents)
        return FAIL(STATUS_INVALID, "no_documents",
                    "There are no documents. Upload some, or widen the filter.");
    if (pass->features->source != SOURCE_FIELDS)
        return FAIL_FIELD(
            STATUS_NO_FEATURES, "no_features", "source",
            "None of the %zu documents has %s. Upload some that do, or choose another `source`.", documents,
            wanted[pass->features->source]);
    const char *emptiest = "";
    size_t most = 0;
    for (size_t i = 0; i < pass->fields.numeric_count; i++) {
        size_t missing = 0;
        for (size_t document = 0; document < documents; document++)
            missing += !isfinite(pass->fields.numeric[i]->numbers[document]);
        if (missing > most) {
            most = missing;
            emptiest = pass->fields.numeric[i]->name;
        }
    }
    return FAIL_FIELD(
        STATUS_NO_FEATURES, "no_features", "fields",
        "No document has a number in each of `fields`: `%.80s` lacks one in %zu of %zu. Leave it out.",
        emptiest, most, documents);
}

static Status vectorize(Pass *pass) {
    SCOPED(arena_free) Arena scratch = {0};
    Features *features = pass->features;
    *features = (Features){.source = pass->vectorizer->source, .vocabulary = pass->vectorizer->vocabulary};
    TRY(rows_order(pass));
    if (pass->learner && !features->rows)
        return explain_no_rows(pass);
    if (!source_is_terms(features->source))
        TRY(screen_dense(pass));
    TRY(meaning_begin(pass, &scratch));
    TRY(count_terms(pass));
    TRY(pass->encoder                       ? meaning_make_vectors(pass)
        : source_is_terms(features->source) ? make_sparse(pass)
                                            : make_dense(pass));
    TRY(reduce(pass));
    return vectorizer_describe(pass->arena, pass->vectorizer, features);
}

Status features_fit(const Run *run, Arena *arena, const Dataset *dataset, const FeatureOptions *options,
                    Features *features, Bundle *state) {
    Vectorizer *vectorizer;
    TRY(ALLOC(arena, vectorizer, 1));
    vectorizer_configure(vectorizer, options);
    Pass pass = {run, arena, dataset, vectorizer, vectorizer, .features = features};
    if (options->source == SOURCE_FIELDS)
        TRY(fields_choose(arena, dataset, &options->fields, &pass.fields));
    TRY(vectorize(&pass));
    run_progress(run, 1);
    return vectorizer_save(vectorizer, state);
}

Status vectorizer_transform(const Run *run, Arena *arena, const Vectorizer *vectorizer,
                            const Dataset *dataset, Features *features) {
    Pass pass = {run, arena, dataset, vectorizer, .features = features};
    TRY(fields_match(arena, dataset, vectorizer, &pass.fields));
    return vectorize(&pass);
}
