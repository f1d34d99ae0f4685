/* Seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include "kindred/base/memory.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
}

/* In [0, 1). */
static inline double random_uniform(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

/* In [0, bound), for a bound below 2^32. */
static inline size_t random_below(Random *random, size_t bound) {
    return (size_t)(((random_next(random) >> 32) * bound) >> 32);
}

/* An independent stream for each restart or chunk of one seed. */
Random random_stream(uint64_t seed, uint64_t stream);

double random_normal(Random *random);
void random_shuffle(Random *random, uint32_t *items, size_t count);

/* Fills sample[count] with distinct numbers below `total`, ascending. O(total). */
void random_sample(Random *random, size_t total, size_t count, uint32_t *sample);
