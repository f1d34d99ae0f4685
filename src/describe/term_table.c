/* Descriptions in bundles, and terms ranked on read. docs/features.md lists the arrays. */
#include "describing.h"

#include "kindred/base/numbers.h"
#include "kindred/document/erased.h"

#include <math.h>

const char *const term_rank_names[] = {"distinctive", "tfidf", "frequency", "lift", "probability", NULL};

struct TermTable {
    Matrix counts;      /* sparse [k][terms] */
    float *distinctive; /* one an entry */
    Str *stems, *terms;
    float *idf, *totals;
    double grand_total;
    float *probabilities; /* [k][terms], or NULL */
};

static uint64_t descending(float value) {
    return isnan(value) ? UINT32_MAX : sort_key_descending(value);
}

uint64_t term_order(float weight, float count) {
    return descending(weight) << 32 | descending(count);
}

static Status save_entries(Arena *arena, const Describing *describing, Bundle *bundle) {
    size_t k = describing->input->k;
    Matrix counts = {k, describing->features->vocabulary.count};
    float *distinctive;
    TRY(ALLOC(arena, counts.starts, k + 1));
    for (size_t cluster = 0; cluster < k; cluster++)
        counts.starts[cluster + 1] = counts.starts[cluster] + describing->portraits[cluster].term_count;
    TRY(ALLOC(arena, counts.indices, counts.starts[k]));
    TRY(ALLOC(arena, counts.values, counts.starts[k]));
    TRY(ALLOC(arena, distinctive, counts.starts[k]));
    for (size_t cluster = 0; cluster < k; cluster++) {
        const Portrait *portrait = &describing->portraits[cluster];
        for (size_t i = 0, at = counts.starts[cluster]; i < portrait->term_count; i++, at++) {
            counts.indices[at] = portrait->columns[i];
            counts.values[at] = portrait->counts[i];
            distinctive[at] = portrait->distinctive[i];
        }
    }
    TRY(matrix_save(&counts, "description.counts", bundle));
    return BUNDLE_PUT(bundle, "description.distinctive", distinctive, counts.starts[k]);
}

static Status save_terms(Arena *arena, const Describing *describing, Bundle *bundle) {
    const Vocabulary *vocabulary = &describing->features->vocabulary;
    float *totals, *idf, *probabilities;
    TRY(ALLOC(arena, totals, vocabulary->count));
    TRY(COPY(arena, idf, vocabulary->idf, vocabulary->count));
    for (size_t column = 0; column < vocabulary->count; column++)
        totals[column] = (float)describing->counts[column];
    TRY(bundle_put_strings(bundle, "description.stems", vocabulary->stems, vocabulary->count));
    TRY(bundle_put_strings(bundle, "description.terms", vocabulary->terms, vocabulary->count));
    TRY(BUNDLE_PUT(bundle, "description.idf", idf, vocabulary->count));
    TRY(BUNDLE_PUT(bundle, "description.totals", totals, vocabulary->count));
    if (!describing->input->term_probabilities)
        return STATUS_OK;
    size_t cells = describing->input->k * vocabulary->count;
    TRY(COPY(arena, probabilities, describing->input->term_probabilities, cells));
    return BUNDLE_PUT(bundle, "description.probabilities", probabilities, cells);
}

/* Lists shorter than their room end with UINT32_MAX. */
Status description_save(Arena *arena, const Describing *describing, const Str *labels, Bundle *bundle) {
    size_t k = describing->input->k;
    uint32_t *top, *examples;
    TRY(ALLOC(arena, top, k * DESCRIPTION_TERMS));
    TRY(ALLOC(arena, examples, k * DESCRIPTION_EXAMPLES));
    for (size_t cluster = 0; cluster < k; cluster++) {
        const Portrait *portrait = &describing->portraits[cluster];
        for (size_t i = 0; i < DESCRIPTION_TERMS; i++)
            top[cluster * DESCRIPTION_TERMS + i] = i < portrait->ranked ? portrait->ranking[i] : UINT32_MAX;
        for (size_t i = 0; i < DESCRIPTION_EXAMPLES; i++)
            examples[cluster * DESCRIPTION_EXAMPLES + i] =
                i < portrait->example_count ? portrait->examples[i] : UINT32_MAX;
    }
    TRY(BUNDLE_PUT(bundle, "description.top", top, k * DESCRIPTION_TERMS));
    TRY(BUNDLE_PUT(bundle, "description.examples", examples, k * DESCRIPTION_EXAMPLES));
    TRY(bundle_put_strings(bundle, "description.labels", labels, k));
    TRY(save_entries(arena, describing, bundle));
    return save_terms(arena, describing, bundle);
}

static Status load_table(Arena *arena, const Bundle *bundle, TermTable *table) {
    TRY(matrix_load(bundle, "description.counts", &table->counts));
    size_t terms = table->counts.columns;
    TRY(BUNDLE_GET(bundle, "description.distinctive", table->distinctive, matrix_stored(&table->counts)));
    TRY(bundle_get_strings(bundle, "description.stems", arena, terms, &table->stems));
    TRY(bundle_get_strings(bundle, "description.terms", arena, terms, &table->terms));
    TRY(BUNDLE_GET(bundle, "description.idf", table->idf, terms));
    TRY(BUNDLE_GET(bundle, "description.totals", table->totals, terms));
    for (size_t column = 0; column < terms; column++)
        table->grand_total += table->totals[column];
    if (bundle_find(bundle, "description.probabilities"))
        TRY(BUNDLE_GET(bundle, "description.probabilities", table->probabilities,
                       table->counts.rows * terms));
    return STATUS_OK;
}

static size_t list_length(const uint32_t *items, size_t room) {
    size_t length = 0;
    while (length < room && items[length] != UINT32_MAX)
        length++;
    return length;
}

Status description_load(Arena *arena, const Bundle *bundle, Description *description) {
    TermTable *table;
    Str *labels;
    const uint32_t *top, *examples;
    TRY(ALLOC(arena, table, 1));
    TRY(load_table(arena, bundle, table));
    size_t k = table->counts.rows;
    *description = (Description){.k = k, .table = table};
    TRY(ALLOC(arena, description->clusters, k));
    TRY(bundle_get_strings(bundle, "description.labels", arena, k, &labels));
    TRY(BUNDLE_GET(bundle, "description.top", top, k * DESCRIPTION_TERMS));
    TRY(BUNDLE_GET(bundle, "description.examples", examples, k * DESCRIPTION_EXAMPLES));
    for (size_t i = 0; i < k; i++, top += DESCRIPTION_TERMS, examples += DESCRIPTION_EXAMPLES) {
        ClusterDescription *cluster = &description->clusters[i];
        *cluster = (ClusterDescription){labels[i], NULL, list_length(top, DESCRIPTION_TERMS), examples,
                                        list_length(examples, DESCRIPTION_EXAMPLES)};
        TRY(ALLOC(arena, cluster->terms, cluster->term_count));
        for (size_t rank = 0; rank < cluster->term_count; rank++) {
            size_t at = table->counts.starts[i] + top[rank], column = table->counts.indices[at];
            cluster->terms[rank] =
                (RankedTerm){table->terms[column], table->stems[column], table->distinctive[at], column};
        }
    }
    return STATUS_OK;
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
