#include "kindred/model/training_set.h"
#include "kindred/base/clock.h"
#include "kindred/features/meaning.h"

#include <math.h>

/* With fewer documents, even a true category may have a different value in most. */
enum { LEAST_TO_JUDGE = 20 };

Status training_set_group(Arena *arena, const Column *column, const int32_t *codes, TrainingSet *training) {
    const Features *features = &training->features;
    TRY(COPY(arena, training->groups, column, 1));
    TRY(ALLOC(arena, training->groups->codes, features->rows));
    for (size_t row = 0; row < features->rows; row++)
        training->groups->codes[row] = codes[features->row_documents[row]];
    return STATUS_OK;
}

static void warn_of_fields(const Run *run, const FeatureSpec *spec, const Dataset *dataset) {
    if (spec->left_out)
        run_warn(run,
                 "These fields were left out, as mostly missing or not numeric: %.120s. Name fields in "
                 "`features.fields` to use them; if one holds text, upload again with text_field= naming it.",
                 spec->left_out);
    for (const Column *column = dataset->columns; column && column < dataset->columns + dataset->column_count;
         column++) {
        size_t missing = 0;
        for (size_t i = 0; !column->categorical && i < dataset->count; i++)
            missing += isnan(column->numbers[i]) != 0;
        if (10 * missing > dataset->count)
            run_warn(run, "%zu of the %zu documents have no number in `%.80s`, and so no cluster.", missing,
                     dataset->count, column->name);
        if (column->categorical && dataset->count >= LEAST_TO_JUDGE &&
            2 * column->level_count > dataset->count)
            run_warn(run,
                     "`%.80s` has too many different values for a category. If it is text, upload again with "
                     "text_field= naming it; otherwise leave it out of `features.fields`.",
                     column->name);
    }
}

Status training_set_make(const Run *run, Arena *arena, FeatureSpec *spec, const Dataset *dataset,
                         const char *group_field, TrainingSet *training) {
    double start = clock_seconds();
    *training = (TrainingSet){.ids = dataset->ids, .texts = dataset->texts, .vectorizer = {.arena = arena}};
    if (!dataset->count)
        return FAIL_FIELD(STATUS_INVALID, "no_documents", "filter", "No document passes the filter.");
    /* The seed is the clustering's, so that features are the same whether or not they were stored. */
    Run unseeded = *run;
    unseeded.seed = 0;
    Dataset inputs = *dataset;
    inputs.column_count -= group_field != NULL;
    TRY(error_within(feature_options_choose_encoder(run, dataset, &spec->options), "features"));
    TRY(error_within(
        features_fit(&unseeded, arena, &inputs, &spec->options, &training->features, &training->vectorizer),
        "features"));
    warn_of_fields(run, spec, &inputs);
    if (group_field) {
        const Column *column = &dataset->columns[inputs.column_count];
        TRY(training_set_group(arena, column, column->codes, training));
    }
    training->features_seconds = clock_seconds() - start;
    return STATUS_OK;
}

Status training_set_read(const Run *run, Arena *arena, Snapshot *at, const SequenceList *among,
                         FeatureSpec *spec, const char *group_field, TrainingSet *training) {
    double start = clock_seconds(), loaded_at = encoder_is_wanted(&spec->options) ? 0.02 : 0.3;
    Run loading = run_stage(run, "loading", 0, loaded_at);
    DatasetParts parts;
    Loaded loaded;
    TRY(feature_spec_parts(arena, spec, &at->corpus, group_field, &parts));
    TRY(load_documents(&loading, arena, &(DocumentSource){at, among, .filter = among ? NULL : &spec->filter},
                       &parts, &loaded));
    transaction_end(&at->read);
    double load_seconds = clock_seconds() - start;

    Run vectorizing = run_stage(run, "vectorizing", loaded_at, 1);
    TRY(training_set_make(&vectorizing, arena, spec, &loaded.dataset, group_field, training));
    training->places = loaded.places;
    training->removal_count = corpus_removal_count(&at->corpus);
    training->sequence = at->corpus.sequence;
    training->load_seconds = load_seconds;
    return STATUS_OK;
}

Status training_set_save(const TrainingSet *training, Bundle *bundle) {
    Bundle rows = {.arena = bundle->arena};
    TRY(bundle_put_all(&rows, "", &training->vectorizer));
    TRY(features_save(&training->features, &rows));
    /* The state is kept apart, since a model takes a copy of it. */
    for (const NamedArray *array = rows.arrays; array; array = array->next) {
        NamedArray one = *array;
        one.next = NULL;
        const char *prefix = bundle_find(&training->vectorizer, array->name) ? "vectorizer." : "rows.";
        TRY(bundle_put_all(bundle, prefix, &(Bundle){.arrays = &one}));
    }
    TRY(bundle_put_strings(bundle, "ids", training->ids, training->features.documents));
    return bundle_put_copy(bundle, "churn", ARRAY_I64, &training->removal_count, 1);
}

Status training_set_unpack(const Bundle *bundle, TrainingSet *training) {
    Arena *arena = bundle->arena;
    *training = (TrainingSet){.vectorizer = {.arena = arena}};
    Bundle rows = {.arena = arena};
    const int64_t *churn;
    TRY(bundle_part(bundle, "vectorizer.", &training->vectorizer));
    TRY(bundle_part(bundle, "vectorizer.", &rows));
    TRY(bundle_part(bundle, "rows.", &rows));
    TRY(features_load(arena, &rows, &training->features));
    TRY(bundle_get_strings(bundle, "ids", arena, training->features.documents, &training->ids));
    TRY(BUNDLE_GET(bundle, "churn", churn, 1));
    training->removal_count = *churn;
    return STATUS_OK;
}

Status index_strings(const Str *strings, size_t count, Interner *index) {
    for (size_t i = 0; i < count; i++) {
        uint32_t number;
        TRY(interner_add(index, strings[i], &number));
    }
    return STATUS_OK;
}
