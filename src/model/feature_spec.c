#include "kindred/model/feature_spec.h"

#include "kindred/base/numbers.h"
#include "kindred/corpus/filters.h"
#include "kindred/document/schema.h"
#include "kindred/encoder/encoders.h"

#include <stdlib.h>
#include <strings.h>

static size_t documents_with(const Corpus *corpus, int source) {
    const size_t counts[] = {corpus->with_text, corpus->with_counts, corpus->with_vector,
                             corpus->field_count ? corpus->documents : 0};
    return counts[source];
}

/* Not worth going by, as when a table has a comment here and there. */
static bool is_incidental(const Corpus *corpus, int source) {
    for (size_t i = 0; i < corpus->field_count; i++)
        if (corpus->fields[i].type == FIELD_NUMBER &&
            corpus->fields[i].count > 5 * documents_with(corpus, source))
            return true;
    return false;
}

/* The source that most documents have, the richer one in a tie, among those that suit the algorithm and the
 * other options. Fields are a last resort, since nearly every corpus has some. */
static int default_source(const Corpus *corpus, const Algorithm *algorithm, const FeatureOptions *options) {
    unsigned accepted = algorithm ? algorithm->sources : ~0U;
    if (options->fields.items || accepted == FLAG(SOURCE_FIELDS))
        return SOURCE_FIELDS;
    int best = accepted & FLAG(SOURCE_FIELDS) ? SOURCE_FIELDS : SOURCE_TEXT;
    size_t best_merit = 0;
    for (int source = SOURCE_VECTOR; source >= SOURCE_TEXT; source--) {
        FeatureOptions trial = *options;
        trial.source = source;
        bool passed_over = accepted & FLAG(SOURCE_FIELDS) && is_incidental(corpus, source);
        size_t merit = accepted & FLAG(source) && !passed_over ? documents_with(corpus, source) : 0;
        if (merit && feature_options_check(&trial) == STATUS_OK)
            merit += corpus->documents;
        if (merit > best_merit) {
            best = source;
            best_merit = merit;
        }
    }
    return best;
}

static Status refuse_missing_source(const Corpus *corpus, int source) {
    SCOPED(buffer_free) Buffer names = {0};
    for (size_t i = 0; i < corpus->field_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", corpus->fields[i].name);
    TRY(buffer_status(&names));
    return FAIL_FIELD(STATUS_INVALID, "missing_source", "source",
                      "No document has `%s`. Choose another `source`%s. The fields are: %s.",
                      feature_source_names[source],
                      source == SOURCE_TEXT ? ", or upload again with text_field= naming a column" : "",
                      names.data ? names.data : "none");
}

/* Known classes are what clusters get compared with, so they are features only when asked for. */
static bool names_the_answer(const char *name, const char *group_field) {
    static const char *const answers[] = {"label", "class", "cluster", "target"};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (strcasecmp(name, answers[i]) == 0)
            return true;
    return group_field && strcmp(name, group_field) == 0;
}

/* As in customer_id and CustomerID, but not paid or LIPID. */
static bool names_an_id(const char *name) {
    size_t length = strlen(name);
    if (length < 3 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    char before = name[length - 3];
    return strchr("_-. ", before) || (name[length - 2] == 'I' && before >= 'a' && before <= 'z');
}

static bool may_be_feature(const CorpusField *field, FeatureUse use) {
    return field->count && field->type != FIELD_JSON && !names_the_answer(field->name, use.group_field) &&
           !names_an_id(field->name);
}

/* A document that lacks a numeric feature has no cluster, so one that most lack is left out. */
static void add_default_fields(const Corpus *corpus, FeatureUse use, bool categorical, TextList *fields) {
    size_t fullest = 0;
    for (size_t i = 0; i < corpus->field_count; i++)
        if (may_be_feature(&corpus->fields[i], use) && corpus->fields[i].type == FIELD_NUMBER)
            fullest = max_size(fullest, corpus->fields[i].count);
    for (size_t i = 0; i < corpus->field_count; i++) {
        const CorpusField *field = &corpus->fields[i];
        if (may_be_feature(field, use) && (field->type != FIELD_NUMBER) == categorical &&
            (categorical || 2 * field->count > fullest))
            fields->items[fields->count++] = field->name;
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Status default_fields(Arena *arena, const Corpus *corpus, FeatureUse use, TextList *fields) {
    TRY(ALLOC(arena, fields->items, corpus->field_count));
    add_default_fields(corpus, use, false, fields);
    bool made_for_tables = use.algorithm && use.algorithm->sources == FLAG(SOURCE_FIELDS);
    if (use.algorithm && use.algorithm->categorical && (made_for_tables || !fields->count))
        add_default_fields(corpus, use, true, fields);
    /* The corpus lists them in order of arrival, on which no result may depend. */
    qsort(fields->items, fields->count, sizeof *fields->items, compare_names);
    if (fields->count)
        return STATUS_OK;
    if (corpus->with_text || corpus->with_counts || corpus->with_vector)
        return FAIL_FIELD(
            STATUS_NO_FEATURES, "no_features", "fields",
            "The input has no fields to go by. Leave `source` out, and choose an algorithm that takes "
            "text, counts or vectors, such as auto.");
    return FAIL_FIELD(
        STATUS_NO_FEATURES, "no_features", "fields",
        "The input has no text, counts, vectors or numeric fields to go by. For categories, use "
        "the algorithm kmodes; if a column holds text, upload again with text_field= naming it.");
}

/* Worth a warning if one is numeric, or if they are at least as many as those taken. */
static Status note_left_out(Arena *arena, const Corpus *corpus, FeatureUse use, FeatureSpec *spec) {
    SCOPED(buffer_free) Buffer names = {0};
    const TextList *taken = &spec->options.fields;
    size_t count = 0;
    bool numeric = false;
    for (size_t i = 0; i < corpus->field_count; i++) {
        const CorpusField *field = &corpus->fields[i];
        if (!may_be_feature(field, use) ||
            bsearch(&field->name, taken->items, taken->count, sizeof *taken->items, compare_names))
            continue;
        buffer_printf(&names, "%s%s", count++ ? ", " : "", field->name);
        numeric |= field->type == FIELD_NUMBER;
    }
    return numeric || count >= taken->count ? BUFFER_FINISH(&names, arena, spec->left_out) : STATUS_OK;
}

static Status check_fields(const Corpus *corpus, FeatureUse use, const TextList *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        const CorpusField *field;
        TRY(corpus_require_field(corpus, fields->items[i], "fields", &field));
        if (field->type != FIELD_NUMBER && use.algorithm && !use.algorithm->categorical &&
            use.algorithm->sources & FLAG(SOURCE_FIELDS))
            return FAIL_FIELD(STATUS_INVALID, "not_numeric", "fields",
                              "`%s` is a %s field, and %s takes only numbers. Leave it out, or use kmodes.",
                              field->name, field_type_name(field->type), use.algorithm->name);
    }
    return STATUS_OK;
}

/* Options that shape the matrix of terms ask for that matrix. */
static bool takes_meaning_by_default(const FeatureOptions *options, const Algorithm *algorithm) {
    return options->source == SOURCE_TEXT && algorithm && algorithm->prefers_meaning && *encoders_loaded() &&
           options->weighting == OPTION_UNSET && options->svd == OPTION_UNSET && options->standardize != 1;
}

static Status settle_encoder(const Algorithm *algorithm, FeatureOptions *options) {
    if (!options->encoder &&
        (options->encode_sample != OPTION_UNSET || takes_meaning_by_default(options, algorithm)))
        options->encoder = "auto";
    if (encoder_is_wanted(options) && algorithm && !(algorithm->sources & FLAG(SOURCE_VECTOR)))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "encoder",
                          "`%s` does not take vectors, so it cannot use an encoder. Leave `encoder` out.",
                          algorithm->name);
    return encoder_is_named(options) ? encoders_require(options->encoder, "encoder", &(const Encoder *){0})
                                     : STATUS_OK;
}

static Status read_options(Arena *arena, const cJSON *json, const Corpus *corpus, FeatureUse use,
                           FeatureOptions *options) {
    TRY(json_read_options(arena, feature_options, NULL, json, options));
    if (corpus) {
        if (options->source == OPTION_UNSET)
            options->source = default_source(corpus, use.algorithm, options);
        TRY(feature_options_check(options));
        TRY(settle_encoder(use.algorithm, options));
        if (!documents_with(corpus, options->source))
            return refuse_missing_source(corpus, options->source);
        if (options->source == SOURCE_FIELDS && !options->fields.items)
            TRY(default_fields(arena, corpus, use, &options->fields));
        TRY(check_fields(corpus, use, &options->fields));
        if (use.algorithm && use.algorithm->prefer_features)
            use.algorithm->prefer_features(options);
    }
    feature_options_settle(options);
    return STATUS_OK;
}

Status feature_spec_read(Arena *arena, const cJSON *body, const Corpus *corpus, FeatureUse use,
                         FeatureSpec *spec) {
    if (corpus && !corpus->documents)
        return FAIL(STATUS_INVALID, "no_documents", "There are no documents to go by.");
    *spec = (FeatureSpec){0};
    TRY(error_within(read_options(arena, json_get(body, "features"), corpus, use, &spec->options),
                     "features"));
    if (corpus && spec->options.source == SOURCE_FIELDS && !json_get(json_get(body, "features"), "fields"))
        TRY(note_left_out(arena, corpus, use, spec));
    spec->filter_json = json_get(body, "filter");
    return error_within(filter_from_json(arena, spec->filter_json, corpus, &spec->filter), "filter");
}

void feature_spec_echo(cJSON *object, const FeatureSpec *spec) {
    json_echo_options(json_add_object(object, "features"), feature_options, &spec->options);
    if (spec->filter_json)
        json_add_copy(object, "filter", spec->filter_json);
}

Status feature_spec_parts(Arena *arena, const FeatureSpec *spec, const Corpus *corpus,
                          const char *group_field, DatasetParts *parts) {
    const FeatureOptions *options = &spec->options;
    ColumnRequest *columns;
    size_t count = 0;
    TRY(ALLOC(arena, columns, options->fields.count + 1));
    for (; count < options->fields.count; count++)
        columns[count] = (ColumnRequest){options->fields.items[count],
                                         corpus_field_is_categorical(corpus, options->fields.items[count])};
    if (group_field)
        columns[count++] = (ColumnRequest){group_field, true};
    *parts = (DatasetParts){.texts = corpus->with_text > 0,
                            .counts = options->source == SOURCE_COUNTS,
                            .vectors = options->source == SOURCE_VECTOR,
                            .columns = columns,
                            .column_count = count};
    return STATUS_OK;
}
