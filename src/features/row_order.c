#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"

#include <math.h>
#include <stdlib.h>

/* Documents are dealt into buckets by their hashes' first bits, and the buckets are sorted side by side, each
 * within the CPU's cache. */
enum { DOCUMENTS_A_CHUNK = 512, DOCUMENTS_A_BUCKET = 512, MOST_BUCKETS = 2048 };

typedef struct {
    const Pass *pass;
    uint64_t *hashes;
    int32_t *bucket_of; /* negative for a document that makes no row */
    Grouping buckets;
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
        if (pass->features->source == SOURCE_TEXT)
            TRY(text_unwrap(&tokenizer, &text));
        uint64_t *hash = &ordering->hashes[document];
        Reason reason = pass->features->reasons[document] = hash_document(pass, document, text, hash);
        ordering->bucket_of[document] =
            reason == REASON_NONE ? (int32_t)((*hash >> 32) * ordering->buckets.count >> 32) : -1;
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

static Status sort_bucket(void *context, Chunk chunk) {
    const Ordering *ordering = context;
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = group_size(&ordering->buckets, chunk.index);
    uint32_t *documents = ordering->buckets.members + ordering->buckets.starts[chunk.index], *dealt, *order;
    uint64_t *hashes;
    TRY(COPY(&scratch, dealt, documents, count));
    TRY(ALLOC(&scratch, hashes, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t i = 0; i < count; i++)
        hashes[i] = ordering->hashes[dealt[i]];
    TRY(sort_by_key(hashes, count, order));
    for (size_t i = 0; i < count; i++)
        documents[i] = dealt[order[i]];
    for (size_t begin = 0, end; begin < count; begin = end) {
        for (end = begin + 1; end < count && hashes[order[end]] == hashes[order[begin]];)
            end++;
        if (end - begin > 1)
            qsort_r(documents + begin, end - begin, sizeof *documents, compare_copies,
                    (void *)ordering->pass->dataset);
    }
    return STATUS_OK;
}

Status rows_order(Pass *pass) {
    Features *features = pass->features;
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = pass->dataset->count, buckets = min_size(count / DOCUMENTS_A_BUCKET + 1, MOST_BUCKETS);
    Ordering ordering = {pass, .buckets.count = buckets};
    TRY(ALLOC(pass->arena, features->reasons, count));
    TRY(ALLOC(&scratch, ordering.hashes, count));
    TRY(ALLOC(&scratch, ordering.bucket_of, count));
    TRY(parallel_for(pass->run, count, DOCUMENTS_A_CHUNK, hash_chunk, &ordering));
    TRY(group_by_label(pass->arena, ordering.bucket_of, count, buckets, &ordering.buckets));
    TRY(parallel_for(pass->run, buckets, 1, sort_bucket, &ordering));
    features->documents = count;
    features->rows = ordering.buckets.starts[buckets];
    features->row_documents = ordering.buckets.members;
    return STATUS_OK;
}
