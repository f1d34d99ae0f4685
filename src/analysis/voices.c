/* Copies and near-copies, which are counted in sizes but must not decide terms, labels or examples.
 * Rows are compared by their sets of terms, which leave out "RT", handles and links. MinHash proposes an
 * earlier row as the original, and the exact overlap decides. */
#include "describing.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"

#include <math.h>

enum { BANDS = 4, FEW_TERMS = 4, READABLE_TERMS = 6, LONG_TERMS = 100, EXAMPLES_TRIED = 300 };

static const double COPY_OVERLAP = 0.6, EXAMPLE_OVERLAP = 0.45;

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

static void sketch(const Matrix *counts, size_t row, uint32_t keys[BANDS]) {
    int16_t least[2 * BANDS], hashes[2 * BANDS];
    for (size_t i = 0; i < COUNT_OF(least); i++)
        least[i] = INT16_MAX;
    for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++) {
        Random random = {counts->indices[at]};
        uint64_t bits[2];
        bits[0] = random_next(&random);
        bits[1] = random_next(&random);
        memcpy(hashes, bits, sizeof hashes);
#pragma omp simd
        for (size_t i = 0; i < COUNT_OF(least); i++)
            least[i] = hashes[i] < least[i] ? hashes[i] : least[i];
    }
    memcpy(keys, least, sizeof least);
}

/* The place of the earlier member that this one repeats, or its own. */
static size_t find_original(const Matrix *counts, const Portrait *portrait, size_t place, Sighting *seen,
                            size_t slots) {
    uint32_t keys[BANDS];
    Sighting *sightings[BANDS];
    size_t row = portrait->rows[place], original = place;
    double needed = term_count(counts, row) < FEW_TERMS ? 1 : COPY_OVERLAP;
    sketch(counts, row, keys);
    for (size_t band = 0; band < BANDS; band++) {
        Sighting *sighting = sightings[band] = &seen[(uint64_t)(keys[band] * 0x9e3779b1U) * slots >> 32];
        if (original == place && sighting->original && sighting->key == keys[band] &&
            overlap(counts, row, portrait->rows[sighting->original - 1]) >= needed)
            original = sighting->original - 1;
    }
    for (size_t band = 0; band < BANDS; band++)
        *sightings[band] = (Sighting){keys[band], (uint32_t)original + 1};
    return original;
}

static bool is_exact_copy(const Describing *describing, size_t row, size_t earlier) {
    const Features *features = describing->features;
    const Matrix *matrix = &features->matrix;
    if (!str_equal(row_text(describing, row), row_text(describing, earlier)))
        return false;
    if (features->source == SOURCE_TEXT || features->source == SOURCE_COUNTS)
        return overlap(&features->term_counts, row, earlier) == 1;
    for (size_t i = 0; i < features->category_count; i++)
        if (features->categories[i].codes[row] != features->categories[i].codes[earlier])
            return false;
    for (size_t column = 0; column < matrix->columns; column++)
        if (matrix_row(matrix, row)[column] != matrix_row(matrix, earlier)[column])
            return false;
    return true;
}

Status voices_find(const Describing *describing, Portrait *portrait) {
    SCOPED(arena_free) Arena scratch = {0};
    const DescriptionInput *input = describing->input;
    const Matrix *counts = &describing->features->term_counts;
    size_t cluster = (size_t)(portrait - describing->portraits);
    size_t slots = counts->columns ? 2 * BANDS * portrait->size : 0;
    Sighting *seen;
    uint32_t *echoes;
    TRY(ALLOC(&portrait->arena, portrait->voices, portrait->size));
    TRY(ALLOC(&scratch, seen, slots));
    TRY(ALLOC(&scratch, echoes, portrait->size));
    for (size_t place = 0; place < portrait->size; place++) {
        size_t row = portrait->rows[place], terms = term_count(counts, row);
        if (place + BANDS < portrait->size && terms)
            __builtin_prefetch(counts->indices + counts->starts[portrait->rows[place + BANDS]]);
        if (place && row == portrait->rows[place - 1] + 1 && is_exact_copy(describing, row, row - 1))
            continue;
        size_t original = terms ? find_original(counts, portrait, place, seen, slots) : place;
        /* Many people write "thanks" without copying anyone, so such echoes fade instead of falling silent.
         */
        float voice = original == place   ? 1
                      : terms < FEW_TERMS ? 1 / sqrtf((float)++echoes[original] + 1)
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
    for (size_t rank = 0; rank < min_size(portrait->size, EXAMPLES_TRIED); rank++) {
        uint32_t row = portrait->rows[order[rank]];
        bool fresh = rank == 0 || portrait->voices[order[rank]] > 0;
        for (size_t i = 0; fresh && i < portrait->example_count; i++)
            fresh = overlap(counts, row, portrait->examples[i]) < EXAMPLE_OVERLAP;
        if (fresh)
            portrait->examples[portrait->example_count++] = row;
        if (portrait->example_count == DESCRIPTION_EXAMPLES)
            break;
    }
    return STATUS_OK;
}
