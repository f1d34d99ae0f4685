#include "label_roots.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <stdlib.h>

/* Lengths are in bytes. Rows are in the order of a hash, so the first are a fair sample. */
enum { SHORTEST_ROOT = 3, LONGEST_ENDING = 4, MOST_ROWS = 20000 };

/* By likeness(). Below it, a term only happens to begin with another. */
static const float LEAST_LIKENESS = 0.15F;

enum { OF_WORD, OF_ROOT, OF_ALL, CONTEXTS };

static bool has_term(Entries text, uint32_t term) {
    return bsearch(&term, text.indices, text.count, sizeof term, compare_uint32);
}

static void add_unit_row(Entries text, const float *idf, float *sum) {
    float square = 1e-12F;
    for (size_t i = 0; i < text.count; i++)
        square += idf[text.indices[i]] * idf[text.indices[i]];
    for (size_t i = 0; i < text.count; i++)
        sum[text.indices[i]] += idf[text.indices[i]] / sqrtf(square);
}

/* The cosine between what sets each one's documents apart from the corpus, the two terms aside. */
static float likeness(const Features *features, uint32_t word, uint32_t root, Matrix *contexts) {
    size_t rows = min_size(features->rows, MOST_ROWS), terms = contexts->columns, sizes[CONTEXTS] = {0};
    memset(contexts->values, 0, matrix_stored(contexts) * sizeof(float));
    for (size_t row = 0; row < rows; row++) {
        Entries text = sparse_entries(&features->term_counts, row);
        size_t side = has_term(text, word) ? OF_WORD : has_term(text, root) ? OF_ROOT : OF_ALL;
        sizes[side]++;
        add_unit_row(text, features->vocabulary.idf, matrix_row(contexts, OF_ALL));
        if (side != OF_ALL)
            add_unit_row(text, features->vocabulary.idf, matrix_row(contexts, side));
    }
    for (size_t side = OF_WORD; side <= OF_ROOT; side++) {
        float *context = matrix_row(contexts, side);
        vector_add_scaled(context, -(float)sizes[side] / (float)rows, matrix_row(contexts, OF_ALL), terms);
        context[word] = context[root] = 0;
        vector_normalize(context, terms);
    }
    return vector_dot(matrix_row(contexts, OF_WORD), matrix_row(contexts, OF_ROOT), terms);
}

/* The word itself if it has none. */
static uint32_t root_of(const Features *features, uint32_t word, Matrix *contexts) {
    const Vocabulary *vocabulary = &features->vocabulary;
    Str start = vocabulary->stems[word];
    for (size_t ending = 1; ending <= LONGEST_ENDING && start.length-- > SHORTEST_ROOT; ending++) {
        const Str *found = str_find_sorted(vocabulary->stems, word, start);
        uint32_t root = found ? (uint32_t)(found - vocabulary->stems) : word;
        if (vocabulary->documents[root] > vocabulary->documents[word] &&
            likeness(features, word, root, contexts) > LEAST_LIKENESS)
            return root;
    }
    return word;
}

Status label_roots_add(const Run *run, Arena *arena, const Features *features, Guides *guides) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix plain = guides->counts, *counts = &guides->counts, contexts;
    TRY(matrix_create(&scratch, CONTEXTS, plain.columns, &contexts));
    TRY(matrix_create_sparse(arena, plain.rows, plain.columns, 2 * matrix_stored(&plain), counts));
    for (size_t row = 0, end = 0; row < plain.rows; counts->starts[++row] = end) {
        Entries terms = sparse_entries(&plain, row);
        size_t start = end;
        memcpy(counts->indices + end, terms.indices, terms.count * sizeof *terms.indices);
        memcpy(counts->values + end, terms.values, terms.count * sizeof *terms.values);
        end += terms.count;
        if (guides->kinds[row] != GUIDE_NAME)
            continue;
        TRY(run_check(run));
        for (size_t i = 0; i < terms.count; i++) {
            uint32_t root = root_of(features, terms.indices[i], &contexts);
            if (has_term((Entries){.count = end - start, .indices = counts->indices + start}, root))
                continue;
            size_t at = end++;
            for (; at > start && counts->indices[at - 1] > root; at--) {
                counts->indices[at] = counts->indices[at - 1];
                counts->values[at] = counts->values[at - 1];
            }
            counts->indices[at] = root;
            counts->values[at] = terms.values[i];
        }
    }
    return STATUS_OK;
}
