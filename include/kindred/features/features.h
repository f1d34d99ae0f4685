/* Documents to matrices. Fitting learns a Vectorizer, which then treats new documents the same way.
 *
 * 1. Rows are ordered by a hash of their content, so that upload order changes nothing.
 * 2. Text and counts become bags of words or n-grams, are pruned to a vocabulary, counted and weighted.
 *    Thresholds and IDF are scikit-learn's. With an encoder, the matrix is the texts' vectors (meaning.h).
 * 3. Vectors and fields may have outliers set aside. Categories become codes.
 * 4. Columns are standardised and reduced by an SVD, if that is asked for. A sparse matrix is centred by
 *    its `shift`, and so stays sparse. */
#pragma once

#include "kindred/base/option.h"
#include "kindred/document/dataset.h"
#include "kindred/linalg/matrix.h"
#include "kindred/text/lexicon.h"

#include <math.h>

typedef enum { SOURCE_TEXT, SOURCE_COUNTS, SOURCE_VECTOR, SOURCE_FIELDS } FeatureSource;
typedef enum { TOKENIZER_SOCIAL, TOKENIZER_WORD } TokenizerChoice;
typedef enum { STEMMER_SNOWBALL, STEMMER_PORTER, STEMMER_NONE } StemmerChoice;
typedef enum { STOP_WORDS_AUTO, STOP_WORDS_NONE } StopWordsChoice;
typedef enum { OUTLIERS_KEEP, OUTLIERS_SET_ASIDE } OutliersChoice;

/* Shorter vectors are coordinates, whose lengths matter, and not embeddings. */
enum { LEAST_EMBEDDING = 16 };

typedef enum {
    WEIGHTING_TFIDF,
    WEIGHTING_SUBLINEAR_TFIDF,
    WEIGHTING_COUNTS,
    WEIGHTING_PROPORTIONS,
    WEIGHTING_BINARY,
} Weighting;

/* Sublinear term frequency. Nearly every count is small and whole, and is looked up. */
static inline float sublinear_tf(float count) {
    enum { LISTED = 12 };
    static const float listed[LISTED] = {0,          1,          1.6931472F, 2.0986123F,
                                         2.3862944F, 2.609438F,  2.7917595F, 2.94591F,
                                         3.0794415F, 3.1972246F, 3.3025851F, 3.3978953F};
    if (count >= 0 && count < LISTED && count == (float)(int)count)
        return listed[(int)count];
    return count <= 1 ? count : 1 + logf(count);
}

static inline bool source_is_terms(FeatureSource source) {
    return source == SOURCE_TEXT || source == SOURCE_COUNTS;
}

/* The `features` keys of the API. Those whose default depends on the source or algorithm start unset. */
typedef struct {
    int source;
    TextList fields;
    int tokenizer;
    int language;
    int stemmer;
    TextList stop_words;
    int64_t ngrams[2];
    double min_df, max_df;
    int64_t min_docs, max_terms;
    int weighting;
    int standardize;
    int outliers;
    int64_t svd;
    const char *encoder; /* NULL, "auto", "none" or a name */
    int64_t encode_sample;

    /* Not of the API. A fit keeps these texts' terms in its vocabulary, even if no document has them. */
    const Str *kept_texts;
    size_t kept_count;
    size_t encode_all_within; /* nor is this: `encode_sample: "auto"` takes every text if there are no more */
} FeatureOptions;

enum { ENCODE_AUTO = OPTION_WORD(0), ENCODE_ALL = OPTION_WORD(1) };

static inline bool encoder_is_wanted(const FeatureOptions *options) {
    return options->encoder && strcmp(options->encoder, "none") != 0;
}

static inline bool encoder_is_named(const FeatureOptions *options) {
    return encoder_is_wanted(options) && strcmp(options->encoder, "auto") != 0;
}

extern const Option feature_options[];

/* By FeatureSource; ends with NULL. */
extern const char *const feature_source_names[];

/* Refuses what the user set that contradicts itself or means nothing for `source`, which must be set. */
Status feature_options_check(const FeatureOptions *options);

/* Fills in the defaults of the source. What does not apply to it stays unset. */
void feature_options_settle(FeatureOptions *options);

/* In the order of `stems`. */
typedef struct {
    size_t count;
    Str *stems;          /* the words of an n-gram are joined by a space */
    Str *terms;          /* each stem as people most often wrote it */
    uint32_t *documents; /* how many hold it */
    float *idf;
} Vocabulary;

typedef struct {
    size_t documents; /* of the dataset */
    uint8_t *reasons; /* [documents]: REASON_NONE, or why it has no row */

    /* One row for each usable document, ordered by a hash of its content and then by id, so that upload
     * order changes nothing and exact copies are neighbours. */
    size_t rows;
    uint32_t *row_documents; /* [rows] */
    Matrix matrix;           /* what is clustered; no columns when every field is categorical */

    /* Raw counts [rows][vocabulary.count], with no columns when there are no terms. With an encoder, vectors
     * or fields they come from the dataset's text, if it has any, and rows may be empty. */
    Matrix term_counts;
    Vocabulary vocabulary;
    uint32_t *unknown_terms; /* [documents]: terms outside the vocabulary; not stored, so may be NULL */

    /* Fields only. A column's value is origin + scale * (its entry in `matrix`). */
    Str *column_names; /* [matrix.columns] */
    double *column_origins, *column_scales;

    /* Fields only: the categorical columns, with codes by row. A missing value is a level of its own, and
     * one that the fit never saw is -1. */
    Column *categories;
    size_t category_count;

    FeatureSource source;
    const Lexicon *lexicon; /* how the terms came from text; NULL if they did not */
    size_t encoded;         /* the texts that went through an encoder at the fit; 0 without one */
    bool mapped;            /* the rows are the map's estimates of their vectors */
    const char *encoder_fingerprint;
    const float *mean_vector; /* of those texts; NULL after an SVD */
} Features;

typedef struct Vectorizer Vectorizer;

/* `options` are settled. For fields, the features are the dataset's columns that `options` name, numeric or
 * categorical as they were loaded. Fails, naming the setting responsible, when no row or column is left.
 * What is needed to treat new documents goes into `state`. Nothing in the result points into `dataset`. */
Status features_fit(const Run *run, Arena *arena, const Dataset *dataset, const FeatureOptions *options,
                    Features *features, Bundle *state);

/* Loaded once, then shared by any number of threads. It borrows from `options` and `state`. */
Status vectorizer_load(const FeatureOptions *options, const Bundle *state, Vectorizer **vectorizer);
void vectorizer_free(Vectorizer **vectorizer);

/* What a dataset must hold to be transformed. */
DatasetParts vectorizer_parts(const Vectorizer *vectorizer);

/* A document's row does not depend on which others come with it, and there may be no rows. The result
 * borrows from `vectorizer`. */
Status vectorizer_transform(const Run *run, Arena *arena, const Vectorizer *vectorizer,
                            const Dataset *dataset, Features *features);

/* A vectorization is stored as its `state` and, in the same bundle, these rows. */
Status features_save(const Features *features, Bundle *bundle);
Status features_load(Arena *arena, const Bundle *bundle, Features *features);

/* From a `state`. */
Status vocabulary_load(Arena *arena, const Bundle *state, Vocabulary *vocabulary);
