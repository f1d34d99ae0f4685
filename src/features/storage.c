/* Vectorizers and features in bundles. docs/internals/arrays.md lists the arrays. */
#include "vectorizer.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHAPE_SOURCE, SHAPE_COLUMNS, SHAPE_CATEGORIES, SHAPE_SIZE };

typedef struct {
    char text[48];
} ArrayName;

static ArrayName category_array(size_t category, const char *part) {
    ArrayName name;
    snprintf(name.text, sizeof name.text, "category.%zu.%s", category, part);
    return name;
}

static Status vocabulary_save(const Vocabulary *vocabulary, Bundle *state) {
    TRY(bundle_put_size(state, "vocabulary.count", vocabulary->count));
    TRY(bundle_put_strings(state, "vocabulary.stems", vocabulary->stems, vocabulary->count));
    TRY(bundle_put_strings(state, "vocabulary.terms", vocabulary->terms, vocabulary->count));
    TRY(BUNDLE_PUT(state, "vocabulary.documents", vocabulary->documents, vocabulary->count));
    return BUNDLE_PUT(state, "vocabulary.idf", vocabulary->idf, vocabulary->count);
}

Status vocabulary_load(Arena *arena, const Bundle *state, Vocabulary *vocabulary) {
    TRY(bundle_get_size(state, "vocabulary.count", &vocabulary->count));
    TRY(bundle_get_strings(state, "vocabulary.stems", arena, vocabulary->count, &vocabulary->stems));
    TRY(bundle_get_strings(state, "vocabulary.terms", arena, vocabulary->count, &vocabulary->terms));
    TRY(BUNDLE_GET(state, "vocabulary.documents", vocabulary->documents, vocabulary->count));
    return BUNDLE_GET(state, "vocabulary.idf", vocabulary->idf, vocabulary->count);
}

static Status fields_save(const Vectorizer *vectorizer, Bundle *state) {
    TRY(bundle_put_strings(state, "columns.names", vectorizer->names, vectorizer->columns));
    for (size_t i = 0; i < vectorizer->category_count; i++) {
        const Column *category = &vectorizer->categories[i];
        Str name = str_from(category->name);
        TRY(bundle_put_strings(state, category_array(i, "name").text, &name, 1));
        TRY(bundle_put_size(state, category_array(i, "count").text, category->level_count));
        TRY(bundle_put_strings(state, category_array(i, "levels").text, category->levels,
                               category->level_count));
    }
    return STATUS_OK;
}

static Status request_column(Arena *arena, Str name, bool categorical, ColumnRequest *request) {
    TRY(str_copy(arena, name, &name));
    *request = (ColumnRequest){name.data, categorical};
    return STATUS_OK;
}

static Status fields_load(Arena *arena, const Bundle *state, Vectorizer *vectorizer) {
    TRY(bundle_get_strings(state, "columns.names", arena, vectorizer->columns, &vectorizer->names));
    TRY(ALLOC(arena, vectorizer->categories, vectorizer->category_count));
    TRY(ALLOC(arena, vectorizer->requests, vectorizer->columns + vectorizer->category_count));
    for (size_t i = 0; i < vectorizer->columns; i++)
        TRY(request_column(arena, vectorizer->names[i], false, &vectorizer->requests[i]));
    for (size_t i = 0; i < vectorizer->category_count; i++) {
        Column *category = &vectorizer->categories[i];
        ColumnRequest *request = &vectorizer->requests[vectorizer->columns + i];
        Str *name;
        TRY(bundle_get_strings(state, category_array(i, "name").text, arena, 1, &name));
        TRY(request_column(arena, *name, true, request));
        *category = (Column){request->name, true};
        TRY(bundle_get_size(state, category_array(i, "count").text, &category->level_count));
        TRY(bundle_get_strings(state, category_array(i, "levels").text, arena, category->level_count,
                               &category->levels));
    }
    return STATUS_OK;
}

Status vectorizer_save(const Vectorizer *vectorizer, Bundle *state) {
    uint64_t shape[SHAPE_SIZE] = {vectorizer->source, vectorizer->columns, vectorizer->category_count};
    TRY(bundle_put_copy(state, "vectorizer.shape", ARRAY_U64, shape, SHAPE_SIZE));
    TRY(lexicon_save(&vectorizer->lexicon, state));
    TRY(vocabulary_save(&vectorizer->vocabulary, state));
    if (vectorizer->meaning.encoded)
        TRY(meaning_save(&vectorizer->meaning, state));
    if (vectorizer->origins) {
        TRY(BUNDLE_PUT(state, "columns.origins", vectorizer->origins, vectorizer->columns));
        TRY(BUNDLE_PUT(state, "columns.scales", vectorizer->scales, vectorizer->columns));
    }
    if (vectorizer->fences)
        TRY(BUNDLE_PUT(state, "columns.fences", vectorizer->fences, 2 * vectorizer->columns));
    if (vectorizer->components.columns)
        TRY(matrix_save(&vectorizer->components, "components", state));
    return vectorizer->source == SOURCE_FIELDS ? fields_save(vectorizer, state) : STATUS_OK;
}

static Status read_state(Arena *arena, const Bundle *state, Vectorizer *vectorizer) {
    const uint64_t *shape;
    TRY(BUNDLE_GET(state, "vectorizer.shape", shape, SHAPE_SIZE));
    vectorizer->source = (FeatureSource)shape[SHAPE_SOURCE];
    vectorizer->columns = shape[SHAPE_COLUMNS];
    vectorizer->category_count = shape[SHAPE_CATEGORIES];
    TRY(lexicon_load(arena, state, &vectorizer->lexicon));
    TRY(meaning_load(arena, state, &vectorizer->meaning));
    TRY(vocabulary_load(arena, state, &vectorizer->vocabulary));
    if (vectorizer->source == SOURCE_FIELDS || bundle_find(state, "columns.origins")) {
        TRY(BUNDLE_GET(state, "columns.origins", vectorizer->origins, vectorizer->columns));
        TRY(BUNDLE_GET(state, "columns.scales", vectorizer->scales, vectorizer->columns));
    }
    if (bundle_find(state, "columns.fences"))
        TRY(BUNDLE_GET(state, "columns.fences", vectorizer->fences, 2 * vectorizer->columns));
    if (bundle_find(state, "components.shape"))
        TRY(matrix_load(state, "components", &vectorizer->components));
    return vectorizer->source == SOURCE_FIELDS ? fields_load(arena, state, vectorizer) : STATUS_OK;
}

static Status prepare(const FeatureOptions *options, const Bundle *state, Vectorizer *vectorizer) {
    vectorizer_configure(vectorizer, options);
    TRY(read_state(&vectorizer->arena, state, vectorizer));
    for (uint32_t column = 0, id; column < vectorizer->vocabulary.count; column++)
        TRY(interner_add(&vectorizer->stem_index, vectorizer->vocabulary.stems[column], &id));
    return STATUS_OK;
}

Status vectorizer_load(const FeatureOptions *options, const Bundle *state, Vectorizer **vectorizer) {
    *vectorizer = calloc(1, sizeof **vectorizer);
    Status status = *vectorizer ? prepare(options, state, *vectorizer) : FAIL_NO_MEMORY();
    if (status != STATUS_OK)
        vectorizer_free(vectorizer);
    return status;
}

void vectorizer_free(Vectorizer **vectorizer) {
    if (!*vectorizer)
        return;
    interner_free(&(*vectorizer)->stem_index);
    arena_free(&(*vectorizer)->arena);
    free(*vectorizer);
    *vectorizer = NULL;
}

Status features_save(const Features *features, Bundle *bundle) {
    const Matrix *matrix = &features->matrix;
    TRY(bundle_put_size(bundle, "rows.documents", features->documents));
    TRY(BUNDLE_PUT(bundle, "rows.reasons", features->reasons, features->documents));
    TRY(BUNDLE_PUT(bundle, "rows.order", features->row_documents, features->rows));
    if (features->unknown_terms)
        TRY(BUNDLE_PUT(bundle, "rows.unknown_terms", features->unknown_terms, features->documents));
    TRY(matrix_save(matrix, "matrix", bundle));
    for (size_t i = 0; i < features->category_count; i++)
        TRY(BUNDLE_PUT(bundle, category_array(i, "codes").text, features->categories[i].codes,
                       features->rows));
    /* A sparse matrix has its entries where the counts have theirs. */
    return matrix_is_sparse(matrix)
               ? BUNDLE_PUT(bundle, "counts.values", features->term_counts.values, matrix_stored(matrix))
               : matrix_save(&features->term_counts, "counts", bundle);
}

Status features_load(Arena *arena, const Bundle *bundle, Features *features) {
    Vectorizer *vectorizer;
    *features = (Features){0};
    TRY(ALLOC(arena, vectorizer, 1));
    TRY(read_state(arena, bundle, vectorizer));
    TRY(vectorizer_describe(arena, vectorizer, features));
    TRY(matrix_load(bundle, "matrix", &features->matrix));
    features->rows = features->matrix.rows;
    TRY(bundle_get_size(bundle, "rows.documents", &features->documents));
    TRY(BUNDLE_GET(bundle, "rows.reasons", features->reasons, features->documents));
    TRY(BUNDLE_GET(bundle, "rows.order", features->row_documents, features->rows));
    if (bundle_find(bundle, "rows.unknown_terms"))
        TRY(BUNDLE_GET(bundle, "rows.unknown_terms", features->unknown_terms, features->documents));
    features->mapped = vectorizer->meaning.encoded && !vectorizer->meaning.exact;
    features->categories = vectorizer->categories;
    features->category_count = vectorizer->category_count;
    for (size_t i = 0; i < features->category_count; i++)
        TRY(BUNDLE_GET(bundle, category_array(i, "codes").text, features->categories[i].codes,
                       features->rows));
    if (!matrix_is_sparse(&features->matrix))
        return matrix_load(bundle, "counts", &features->term_counts);
    features->term_counts = features->matrix;
    features->term_counts.shift = NULL;
    return BUNDLE_GET(bundle, "counts.values", features->term_counts.values,
                      matrix_stored(&features->matrix));
}
