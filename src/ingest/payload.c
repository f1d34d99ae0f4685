#include "payload.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/document/field.h"

#include <endian.h>
#include <float.h>
#include <stdlib.h>

enum { DIMENSION_LIMIT = 65536 };

/* Zeros are dropped. */
static Status gather_counts(const Node *counts, TermCount *terms, size_t *count) {
    size_t kept = 0;
    EACH_CHILD(entry, counts) {
        double number = entry->kind == NODE_NUMBER ? number_value(entry->text, '.') : NAN;
        if (!(number >= 0 && number <= FLT_MAX))
            return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                              "The count of `%.*s` must be a number from 0 up.", STR_ARG(entry->key));
        if ((float)number > 0)
            terms[kept++] = (TermCount){entry->key, (float)number};
    }
    *count = kept;
    return STATUS_OK;
}

/* A number that sorts as the first eight bytes do. */
static inline uint64_t prefix_key(Str term) {
    const uint8_t *bytes = (const uint8_t *)term.data;
    size_t length = min_size(term.length, sizeof(uint64_t));
    uint64_t key = 0;
    /* Always eight steps, as lengths come at random and the loop's end would be mispredicted. */
    for (size_t i = 0; length && i < sizeof key; i++)
        key = key << 8 | bytes[min_size(i, length - 1)];
    return length ? key & UINT64_MAX << 8 * (sizeof key - length) : 0;
}

/* Sorts by the first bytes, and compares only the terms that share those. With qsort() alone, an upload of
 * word counts takes 41% more CPU time. */
static Status sort_terms(Buffer *scratch, const TermCount *terms, size_t count, TermCount *sorted) {
    TRY(buffer_reserve(scratch, count * (sizeof(uint64_t) + sizeof(uint32_t))));
    uint64_t *keys = BUFFER_ITEMS(scratch, uint64_t);
    uint32_t *order = (uint32_t *)(keys + count);
    for (size_t i = 0; i < count; i++)
        keys[i] = prefix_key(terms[i].term);
    TRY(sort_by_key(keys, count, order));
    for (size_t i = 0; i < count; i++)
        sorted[i] = terms[order[i]];
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && keys[order[end]] == keys[order[start]])
            end++;
        if (end - start > 1)
            qsort(sorted + start, end - start, sizeof *sorted, str_compare_items);
        for (size_t i = start + 1; i < end; i++)
            if (str_equal(sorted[i - 1].term, sorted[i].term))
                return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                                  "`counts` has `%.*s` twice. Give each term once.", STR_ARG(sorted[i].term));
    }
    return STATUS_OK;
}

Status record_set_counts(Reader *reader, const Node *counts) {
    if (reader->document.counts)
        return record_has_twice("counts");
    if (counts->kind != NODE_OBJECT)
        return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                          "`counts` must be an object such as {\"term\": 2}.");
    TRY(buffer_reserve(&reader->counts, 2 * sizeof(TermCount) * counts->span));
    TermCount *sorted = BUFFER_ITEMS(&reader->counts, TermCount), *terms = sorted + counts->span;
    size_t count = 0;
    TRY(gather_counts(counts, terms, &count));
    TRY(sort_terms(&reader->term_keys, terms, count, sorted));
    reader->document.counts = sorted;
    reader->document.term_count = count;
    return STATUS_OK;
}

/* What is not a number becomes NAN, for the one check at the end. */
static inline void add_coordinate(Buffer *vector, Str text) {
    double number = number_value(text, '.');
    BUFFER_PUSH(vector, float, fabs(number) <= FLT_MAX ? (float)number : NAN);
}

static void add_listed(Buffer *vector, Str list) {
    for (size_t at = 0, start = 0; at <= list.length; at++) {
        if (at < list.length && list.data[at] != ',')
            continue;
        add_coordinate(vector, cell_trim((Str){list.data + start, at - start}));
        start = at + 1;
    }
}

/* Each digit's value plus one, in both alphabets of RFC 4648. */
static void fill_base64_values(uint8_t values[256]) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i + 1;
    values['-'] = values['+'];
    values['_'] = values['/'];
}

/* Adds nothing unless the text is whole floats. */
static void add_base64(Buffer *vector, Str text) {
    uint8_t values[256] = {0};
    fill_base64_values(values);
    while (text.length && text.data[text.length - 1] == '=')
        text.length--;
    size_t size = text.length * 3 / 4;
    uint8_t *bytes = buffer_extend(vector, size + 3);
    bool valid = bytes && size % sizeof(float) == 0 && text.length % 4 != 1;
    for (size_t at = 0; valid && at < text.length; at += 4, bytes += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 4; i++) {
            uint32_t value = i < text.length ? values[(uint8_t)text.data[i]] : 1;
            valid &= value != 0;
            group = group << 6 | (value - 1);
        }
        memcpy(bytes, (uint8_t[]){(uint8_t)(group >> 16), (uint8_t)(group >> 8), (uint8_t)group}, 3);
    }
    vector->length = valid ? size : 0;
    _Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "the bytes are taken as this machine's floats");
}

Status record_set_vector(Reader *reader, const Node *node) {
    if (reader->document.vector)
        return record_has_twice("vector");
    Buffer *vector = &reader->vector;
    vector->length = 0;
    if (node->kind == NODE_ARRAY) {
        EACH_CHILD(item, node) {
            add_coordinate(vector, item->kind == NODE_NUMBER ? item->text : STR(""));
        }
    } else if (node->kind == NODE_STRING && cell_starts(node->text, STR("[")) &&
               node->text.data[node->text.length - 1] == ']') {
        add_listed(vector, (Str){node->text.data + 1, node->text.length - 2});
    } else if (node->kind == NODE_STRING) {
        add_base64(vector, node->text);
    }
    TRY(buffer_status(vector));
    const float *values = BUFFER_ITEMS(vector, float);
    size_t dimensions = BUFFER_COUNT(vector, float), settled = reader->request.schema->dimensions;
    if (dimensions == 0 || dimensions > DIMENSION_LIMIT)
        return FAIL_FIELD(STATUS_INVALID, "invalid_vector", "vector",
                          "`vector` must be an array of 1 to %d numbers, or base64 of little-endian float32.",
                          DIMENSION_LIMIT);
    for (size_t i = 0; i < dimensions; i++)
        if (!isfinite(values[i]))
            return FAIL_FIELD(STATUS_INVALID, "invalid_vector", "vector",
                              "Item %zu of `vector` must be a finite number that fits a float32.", i + 1);
    if (settled && dimensions != settled)
        return FAIL_FIELD(STATUS_INVALID, "vector_length", "vector",
                          "`vector` has %zu numbers, but the others have %zu.", dimensions, settled);
    reader->document.vector = values;
    reader->document.dimensions = dimensions;
    return STATUS_OK;
}
