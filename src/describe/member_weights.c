/* Each member's weight in its cluster's description. Copies and near-copies weigh nothing. */
#include "description_steps.h"

#include "kindred/features/near_duplicates.h"
#include "kindred/linalg/prefetch.h"

#include <math.h>

/* The latest member to have a MinHash key. */
typedef struct {
    uint32_t key, original; /* the member's place plus one */
} Slot;

/* The place of the earlier member that this one repeats, or its own. */
static size_t find_original(const Matrix *counts, const ClusterProfile *profile, size_t place, Slot *seen,
                            size_t slots) {
    uint32_t keys[MINHASH_KEYS];
    Slot *claimed[MINHASH_KEYS];
    size_t row = profile->rows[place], original = place;
    minhash_keys(counts, row, keys);
    for (size_t i = 0; i < MINHASH_KEYS; i++) {
        Slot *slot = claimed[i] = &seen[(uint64_t)keys[i] * slots >> 32];
        if (original != place || !slot->original || slot->key != keys[i])
            continue;
        size_t earlier = profile->rows[slot->original - 1];
        if (rows_are_equal(counts, row, earlier) || rows_are_near_duplicates(counts, row, earlier))
            original = slot->original - 1;
    }
    for (size_t i = 0; i < MINHASH_KEYS; i++)
        *claimed[i] = (Slot){keys[i], (uint32_t)original + 1};
    return original;
}

static bool is_exact_copy(const CorpusProfile *corpus, size_t row, size_t earlier) {
    return feature_rows_are_equal(corpus->features, row, earlier) &&
           str_equal(row_text(corpus, row), row_text(corpus, earlier));
}

/* Copies count in full only where they are most of the cluster, so that they name no other. Each original's
 * label weight starts as the number of members with its text. */
static void weigh_for_labels(ClusterProfile *profile) {
    float *weights = profile->label_weights;
    size_t copied = 0;
    for (size_t place = 0; place < profile->size; place++)
        copied += weights[place] > 1 ? (size_t)weights[place] : 0;
    for (size_t place = 0; place < profile->size; place++)
        weights[place] = profile->member_weights[place] *
                         (2 * copied > profile->size ? weights[place] : sqrtf(weights[place]));
}

Status members_weigh(const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(arena_free) Arena scratch = {0};
    const DescriptionInput *input = corpus->input;
    const Matrix *counts = &corpus->features->term_counts;
    size_t cluster = (size_t)(profile - corpus->profiles);
    size_t slots = counts->columns ? 2 * MINHASH_KEYS * profile->size : 0;
    Slot *seen;
    uint32_t *repeats;
    TRY(ALLOC(&profile->arena, profile->member_weights, profile->size));
    TRY(ALLOC(&profile->arena, profile->label_weights, profile->size));
    TRY(ALLOC(&scratch, seen, slots));
    TRY(ALLOC(&scratch, repeats, profile->size));
    for (size_t place = 0, original = 0; place < profile->size; place++) {
        size_t row = profile->rows[place], terms = counts->columns ? sparse_entries(counts, row).count : 0;
        if (terms)
            prefetch_listed_rows(counts, profile->rows, place, profile->size);
        bool exact = place && row == profile->rows[place - 1] + 1 && is_exact_copy(corpus, row, row - 1);
        if (!exact)
            original = terms ? find_original(counts, profile, place, seen, slots) : place;
        profile->label_weights[original]++;
        if (exact)
            continue;
        /* Many people write "thanks" without copying anyone, so short repeats keep a falling weight. */
        float weight = original == place              ? 1
                       : terms < NEAR_DUPLICATE_TERMS ? 1 / sqrtf((float)++repeats[original] + 1)
                                                      : 0;
        if (input->weights && cluster < input->k)
            weight *= input->weights[row * input->k + cluster];
        profile->total_weight += profile->member_weights[place] = weight;
    }
    weigh_for_labels(profile);
    return STATUS_OK;
}

/* Rows are in hash order, so even steps through their weights give a fair sample. */
size_t delegates_choose(const ClusterProfile *profile, size_t wanted, Delegate *delegates) {
    const float *weights = profile->label_weights;
    double total = 0, passed = 0;
    size_t originals = 0, count = 0, taken = 0;
    for (size_t place = 0; place < profile->size; place++) {
        total += weights[place];
        originals += weights[place] > 0;
    }
    for (size_t place = 0; originals && place < profile->size; place++) {
        passed += weights[place];
        size_t due = (size_t)round(passed / total * (double)wanted);
        double share = originals <= wanted ? weights[place] / total : (double)(due - taken) / (double)wanted;
        if (share > 0)
            delegates[count++] = (Delegate){profile->rows[place], (float)share};
        taken = due;
    }
    return count;
}
