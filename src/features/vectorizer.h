/* The steps from a dataset to features. Fitting and transforming run the same steps, and differ only in that
 * a fit first learns what each step needs. */
#pragma once

#include "kindred/base/numbers.h"
#include "kindred/features/features.h"
#include "meaning/piece_map.h"

typedef struct {
    const char *name, *fingerprint; /* of the encoder */
    size_t encoded;                 /* texts; 0 when there is no encoder */
    bool exact;                     /* they were all that there were, and the map serves only in a hurry */
    PieceMap map;
} Meaning;

struct Vectorizer {
    FeatureSource source;
    FeatureOptions options; /* settled as for text, also when the text only names clusters */
    Lexicon lexicon;
    Vocabulary vocabulary;
    size_t columns;           /* before any SVD */
    double *origins, *scales; /* [columns], or NULL when values are taken as they come */
    double *fences;           /* [columns][2]: the least and greatest that are no outliers; or NULL */
    Str *names;               /* [columns], for fields */
    Column *categories;       /* without codes */
    size_t category_count;
    Matrix components; /* no columns without SVD */
    Meaning meaning;

    /* Only once loaded. */
    Interner stem_index;
    ColumnRequest *requests;
    Arena arena;
};

/* The dataset's columns that are features. */
typedef struct {
    const Column **numeric, **categorical;
    size_t numeric_count, categorical_count;
} FieldSet;

/* One pass of a dataset through a vectorizer. */
typedef struct {
    const Run *run;
    Arena *arena;
    const Dataset *dataset;
    const Vectorizer *vectorizer;
    Vectorizer *learner; /* the same vectorizer during a fit, and otherwise NULL */
    FieldSet fields;
    Features *features;

    /* With an encoder; by document. */
    const Encoder *encoder;
    PieceLists pieces;
    bool *readable;
    bool *translated; /* readable, but not in the corpus's language, so its unknown terms prove nothing */
} Pass;

/* Of a numeric field, or of a vector. */
static inline double dense_value(const Pass *pass, size_t row, size_t column) {
    size_t document = pass->features->row_documents[row];
    return pass->fields.numeric_count ? pass->fields.numeric[column]->numbers[document]
                                      : pass->dataset->vectors[document * pass->dataset->dimensions + column];
}

/* row_order.c: sets documents, reasons, rows and row_documents. */
Status rows_order(Pass *pass);

/* outliers.c: the first sets the fences if any row is beyond them, and the second drops such rows. */
Status outliers_fit(Pass *pass);
void outliers_set_aside(const Pass *pass);

/* Each row's terms before pruning, with repeats and in no order. */
typedef struct {
    size_t count;
    size_t kept; /* the bags of the options' `kept_texts`, which follow those */
    size_t *starts;
    uint32_t *terms;
    float *values; /* NULL when each is 1 */
    size_t term_count;

    /* The first terms are single words; the others are `ngrams`. */
    size_t word_count;
    const Str *stems, *spellings;
    struct Ngrams *ngrams;
    size_t distinct_texts;
    WordTable table; /* whose arena holds all of this */
} Bags;

/* bag_of_words.c. `bags` starts as {0}. */
Status bags_from_texts(const Pass *pass, Bags *bags);
Status bags_from_counts(const CountTable *counts, const Features *features, Bags *bags);
void bags_free(Bags *bags);

/* word_terms.c: sets each word's term, or -1 for a stop word, and the bags' stems and spellings. */
Status terms_of_words(const Run *run, const Str *word_stems, int32_t *word_terms, Bags *bags);

/* ngrams.c: fills the bags with n-grams. */
Status bags_of_ngrams(const Run *run, const int32_t *word_terms, const int64_t lengths[2], Bags *bags);

/* Appends the stem of a term of several words, or how it is written. */
void ngram_spell(const Bags *bags, uint32_t term, bool written, Buffer *text);

/* vocabulary.c: both set columns[bags->term_count], with -1 for a term that is dropped. */
Status vocabulary_fit(const Run *run, Arena *arena, const Bags *bags, size_t documents,
                      Vectorizer *vectorizer, int32_t *columns);
Status vocabulary_look_up(const Bags *bags, const Vectorizer *vectorizer, int32_t *columns);

/* term_counts.c: sets term_counts, using up the bags. Where terms are the source, a row without any is
 * dropped, unless an encoder can read it. */
Status counts_make(const Pass *pass, Bags *bags, const int32_t *columns);

/* tfidf.c: sets the matrix from term_counts. */
Status counts_weigh(const Run *run, Arena *arena, Weighting weighting, Features *features);

static inline size_t rows_a_chunk(const size_t *starts, size_t rows) {
    enum { ENTRIES_A_CHUNK = 16384 };
    return max_size(1, rows / (starts[rows] / ENTRIES_A_CHUNK + 1));
}

/* scaling.c: origins and scales from the sparse matrix, or from the dataset's vectors or fields. */
Status scaling_fit_sparse(Arena *arena, const Matrix *matrix, Vectorizer *vectorizer);
Status scaling_apply_sparse(Arena *arena, const Vectorizer *vectorizer, Matrix *matrix);
Status scaling_fit_dense(Pass *pass);
Status scaling_apply_dense(Pass *pass);

/* fields.c */
Status fields_choose(Arena *arena, const Dataset *dataset, const TextList *names, FieldSet *fields);
Status fields_match(Arena *arena, const Dataset *dataset, const Vectorizer *vectorizer, FieldSet *fields);
Status fields_fit(Arena *arena, const FieldSet *fields, const Features *features, Vectorizer *vectorizer);
Status fields_encode(Arena *arena, const FieldSet *fields, const Vectorizer *vectorizer, Features *features);

/* meaning/meaning.c. The first sets the pass's members for an encoder, if there is one. The second takes a
 * table of the rows' words. */
Status meaning_begin(Pass *pass, Arena *scratch);
Status meaning_note_languages(const Pass *pass, WordTable *table);
Status meaning_make_vectors(Pass *pass);
Status meaning_save(const Meaning *meaning, Bundle *state);
Status meaning_load(Arena *arena, const Bundle *state, Meaning *meaning);

/* storage.c */
Status vectorizer_save(const Vectorizer *vectorizer, Bundle *state);

/* vectorizer.c */
void vectorizer_configure(Vectorizer *vectorizer, const FeatureOptions *options);

/* Sets what `features` share with their vectorizer: the source, vocabulary, lexicon and column names. */
Status vectorizer_describe(Arena *arena, const Vectorizer *vectorizer, Features *features);
