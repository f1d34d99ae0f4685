/* Strings are sorted by their first eight bytes, and then each run of ties in full. */
#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/base/str.h"

#include <stdlib.h>

/* A number that sorts as the first eight bytes do. */
static inline uint64_t prefix_key(Str text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t length = min_size(text.length, sizeof(uint64_t));
    uint64_t key = 0;
    /* Always eight steps, as lengths come at random and the loop's end would be mispredicted. */
    for (size_t i = 0; length && i < sizeof key; i++)
        key = key << 8 | bytes[min_size(i, length - 1)];
    return length ? key & UINT64_MAX << 8 * (sizeof key - length) : 0;
}

/* Up to here, comparing every pair of keys in lanes is quicker than sorting, whose branches go at random. */
enum { FEW_KEYS = 8 * LANE_COUNT };

KERNEL static void order_few(const uint64_t *keys, size_t count, uint32_t *order) {
    uint8_t ties[FEW_KEYS] = {0};
    uint64_t padded[FEW_KEYS] = {0};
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

Status str_sort_items(void *items, size_t count, size_t size) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t few_keys[FEW_KEYS], *keys = few_keys;
    uint32_t few_places[FEW_KEYS], *order = few_places;
    char *unsorted, *sorted = items;
    if (count > FEW_KEYS) {
        TRY(ALLOC(&scratch, keys, count));
        TRY(ALLOC(&scratch, order, count));
    }
    TRY(COPY(&scratch, unsorted, items, count * size));
    for (size_t i = 0; i < count; i++) {
        Str text;
        memcpy(&text, unsorted + i * size, sizeof text);
        keys[i] = prefix_key(text);
    }
    if (count > FEW_KEYS)
        TRY(sort_by_key(keys, count, order));
    else if (count)
        order_few(keys, count, order);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        for (; end < count && keys[order[end]] == keys[order[begin]]; end++)
            memcpy(sorted + end * size, unsorted + order[end] * size, size);
        if (end - begin > 1)
            qsort(sorted + begin * size, end - begin, size, str_compare_items);
    }
    return STATUS_OK;
}
