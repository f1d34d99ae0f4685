/* How well a partition predicts a word that it has not seen. Each word of each row is hidden in turn, the
 * row's other words say which cluster it is in, and that cluster's other rows say what the word will be.
 * Clusters of rows whose words come independently gain nothing, however cleanly k-means has cut them. */
#include "held_out_words.h"

#include <math.h>

/* Of a row. The work grows with its square. */
enum { MOST_WORDS = 24 };

/* A word is taken to have had this many more uses, spread evenly, so that a rare one proves little. */
static const double PRIOR_USES = 8;

typedef struct {
    size_t k;
    Matrix holders;       /* [terms][k] */
    double *term_totals;  /* [terms] */
    double *words, *rows; /* [k] */
    double total;
} WordCounts;

static Status count_words(Arena *arena, const Matrix *terms, const int32_t *labels, size_t k,
                          WordCounts *counts) {
    *counts = (WordCounts){k};
    TRY(matrix_create(arena, terms->columns, k, &counts->holders));
    TRY(ALLOC(arena, counts->term_totals, terms->columns));
    TRY(ALLOC(arena, counts->words, k));
    TRY(ALLOC(arena, counts->rows, k));
    for (size_t row = 0; row < terms->rows; row++) {
        counts->rows[labels[row]]++;
        for (size_t entry = terms->starts[row]; entry < terms->starts[row + 1]; entry++) {
            matrix_row(&counts->holders, terms->indices[entry])[labels[row]]++;
            counts->term_totals[terms->indices[entry]]++;
            counts->words[labels[row]]++;
            counts->total++;
        }
    }
    return STATUS_OK;
}

/* Sets lifts[word][k] to how many times as common each word is in each cluster as in all, without the row
 * itself. Returns how many words: those that no other row has are passed over. */
static size_t find_lifts(const WordCounts *counts, Entries row, size_t own, double *lifts) {
    size_t found = 0, step = row.count / MOST_WORDS + 1;
    for (size_t entry = 0; entry < row.count; entry += step) {
        size_t term = entry_column(row, entry);
        if (counts->term_totals[term] < 2)
            continue;
        for (size_t cluster = 0; cluster < counts->k; cluster++) {
            double holders = matrix_row(&counts->holders, term)[cluster] - (float)(cluster == own);
            double words = counts->words[cluster] - (cluster == own ? (double)row.count : 0);
            double share = (words + 1) / (counts->total - (double)row.count + 1);
            lifts[found * counts->k + cluster] =
                (holders / share + PRIOR_USES) / (counts->term_totals[term] - 1 + PRIOR_USES);
        }
        found++;
    }
    return found;
}

static double row_gain(const WordCounts *counts, const double *lifts, size_t words) {
    double gain = 0;
    for (size_t hidden = 0; hidden < words; hidden++) {
        double with = 0, without = 0;
        for (size_t cluster = 0; cluster < counts->k; cluster++) {
            double likelihood = counts->rows[cluster];
            for (size_t word = 0; word < words; word++)
                likelihood *= word == hidden ? 1 : lifts[word * counts->k + cluster];
            without += likelihood;
            with += likelihood * lifts[hidden * counts->k + cluster];
        }
        gain += log(with / without);
    }
    return gain;
}

Status held_out_gain(const Matrix *terms, const int32_t *labels, size_t k, HeldOutGain *gain) {
    SCOPED(arena_free) Arena scratch = {0};
    WordCounts counts;
    double *lifts;
    *gain = (HeldOutGain){0};
    TRY(count_words(&scratch, terms, labels, k, &counts));
    TRY(ALLOC(&scratch, lifts, MOST_WORDS * k));
    for (size_t row = 0; row < terms->rows; row++) {
        size_t words = find_lifts(&counts, sparse_entries(terms, row), (size_t)labels[row], lifts);
        gain->nats += row_gain(&counts, lifts, words);
        gain->words += words;
    }
    return STATUS_OK;
}
