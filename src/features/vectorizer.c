/* What a vectorizer takes from its options, asks of a dataset and lends to its features. */
#include "vectorizer.h"

#include <stdio.h>

void vectorizer_configure(Vectorizer *vectorizer, const FeatureOptions *options) {
    FeatureOptions *text = &vectorizer->options;
    vectorizer->source = (FeatureSource)options->source;
    *text = *options;
    if (options->source == SOURCE_COUNTS)
        return;
    text->source = SOURCE_TEXT;
    feature_options_settle(text);
    vectorizer->lexicon = (Lexicon){.social = text->tokenizer == TOKENIZER_SOCIAL,
                                    .snowball = text->stemmer == STEMMER_SNOWBALL,
                                    .porter = text->stemmer == STEMMER_PORTER,
                                    .stop_words = text->stop_words.choice != STOP_WORDS_NONE,
                                    .language = (Language)text->language};
}

static Status name_components(Arena *arena, size_t count, Features *features) {
    TRY(ALLOC(arena, features->column_names, count));
    TRY(ALLOC(arena, features->column_origins, count));
    TRY(ALLOC(arena, features->column_scales, count));
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "component %zu", i + 1);
        TRY(str_copy(arena, str_from(name), &features->column_names[i]));
        features->column_scales[i] = 1;
    }
    return STATUS_OK;
}

Status vectorizer_describe(Arena *arena, const Vectorizer *vectorizer, Features *features) {
    features->source = vectorizer->source;
    features->vocabulary = vectorizer->vocabulary;
    features->mean_vector = vectorizer->components.columns ? NULL : vectorizer->meaning.map.intercept;
    features->encoded = vectorizer->meaning.encoded;
    features->encoder_fingerprint = vectorizer->meaning.fingerprint;
    if (vectorizer->source != SOURCE_COUNTS && vectorizer->vocabulary.count)
        features->lexicon = &vectorizer->lexicon;
    if (vectorizer->source != SOURCE_FIELDS)
        return STATUS_OK;
    features->column_names = vectorizer->names;
    features->column_origins = vectorizer->origins;
    features->column_scales = vectorizer->scales;
    size_t components = vectorizer->components.columns;
    return components ? name_components(arena, components, features) : STATUS_OK;
}

DatasetParts vectorizer_parts(const Vectorizer *vectorizer) {
    FeatureSource source = vectorizer->source;
    return (DatasetParts){
        .texts = source != SOURCE_COUNTS && vectorizer->vocabulary.count,
        .counts = source == SOURCE_COUNTS,
        .vectors = source == SOURCE_VECTOR,
        .columns = vectorizer->requests,
        .column_count = source == SOURCE_FIELDS ? vectorizer->columns + vectorizer->category_count : 0,
    };
}
