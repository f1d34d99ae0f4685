#include "kindred/model/training_set.h"

#include "kindred/base/clock.h"
#include "kindred/store/bundles.h"
#include "redaction/redaction.h"

#include <math.h>

enum { LEAST_TO_JUDGE = 20 };

/* codes[features.documents] become the groups' codes by row. */
static Status set_groups(Arena *arena, const Column *column, const int32_t *codes, TrainingSet *training) {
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

Status training_set_make(const Run *run, Arena *arena, const FeatureSpec *spec, const Dataset *dataset,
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
    TRY(error_within(
        features_fit(&unseeded, arena, &inputs, &spec->options, &training->features, &training->vectorizer),
        "features"));
    warn_of_fields(run, spec, &inputs);
    if (group_field) {
        const Column *column = &dataset->columns[inputs.column_count];
        TRY(set_groups(arena, column, column->codes, training));
    }
    training->features_seconds = clock_seconds() - start;
    return STATUS_OK;
}

Status training_set_read(const Run *run, Arena *arena, Transaction **read, const Corpus *corpus,
                         const FeatureSpec *spec, const char *group_field, TrainingSet *training) {
    double start = clock_seconds();
    Run loading = run_stage(run, "loading", 0, 0.3);
    DatasetParts parts;
    Dataset dataset;
    TRY(feature_spec_parts(arena, spec, corpus, group_field, &parts));
    TRY(documents_load(*read, corpus, &(Scan){.filter = &spec->filter, .run = &loading}, &parts, arena,
                       &dataset, NULL));
    transaction_end(read);
    double load_seconds = clock_seconds() - start;

    Run vectorizing = run_stage(run, "vectorizing", 0.3, 1);
    TRY(training_set_make(&vectorizing, arena, spec, &dataset, group_field, training));
    training->churn = corpus_removal_count(corpus);
    training->sequence = corpus->sequence;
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
    return bundle_put_copy(bundle, "churn", ARRAY_I64, &training->churn, 1);
}

static Status find_documents(const Run *run, Transaction *read, const Corpus *corpus,
                             const TrainingSet *training, Arena *arena, MemberLocations *locations) {
    SCOPED(interner_free) Interner index = {0};
    size_t count = training->features.documents;
    if (training->churn != corpus_removal_count(corpus))
        TRY(index_ids(training->ids, count, &index));
    return locations_make(run, read, corpus, training->ids, count, index.count ? &index : NULL, arena,
                          locations);
}

static Status read_texts_and_groups(const Run *run, Arena *arena, Transaction *read, const Corpus *corpus,
                                    const char *group_field, TrainingSet *training) {
    size_t count = training->features.documents;
    DatasetParts parts = {.texts = corpus->with_text > 0,
                          .columns = &(ColumnRequest){group_field, true},
                          .column_count = group_field != NULL,
                          .without_ids = true};
    if (!parts.texts && !group_field)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Dataset dataset;
    uint32_t *numbers;
    MemberLocations locations;
    TRY(find_documents(run, read, corpus, training, &scratch, &locations));
    TRY(locations_load(run, read, corpus, &locations, NULL, &parts, arena, &dataset, &numbers));
    if (parts.texts) {
        TRY(ALLOC(arena, training->texts, count));
        for (size_t i = 0; i < dataset.count; i++)
            training->texts[numbers[i]] = dataset.texts[i];
    }
    if (!group_field)
        return STATUS_OK;
    int32_t *codes;
    TRY(ALLOC(arena, codes, count));
    memset(codes, -1, count * sizeof *codes);
    for (size_t i = 0; i < dataset.count; i++)
        codes[numbers[i]] = dataset.columns->codes[i];
    return set_groups(arena, dataset.columns, codes, training);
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
    training->churn = *churn;
    return STATUS_OK;
}

static Status drop_deleted(Arena *arena, TrainingSet *training) {
    Features *features = &training->features;
    uint32_t *numbers, kept = 0;
    TRY(ALLOC(arena, numbers, features->documents));
    for (size_t document = 0; document < features->documents; document++) {
        if (features->reasons[document] == REASON_DELETED)
            continue;
        training->ids[kept] = training->ids[document];
        features->reasons[kept] = features->reasons[document];
        numbers[document] = kept++;
    }
    features->documents = kept;
    for (size_t row = 0; row < features->rows; row++)
        features->row_documents[row] = numbers[features->row_documents[row]];
    return features->rows ? STATUS_OK
                          : FAIL_FIELD(STATUS_INVALID, "no_documents", "vectorization",
                                       "All of the vectorization's documents have been deleted.");
}

Status training_set_load(Service *service, const Run *run, Arena *arena, Transaction *read,
                         const Corpus *corpus, const Result *vectorization, const char *group_field,
                         TrainingSet *training) {
    double start = clock_seconds();
    Run loading = run_stage(run, "loading", 0, 1);
    Bundle stored = {.arena = arena};
    TRY(bundles_load(read, vectorization->bundle, "", &stored));
    SCOPED(live_members_end) LiveMembers live = {service, &read, corpus, vectorization};
    TRY(redact_bundle(&live, &stored, &(bool){false}));
    TRY(training_set_unpack(&stored, training));
    TRY(drop_deleted(arena, training));
    training->sequence = corpus->sequence;
    TRY(read_texts_and_groups(&loading, arena, read, corpus, group_field, training));
    training->load_seconds = clock_seconds() - start;
    return STATUS_OK;
}

void training_set_add_shape(cJSON *object, const TrainingSet *training) {
    const Features *features = &training->features;
    json_add_integer(object, "rows", (int64_t)features->documents);
    json_add_integer(object, "columns", (int64_t)(features->matrix.columns + features->category_count));
    json_add_integer(object, "nonzeros",
                     (int64_t)(matrix_stored(&features->matrix) + features->rows * features->category_count));
    json_add_integer(object, "empty_rows", (int64_t)(features->documents - features->rows));
}
