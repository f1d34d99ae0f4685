/* The keys are MinHash bands (Broder 1997). */
#include "kindred/features/near_duplicates.h"

#include "kindred/base/kernel.h"
#include "kindred/base/random.h"

#include <math.h>

enum { HASHES = 2 * (MINHASH_KEYS - 1) };

static const float SHARED_SHARE = 0.7F, MOST_CHANGED = 3, CHANGED_SHARE = 0.05F;

static uint32_t mix(uint64_t value) {
    return (uint32_t)random_next(&(Random){value});
}

KERNEL void minhash_keys(const Matrix *counts, size_t row, uint32_t keys[MINHASH_KEYS]) {
    Entries entries = sparse_entries(counts, row);
    static const uint32_t odd[HASHES] = {0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f,
                                         0x165667b1, 0xcc9e2d51, 0x1b873593, 0x7feb352d};
    uint32_t least[HASHES], whole = 0;
    memset(least, 0xff, sizeof least);
    for (size_t i = 0; i < entries.count; i++) {
        uint32_t hash = mix(entries.indices[i]), bits;
        memcpy(&bits, &entries.values[i], sizeof bits);
        whole += (hash | 1) * (bits >> 12 ^ hash);
        for (size_t h = 0; h < HASHES; h++)
            least[h] = hash * odd[h] < least[h] ? hash * odd[h] : least[h];
    }
    keys[0] = mix(whole);
    for (size_t band = 1; band < MINHASH_KEYS; band++)
        keys[band] = mix((uint64_t)least[2 * band - 2] << 32 | least[2 * band - 1]);
}

bool entries_are_equal(Entries a, Entries b) {
    return a.count == b.count && memcmp((const void *)a.values, b.values, a.count * sizeof(float)) == 0 &&
           (!a.indices || memcmp(a.indices, b.indices, a.count * sizeof *a.indices) == 0);
}

bool rows_are_equal(const Matrix *matrix, size_t first, size_t second) {
    return matrix->columns == 0 ||
           entries_are_equal(matrix_entries(matrix, first), matrix_entries(matrix, second));
}

bool feature_rows_are_equal(const Features *features, size_t first, size_t second) {
    for (size_t i = 0; i < features->category_count; i++)
        if (features->categories[i].codes[first] != features->categories[i].codes[second])
            return false;
    return rows_are_equal(&features->matrix, first, second);
}

static float total(Entries entries) {
    float sum = 0;
    for (size_t i = 0; i < entries.count; i++)
        sum += entries.values[i];
    return sum;
}

static bool is_enough_shared(float shared, float longer) {
    float unshared = longer - shared;
    return shared >= NEAR_DUPLICATE_TERMS && shared >= SHARED_SHARE * longer &&
           (unshared <= MOST_CHANGED || unshared <= CHANGED_SHARE * longer);
}

bool are_near_duplicates(Entries a, Entries b) {
    float shared = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        uint32_t left = a.indices[i], right = b.indices[j];
        shared += left != right ? 0 : a.values[i] < b.values[j] ? a.values[i] : b.values[j];
        i += left <= right;
        j += right <= left;
    }
    return is_enough_shared(shared, fmaxf(total(a), total(b)));
}

TermSketch term_sketch(Entries counts) {
    TermSketch sketch = {.total = total(counts)};
    bool fractional = false;
    for (size_t i = 0; i < counts.count; i++) {
        sketch.terms |= 1ULL << mix(counts.indices[i]) % 64;
        fractional |= counts.values[i] < 1;
    }
    /* A missing bit is taken for a whole word, so lesser counts get the sketch that rules nothing out. */
    sketch.terms = fractional ? UINT64_MAX : sketch.terms;
    return sketch;
}

KERNEL bool may_be_near_duplicates(TermSketch a, TermSketch b) {
    if (a.terms == UINT64_MAX || b.terms == UINT64_MAX)
        return true;
    float of_a = a.total - (float)__builtin_popcountll(a.terms & ~b.terms);
    float of_b = b.total - (float)__builtin_popcountll(b.terms & ~a.terms);
    return is_enough_shared(of_a < of_b ? of_a : of_b, a.total > b.total ? a.total : b.total);
}
