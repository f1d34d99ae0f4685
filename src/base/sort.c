/* Most-significant-digit radix sort: hashes and scores spread out in a pass or two, after which the runs
 * fit in cache. */
#include "kindred/base/sort.h"

typedef struct {
    uint64_t key;
    uint32_t index;
} Keyed;

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, SHORT_RUN = 48 };

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void radix_sort(Keyed *items, Keyed *spare, size_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return;
    int width = 64 - __builtin_clzll(differing);
    int shift = width > DIGIT_BITS ? width - DIGIT_BITS : 0;

    size_t ends[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(items[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[(items[i].key >> shift) % DIGITS]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < DIGITS; start = ends[digit++])
        radix_sort(items + start, spare, ends[digit] - start);
}

Status sort_by_key(const uint64_t *keys, size_t count, uint32_t *order) {
    SCOPED(arena_free) Arena scratch = {0};
    Keyed *items;
    TRY(ALLOC(&scratch, items, 2 * count));
    for (size_t i = 0; i < count; i++)
        items[i] = (Keyed){keys[i], (uint32_t)i};
    radix_sort(items, items + count, count);
    for (size_t i = 0; i < count; i++)
        order[i] = items[i].index;
    return STATUS_OK;
}

Status sort_descending(const float *values, size_t count, uint32_t *order) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *keys;
    TRY(ALLOC(&scratch, keys, count));
    for (size_t i = 0; i < count; i++)
        keys[i] = sort_key_descending(values[i]);
    return sort_by_key(keys, count, order);
}

Status group_by_label(Arena *arena, const int32_t *labels, size_t rows, size_t count, Grouping *grouping) {
    size_t *starts;
    TRY(ALLOC(arena, starts, count + 3));
    TRY(ALLOC(arena, grouping->members, rows));
    /* Counted two places up, so that filling the groups leaves each start where it belongs. */
    for (size_t row = 0; row < rows; row++)
        starts[(labels[row] < 0 ? count : (size_t)labels[row]) + 2]++;
    for (size_t group = 2; group < count + 3; group++)
        starts[group] += starts[group - 1];
    for (size_t row = 0; row < rows; row++)
        grouping->members[starts[(labels[row] < 0 ? count : (size_t)labels[row]) + 1]++] = (uint32_t)row;
    grouping->count = count;
    grouping->starts = starts;
    return STATUS_OK;
}

int compare_uint32(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

int compare_int64(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

size_t count_below(const int64_t *ascending, size_t count, int64_t value) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (ascending[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
