#include "kindred/features/features.h"

#include <math.h>

#define MEMBER(name) offsetof(FeatureOptions, name)

const char *const feature_source_names[] = {"text", "counts", "vector", "fields", NULL};

const Option feature_options[] = {
    {"source", OPTION_CHOICE, MEMBER(source), NULL, "What to cluster; by default what the corpus holds.",
     .choices = feature_source_names},
    {"fields", OPTION_LIST, MEMBER(fields), NULL, "The columns to use, with source `fields`."},
    {"tokenizer", OPTION_CHOICE, MEMBER(tokenizer), NULL,
     "`social` (default) knows links, handles, hashtags, emoji and unspaced scripts; `word` is "
     "scikit-learn's.",
     .choices = CHOICES("social", "word")},
    {"language", OPTION_CHOICE, MEMBER(language), NULL,
     "For stop words and stemming; `auto` (default) works it out, and allows a mix.",
     .choices = language_names},
    {"stemmer", OPTION_CHOICE, MEMBER(stemmer), NULL,
     "By default `snowball`, or `none` with tokenizer `word`.",
     .choices = CHOICES("snowball", "porter", "none")},
    {"stop_words", OPTION_LIST, MEMBER(stop_words), NULL,
     "`auto`, `none`, or words to add to `auto`. By default `auto`, or `none` with tokenizer `word`.",
     .choices = CHOICES("auto", "none")},
    {"ngrams", OPTION_RANGE, MEMBER(ngrams), NULL, "The fewest and most words in a term; by default [1, 1].",
     1, 5},
    {"min_df", OPTION_NUMBER, MEMBER(min_df), NULL, "Drops terms in a smaller share of the documents.", 0, 1},
    {"max_df", OPTION_NUMBER, MEMBER(max_df), NULL, "Drops terms in a larger share of the documents.", 0, 1},
    {"min_docs", OPTION_INTEGER, MEMBER(min_docs), NULL,
     "Drops terms in fewer documents. By default 1, or with tokenizer `social` 2 from 1,000 texts up.", 1,
     1e9},
    {"max_terms", OPTION_INTEGER, MEMBER(max_terms), NULL,
     "Keeps this many of the most frequent terms. By default all, or 100,000 with tokenizer `social`.", 1,
     1e9},
    {"weighting", OPTION_CHOICE, MEMBER(weighting), NULL, "How counts become values; by default `tfidf`.",
     .choices = CHOICES("tfidf", "sublinear_tfidf", "counts", "proportions", "binary")},
    {"standardize", OPTION_BOOLEAN, MEMBER(standardize), NULL,
     "Centres each column and divides by its standard deviation; on by default for `fields`."},
    {"outliers", OPTION_CHOICE, MEMBER(outliers), NULL,
     "For rows far from the rest in a field or short vector: `keep`, or `set_aside`, the default with "
     "`auto`.",
     .choices = CHOICES("keep", "set_aside")},
    {"svd", OPTION_INTEGER, MEMBER(svd), NULL, "Reduces the matrix to this many dimensions.", 1, 1000},
    {"encoder", OPTION_TEXT, MEMBER(encoder), NULL,
     "Clusters text by meaning: `auto` takes the loaded encoder that suits it, if any; or `none`, or a name. "
     "By default `auto` with the algorithm `auto`."},
    {"encode_sample", OPTION_INTEGER, MEMBER(encode_sample), NULL,
     "How many texts go through the encoder, to teach a map that places the rest; by default `auto`.", 100,
     1e9, CHOICES("auto", "all")},
    {0},
};

enum { SOCIAL_MAX_TERMS = 100000 };

/* With vectors or fields, the options on text shape the terms that describe the clusters. */
static bool applies(const Option *option, FeatureSource source) {
    switch (option->offset) {
    case MEMBER(fields):
        return source == SOURCE_FIELDS;
    case MEMBER(tokenizer):
    case MEMBER(language):
    case MEMBER(stemmer):
    case MEMBER(stop_words):
    case MEMBER(ngrams):
        return source != SOURCE_COUNTS;
    case MEMBER(weighting):
        return source_is_terms(source);
    case MEMBER(encoder):
    case MEMBER(encode_sample):
        return source == SOURCE_TEXT;
    case MEMBER(outliers):
        return !source_is_terms(source);
    default:
        return true;
    }
}

static Status check_fields(const TextList *fields) {
    if (fields->items && !fields->count)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "fields",
                          "`fields` must name at least one field.");
    SCOPED(interner_free) Interner seen = {0};
    for (uint32_t i = 0, id; fields->items && i < fields->count; i++) {
        TRY(interner_add(&seen, str_from(fields->items[i]), &id));
        if (id != i)
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "fields",
                              "`fields` names `%.80s` twice; name each field once.", fields->items[i]);
    }
    return STATUS_OK;
}

Status feature_options_check(const FeatureOptions *options) {
    for (const Option *option = feature_options; option->name; option++)
        if (option_is_set(option, options) &&
            (option->offset != MEMBER(encoder) || encoder_is_wanted(options)) &&
            !applies(option, (FeatureSource)options->source))
            return FAIL_FIELD(
                STATUS_INVALID, "invalid_option", option->name,
                "`%s` does not apply when `source` is `%s`. Leave it out, or choose another source.",
                option->name, feature_source_names[options->source]);
    if (options->min_df > options->max_df)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "min_df",
                          "`min_df` (%g) must not be above `max_df` (%g).", options->min_df, options->max_df);
    if (options->stemmer == STEMMER_PORTER && options->language > LANGUAGE_english)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "stemmer",
                          "`stemmer` `porter` is for English; for `%s` use `snowball`.",
                          language_names[options->language]);
    if (encoder_is_named(options) && options->weighting != OPTION_UNSET)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "weighting",
                          "`weighting` is for terms, and an encoder gives vectors. Leave one of them out.");
    if (encoder_is_wanted(options) && options->standardize == 1)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "standardize",
                          "An encoder's vectors are not standardised. Leave `standardize` or `encoder` out.");
    if (options->encoder && !encoder_is_wanted(options) && options->encode_sample != OPTION_UNSET)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "encode_sample",
                          "`encode_sample` does not apply when `encoder` is `none`. Leave it out.");
    return check_fields(&options->fields);
}

static void settle(int *option, int fallback) {
    if (*option == OPTION_UNSET)
        *option = fallback;
}

static void settle_text(FeatureOptions *options) {
    settle(&options->tokenizer, TOKENIZER_SOCIAL);
    bool social = options->tokenizer == TOKENIZER_SOCIAL;
    settle(&options->language, LANGUAGE_AUTO);
    settle(&options->stemmer, social ? STEMMER_SNOWBALL : STEMMER_NONE);
    if (!options->stop_words.items)
        settle(&options->stop_words.choice, social ? STOP_WORDS_AUTO : STOP_WORDS_NONE);
    if (options->ngrams[0] == OPTION_UNSET)
        options->ngrams[0] = options->ngrams[1] = 1;
    if (social && options->max_terms == OPTION_UNSET)
        options->max_terms = SOCIAL_MAX_TERMS;
}

void feature_options_settle(FeatureOptions *options) {
    settle(&options->standardize, options->source == SOURCE_FIELDS);
    if (options->source == SOURCE_TEXT)
        settle_text(options);
    if (source_is_terms((FeatureSource)options->source) && !encoder_is_named(options))
        settle(&options->weighting, WEIGHTING_TFIDF);
    if (encoder_is_wanted(options) && options->encode_sample == OPTION_UNSET)
        options->encode_sample = ENCODE_AUTO;
}
