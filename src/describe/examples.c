/* A cluster's examples: its typical, readable members that do not repeat each other. */
#include "description_steps.h"

#include "kindred/base/numbers.h"
#include "kindred/features/near_duplicates.h"

#include <math.h>

/* A text of fewer terms shows little, and one of more is slow to read. */
enum { READABLE_TERMS = 6, LONG_TERMS = 100 };

/* Only the best are tried, so that the work does not grow with the cluster. */
enum { EXAMPLES_TRIED = 300 };

/* A text that shares this much with an earlier example is skipped, unless fewer than these would remain. */
static const double EXAMPLE_OVERLAP = 0.45;
enum { FEWEST_EXAMPLES = 3 };

/* Jaccard's index; 0 when neither row has terms. */
static double overlap(const Matrix *counts, size_t a, size_t b) {
    size_t i = counts->starts[a], j = counts->starts[b], shared = 0;
    while (i < counts->starts[a + 1] && j < counts->starts[b + 1]) {
        uint32_t left = counts->indices[i], right = counts->indices[j];
        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared ? (double)shared /
                        (double)(sparse_entries(counts, a).count + sparse_entries(counts, b).count - shared)
                  : 0;
}

/* A text of one term may sit at the very centre and still show nothing. */
static float readability(size_t terms) {
    return terms > LONG_TERMS ? sqrtf((float)LONG_TERMS / (float)terms)
                              : (float)(1 + min_size(terms, READABLE_TERMS)) / (1 + READABLE_TERMS);
}

static void add_examples(const Matrix *counts, const uint32_t *order, double most_overlap, size_t wanted,
                         ClusterProfile *profile) {
    for (size_t rank = 0; rank < min_size(profile->size, EXAMPLES_TRIED) && profile->example_count < wanted;
         rank++) {
        uint32_t row = profile->rows[order[rank]];
        bool fresh = rank == 0 || profile->member_weights[order[rank]] > 0;
        for (const uint32_t *other = profile->examples;
             fresh && other < profile->examples + profile->example_count; other++)
            fresh = row != *other && overlap(counts, row, *other) < most_overlap &&
                    !rows_are_near_duplicates(counts, row, *other);
        if (fresh)
            profile->examples[profile->example_count++] = row;
    }
}

Status examples_choose(const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *counts = &corpus->features->term_counts;
    bool worded = counts->columns && corpus->features->source != SOURCE_FIELDS;
    float *merits;
    uint32_t *order;
    TRY(ALLOC(&scratch, merits, profile->size));
    TRY(ALLOC(&scratch, order, profile->size));
    for (size_t place = 0; place < profile->size; place++) {
        size_t row = profile->rows[place];
        merits[place] =
            corpus->input->scores[row] * (worded ? readability(sparse_entries(counts, row).count) : 1);
        if (profile->member_weights[place] == 0)
            merits[place] = -INFINITY;
    }
    TRY(sort_descending(merits, profile->size, order));
    add_examples(counts, order, EXAMPLE_OVERLAP, DESCRIPTION_EXAMPLES, profile);
    /* A footer that all the members share makes them all overlap. */
    add_examples(counts, order, 1, FEWEST_EXAMPLES, profile);
    return STATUS_OK;
}
