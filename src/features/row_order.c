#include "vectorizer.h"

#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"

#include <math.h>
#include <stdlib.h>

enum { DOCUMENTS_A_CHUNK = 512 };

typedef struct {
    const Pass *pass;
    uint64_t *hashes;
} Ordering;

static uint64_t mix(uint64_t hash, double value) {
    Random mixer;
    value += 0.0; /* makes -0 and 0 one value */
    memcpy(&mixer.state, &value, sizeof value);
    mixer.state ^= hash;
    return random_next(&mixer);
}

/* A sum, because a document's terms come in any order. */
static Reason hash_counts(const CountTable *counts, size_t document, uint64_t *hash) {
    if (!counts->starts)
        return REASON_NO_TERMS;
    for (size_t at = counts->starts[document]; at < counts->starts[document + 1]; at++)
        *hash += mix(str_hash(counts->names[counts->terms[at]], 0), counts->values[at]);
    return REASON_NONE;
}

static Reason hash_vector(const Dataset *dataset, size_t document, uint64_t *hash) {
    if (!dataset->dimensions || isnan(dataset->vectors[document * dataset->dimensions]))
        return REASON_NO_VECTOR;
    const float *vector = dataset->vectors + document * dataset->dimensions;
    *hash = str_hash((Str){(const char *)vector, dataset->dimensions * sizeof *vector}, 0);
    return REASON_NONE;
}

static Reason hash_fields(const FieldSet *fields, size_t document, uint64_t *hash) {
    for (size_t i = 0; i < fields->numeric_count; i++) {
        if (!isfinite(fields->numeric[i]->numbers[document]))
            return REASON_MISSING_VALUE;
        *hash = mix(*hash, fields->numeric[i]->numbers[document]);
    }
    for (size_t i = 0; i < fields->categorical_count; i++) {
        int32_t code = fields->categorical[i]->codes[document];
        *hash = code < 0 ? mix(*hash, -1) : str_hash(fields->categorical[i]->levels[code], *hash);
    }
    return REASON_NONE;
}

static Reason hash_document(const Pass *pass, size_t document, Str text, uint64_t *hash) {
    const Dataset *dataset = pass->dataset;
    switch (pass->features->source) {
    case SOURCE_COUNTS:
        return hash_counts(&dataset->counts, document, hash);
    case SOURCE_VECTOR:
        return hash_vector(dataset, document, hash);
    case SOURCE_FIELDS:
        return hash_fields(&pass->fields, document, hash);
    case SOURCE_TEXT:
        break;
    }
    if (!dataset->texts || !dataset->texts[document].length)
        return REASON_NO_TEXT;
    *hash = str_hash(text, 0);
    return REASON_NONE;
}

static Status hash_chunk(void *context, Chunk chunk) {
    const Ordering *ordering = context;
    const Pass *pass = ordering->pass;
    SCOPED(tokenizer_free) Tokenizer tokenizer = {0};
    for (size_t document = chunk.begin; document < chunk.end; document++) {
        /* So that a text takes the same place however it was exported. */
        Str text = pass->dataset->texts ? pass->dataset->texts[document] : (Str){0};
        TRY(text_unwrap(&tokenizer, &text));
        pass->features->reasons[document] = hash_document(pass, document, text, &ordering->hashes[document]);
    }
    return STATUS_OK;
}

/* Equal vectors or fields may come with different texts, whose ids may have been given in upload order. */
static int compare_copies(const void *left, const void *right, void *context) {
    const Dataset *dataset = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = dataset->texts ? str_compare(dataset->texts[a], dataset->texts[b]) : 0;
    if (!order && dataset->ids)
        order = str_compare(dataset->ids[a], dataset->ids[b]);
    return order ? order : (a > b) - (a < b);
}

Status rows_order(Pass *pass) {
    const Dataset *dataset = pass->dataset;
    Features *features = pass->features;
    SCOPED(arena_free) Arena scratch = {0};
    Ordering ordering = {pass};
    uint32_t *order;
    size_t rows = 0;
    TRY(ALLOC(pass->arena, features->reasons, dataset->count));
    TRY(ALLOC(pass->arena, order, dataset->count));
    TRY(ALLOC(&scratch, ordering.hashes, dataset->count));
    TRY(parallel_for(pass->run, dataset->count, DOCUMENTS_A_CHUNK, hash_chunk, &ordering));
    TRY(sort_by_key(ordering.hashes, dataset->count, order));
    for (size_t i = 0; i < dataset->count; i++)
        if (features->reasons[order[i]] == REASON_NONE)
            order[rows++] = order[i];
    for (size_t begin = 0, end; begin < rows; begin = end) {
        for (end = begin + 1; end < rows && ordering.hashes[order[end]] == ordering.hashes[order[begin]];)
            end++;
        if (end - begin > 1)
            qsort_r(order + begin, end - begin, sizeof *order, compare_copies, (void *)dataset);
    }
    features->documents = dataset->count;
    features->rows = rows;
    features->row_documents = order;
    return STATUS_OK;
}
