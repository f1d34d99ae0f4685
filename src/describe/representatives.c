/* Who speaks for a cluster, in its terms and as its examples. Copies and near-copies count in sizes only. */
#include "describing.h"

#include "kindred/base/numbers.h"
#include "kindred/features/copies.h"

#include <math.h>

enum { PREFETCH_AHEAD = 4, READABLE_TERMS = 6, LONG_TERMS = 100, EXAMPLES_TRIED = 300, FEWEST_EXAMPLES = 3 };

static const double EXAMPLE_OVERLAP = 0.45;

typedef struct {
    uint32_t key, original; /* the member's place plus one */
} Sighting;

static size_t term_count(const Matrix *counts, size_t row) {
    return counts->starts[row + 1] - counts->starts[row];
}

/* Jaccard's index; 0 when neither row has terms. */
static double overlap(const Matrix *counts, size_t a, size_t b) {
    size_t i = counts->starts[a], j = counts->starts[b], shared = 0;
    while (i < counts->starts[a + 1] && j < counts->starts[b + 1]) {
        uint32_t left = counts->indices[i], right = counts->indices[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared ? (double)shared / (double)(term_count(counts, a) + term_count(counts, b) - shared) : 0;
}

/* The place of the earlier member that this one repeats, or its own. */
static size_t find_original(const Matrix *counts, const Portrait *portrait, size_t place, Sighting *seen,
                            size_t slots) {
    uint32_t keys[COPY_KEYS];
    Sighting *sightings[COPY_KEYS];
    size_t row = portrait->rows[place], original = place;
    copy_keys(counts, row, keys);
    for (size_t i = 0; i < COPY_KEYS; i++) {
        Sighting *sighting = sightings[i] = &seen[(uint64_t)keys[i] * slots >> 32];
        if (original != place || !sighting->original || sighting->key != keys[i])
            continue;
        size_t earlier = portrait->rows[sighting->original - 1];
        if (rows_are_equal(counts, row, earlier) || rows_are_near_copies(counts, row, earlier))
            original = sighting->original - 1;
    }
    for (size_t i = 0; i < COPY_KEYS; i++)
        *sightings[i] = (Sighting){keys[i], (uint32_t)original + 1};
    return original;
}

static bool is_exact_copy(const Describing *describing, size_t row, size_t earlier) {
    return feature_rows_are_equal(describing->features, row, earlier) &&
           str_equal(row_text(describing, row), row_text(describing, earlier));
}

Status voices_find(const Describing *describing, Portrait *portrait) {
    SCOPED(arena_free) Arena scratch = {0};
    const DescriptionInput *input = describing->input;
    const Matrix *counts = &describing->features->term_counts;
    size_t cluster = (size_t)(portrait - describing->portraits);
    size_t slots = counts->columns ? 2 * COPY_KEYS * portrait->size : 0;
    Sighting *seen;
    uint32_t *echoes;
    TRY(ALLOC(&portrait->arena, portrait->voices, portrait->size));
    TRY(ALLOC(&scratch, seen, slots));
    TRY(ALLOC(&scratch, echoes, portrait->size));
    for (size_t place = 0; place < portrait->size; place++) {
        size_t row = portrait->rows[place], terms = term_count(counts, row);
        if (place + PREFETCH_AHEAD < portrait->size && terms)
            __builtin_prefetch(counts->indices + counts->starts[portrait->rows[place + PREFETCH_AHEAD]]);
        if (place && row == portrait->rows[place - 1] + 1 && is_exact_copy(describing, row, row - 1))
            continue;
        size_t original = terms ? find_original(counts, portrait, place, seen, slots) : place;
        /* Many people write "thanks" without copying anyone, so such echoes only fade. */
        float voice = original == place         ? 1
                      : terms < NEAR_COPY_TERMS ? 1 / sqrtf((float)++echoes[original] + 1)
                                                : 0;
        if (input->weights && cluster < input->k)
            voice *= input->weights[row * input->k + cluster];
        portrait->voice_total += portrait->voices[place] = voice;
    }
    return STATUS_OK;
}

/* A text of one term may sit at the very centre and still show nothing. */
static float readability(size_t terms) {
    return terms > LONG_TERMS ? sqrtf((float)LONG_TERMS / (float)terms)
                              : (float)(1 + min_size(terms, READABLE_TERMS)) / (1 + READABLE_TERMS);
}

static void add_examples(const Matrix *counts, const uint32_t *order, double most_overlap, size_t wanted,
                         Portrait *portrait) {
    for (size_t rank = 0; rank < min_size(portrait->size, EXAMPLES_TRIED) && portrait->example_count < wanted;
         rank++) {
        uint32_t row = portrait->rows[order[rank]];
        bool fresh = rank == 0 || portrait->voices[order[rank]] > 0;
        for (const uint32_t *other = portrait->examples;
             fresh && other < portrait->examples + portrait->example_count; other++)
            fresh = row != *other && overlap(counts, row, *other) < most_overlap &&
                    !rows_are_near_copies(counts, row, *other);
        if (fresh)
            portrait->examples[portrait->example_count++] = row;
    }
}

Status examples_choose(const Describing *describing, Portrait *portrait) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *counts = &describing->features->term_counts;
    bool worded = counts->columns && describing->features->source != SOURCE_FIELDS;
    float *merits;
    uint32_t *order;
    TRY(ALLOC(&scratch, merits, portrait->size));
    TRY(ALLOC(&scratch, order, portrait->size));
    for (size_t place = 0; place < portrait->size; place++) {
        size_t row = portrait->rows[place];
        merits[place] = describing->input->scores[row] * (worded ? readability(term_count(counts, row)) : 1);
        if (portrait->voices[place] == 0)
            merits[place] = -INFINITY;
    }
    TRY(sort_descending(merits, portrait->size, order));
    add_examples(counts, order, EXAMPLE_OVERLAP, DESCRIPTION_EXAMPLES, portrait);
    /* A footer that all the members share makes them all overlap. */
    add_examples(counts, order, 1, FEWEST_EXAMPLES, portrait);
    return STATUS_OK;
}
