#include "kindred/model/feature_spec.h"

#include "feature_defaults.h"
#include "kindred/corpus/filters.h"
#include "kindred/document/schema.h"
#include "kindred/encoder/encoders.h"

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
