/* A stored cluster's terms in the order that a reader asks for: by distinctiveness, TF-IDF, lift and so on.
 */
#include "description_steps.h"

#include "kindred/document/erased.h"

const char *const term_rank_names[] = {"distinctive", "tfidf", "frequency", "lift", "probability", NULL};

static uint64_t descending(float value) {
    return isnan(value) ? UINT32_MAX : sort_key_descending(value);
}

uint64_t term_order(float weight, float count) {
    return descending(weight) << 32 | descending(count);
}

/* One cluster's terms, in column order. */
typedef struct {
    size_t count;
    const uint32_t *columns; /* NULL when there is one for each column */
    const float *amounts;    /* counts, or a topic's probabilities */
    const float *distinctive;
} TermRow;

static size_t column_at(TermRow row, size_t place) {
    return row.columns ? row.columns[place] : place;
}

static void weigh(const TermTable *table, TermRow row, TermRank rank, double *weights) {
    double total = 0, squares = 0;
    for (size_t i = 0; i < row.count; i++) {
        weights[i] = rank == RANK_DISTINCTIVE ? row.distinctive[i] : row.amounts[i];
        if (rank == RANK_TFIDF)
            weights[i] *= table->idf[column_at(row, i)];
        total += weights[i];
        squares += weights[i] * weights[i];
    }
    for (size_t i = 0; i < row.count; i++) {
        if (rank == RANK_TFIDF)
            weights[i] /= sqrt(squares);
        if (rank == RANK_PROBABILITY)
            weights[i] /= total;
        /* In this order the terms found only here tie exactly, and the commonest of them comes first. */
        if (rank == RANK_LIFT)
            weights[i] = weights[i] / table->totals[column_at(row, i)] * (table->grand_total / total);
        weights[i] = (float)weights[i];
    }
}

Status description_terms(Arena *arena, const Description *description, size_t cluster, TermRank rank,
                         RankedTerm **terms, size_t *count) {
    SCOPED(arena_free) Arena scratch = {0};
    const TermTable *table = description->table;
    const Matrix *counts = &table->counts;
    size_t start = counts->starts[cluster];
    TermRow row = {counts->starts[cluster + 1] - start, counts->indices + start, counts->values + start,
                   table->distinctive + start};
    if (table->probabilities && (rank == RANK_LIFT || rank == RANK_PROBABILITY))
        row = (TermRow){counts->columns, NULL, table->probabilities + cluster * counts->columns};
    double *weights;
    uint64_t *keys;
    uint32_t *order;
    TRY(ALLOC(&scratch, weights, row.count));
    TRY(ALLOC(&scratch, keys, row.count));
    TRY(ALLOC(&scratch, order, row.count));
    TRY(ALLOC(arena, *terms, row.count));
    weigh(table, row, rank, weights);
    for (size_t i = 0; i < row.count; i++)
        keys[i] = term_order((float)weights[i], row.amounts[i]);
    TRY(sort_by_key(keys, row.count, order));
    *count = 0;
    for (size_t i = 0; i < row.count; i++) {
        size_t column = column_at(row, order[i]);
        if (isfinite(weights[order[i]]) && row.amounts[order[i]] > 0 && !is_erased(table->stems[column]))
            (*terms)[(*count)++] =
                (RankedTerm){table->terms[column], table->stems[column], weights[order[i]], column};
    }
    return STATUS_OK;
}
