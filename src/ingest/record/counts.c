#include "counts_and_vector.h"

#include "kindred/base/kernel.h"
#include "kindred/base/number_text.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"

#include <float.h>
#include <stdlib.h>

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

/* Up to here, comparing every pair of keys in lanes is quicker than sorting, whose branches go at random. */
enum { FEW_TERMS = 8 * LANE_COUNT };

KERNEL static void order_few(const uint64_t *keys, size_t count, uint32_t *order) {
    uint8_t ties[FEW_TERMS] = {0};
    uint64_t padded[FEW_TERMS] = {0};
    memcpy(padded, keys, count * sizeof *keys);
    for (size_t first = 0; first < count; first += LANE_COUNT) {
        uint64_t below[LANE_COUNT] = {0};
        for (size_t other = 0; other < count; other++)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                below[lane] += keys[other] < padded[first + lane];
        for (size_t lane = 0; lane < min_size(LANE_COUNT, count - first); lane++)
            order[below[lane] + ties[below[lane]]++] = (uint32_t)(first + lane);
    }
}

/* Sorts by the first bytes, and compares only the terms that share those. With qsort() alone, an upload of
 * word counts takes 41% more CPU time. */
static Status sort_terms(Buffer *scratch, const TermCount *terms, size_t count, TermCount *sorted) {
    TRY(buffer_reserve(scratch, count * (sizeof(uint64_t) + sizeof(uint32_t))));
    uint64_t *keys = BUFFER_ITEMS(scratch, uint64_t);
    uint32_t *order = (uint32_t *)(keys + count);
    for (size_t i = 0; i < count; i++)
        keys[i] = prefix_key(terms[i].term);
    if (count <= FEW_TERMS)
        order_few(keys, count, order);
    else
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

Status record_set_counts(Ingest *ingest, const Node *counts) {
    if (ingest->document.counts)
        return record_has_twice("counts");
    if (counts->kind != NODE_OBJECT)
        return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                          "`counts` must be an object such as {\"term\": 2}.");
    TRY(buffer_reserve(&ingest->counts, 2 * sizeof(TermCount) * counts->span));
    TermCount *sorted = BUFFER_ITEMS(&ingest->counts, TermCount), *terms = sorted + counts->span;
    size_t count = 0;
    TRY(gather_counts(counts, terms, &count));
    TRY(sort_terms(&ingest->term_keys, terms, count, sorted));
    ingest->document.counts = sorted;
    ingest->document.term_count = count;
    return STATUS_OK;
}
