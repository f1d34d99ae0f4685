/* Orderings in linear time. All are stable, so ties go to the lowest index. */
#pragma once

#include "kindred/base/memory.h"

#include <string.h>

/* Fills order[count] with the indices of `keys` from least to greatest. */
Status sort_by_key(const uint64_t *keys, size_t count, uint32_t *order);

/* A key that rises with the value. */
static inline uint64_t sort_key_signed(int64_t value) {
    return (uint64_t)value ^ 1ULL << 63;
}

/* A key that falls as the value rises. */
static inline uint32_t sort_key_descending(float value) {
    uint32_t bits;
    value += 0.0F; /* makes -0 and 0 one key */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? bits : bits ^ 0x7fffffffU;
}

/* Fills order[count] with the indices of `values` from greatest to least. */
Status sort_descending(const float *values, size_t count, uint32_t *order);

/* Group g is members[starts[g] .. starts[g + 1]); those with a negative label are group `count`. */
typedef struct {
    size_t count;
    size_t *starts; /* [count + 2] */
    uint32_t *members;
} Grouping;

Status group_by_label(Arena *arena, const int32_t *labels, size_t rows, size_t count, Grouping *grouping);

static inline size_t group_size(const Grouping *grouping, size_t group) {
    return grouping->starts[group + 1] - grouping->starts[group];
}

/* For qsort() and bsearch(). */
int compare_uint32(const void *a, const void *b);
int compare_int64(const void *a, const void *b);
int compare_sizes(const void *a, const void *b);

/* How many of ascending[count] are below `value`. */
size_t count_below(const int64_t *ascending, size_t count, int64_t value);
