/* Descriptions in bundles. docs/internals/arrays.md lists the arrays. */
#include "description_steps.h"

static Status save_entries(Arena *arena, const CorpusProfile *corpus, Bundle *bundle) {
    size_t k = corpus->input->k;
    Matrix counts = {k, corpus->features->vocabulary.count};
    float *distinctive;
    TRY(ALLOC(arena, counts.starts, k + 1));
    for (size_t cluster = 0; cluster < k; cluster++)
        counts.starts[cluster + 1] = counts.starts[cluster] + corpus->profiles[cluster].term_count;
    TRY(ALLOC(arena, counts.indices, counts.starts[k]));
    TRY(ALLOC(arena, counts.values, counts.starts[k]));
    TRY(ALLOC(arena, distinctive, counts.starts[k]));
    for (size_t cluster = 0; cluster < k; cluster++) {
        const ClusterProfile *profile = &corpus->profiles[cluster];
        for (size_t i = 0, at = counts.starts[cluster]; i < profile->term_count; i++, at++) {
            counts.indices[at] = profile->columns[i];
            counts.values[at] = profile->counts[i];
            distinctive[at] = profile->distinctive[i];
        }
    }
    TRY(matrix_save(&counts, "description.counts", bundle));
    return BUNDLE_PUT(bundle, "description.distinctive", distinctive, counts.starts[k]);
}

static Status save_terms(Arena *arena, const CorpusProfile *corpus, Bundle *bundle) {
    const Vocabulary *vocabulary = &corpus->features->vocabulary;
    float *totals, *idf, *probabilities;
    TRY(ALLOC(arena, totals, vocabulary->count));
    TRY(COPY(arena, idf, vocabulary->idf, vocabulary->count));
    for (size_t column = 0; column < vocabulary->count; column++)
        totals[column] = (float)corpus->counts[column];
    TRY(bundle_put_strings(bundle, "description.stems", vocabulary->stems, vocabulary->count));
    TRY(bundle_put_strings(bundle, "description.terms", vocabulary->terms, vocabulary->count));
    TRY(BUNDLE_PUT(bundle, "description.idf", idf, vocabulary->count));
    TRY(BUNDLE_PUT(bundle, "description.totals", totals, vocabulary->count));
    if (!corpus->input->term_probabilities)
        return STATUS_OK;
    size_t cells = corpus->input->k * vocabulary->count;
    TRY(COPY(arena, probabilities, corpus->input->term_probabilities, cells));
    return BUNDLE_PUT(bundle, "description.probabilities", probabilities, cells);
}

/* Lists shorter than their room end with UINT32_MAX. */
Status description_save(Arena *arena, const CorpusProfile *corpus, const Str *labels, Bundle *bundle) {
    size_t k = corpus->input->k;
    uint32_t *top, *examples;
    TRY(ALLOC(arena, top, k * DESCRIPTION_TERMS));
    TRY(ALLOC(arena, examples, k * DESCRIPTION_EXAMPLES));
    for (size_t cluster = 0; cluster < k; cluster++) {
        const ClusterProfile *profile = &corpus->profiles[cluster];
        for (size_t i = 0; i < DESCRIPTION_TERMS; i++)
            top[cluster * DESCRIPTION_TERMS + i] = i < profile->ranked ? profile->ranking[i] : UINT32_MAX;
        for (size_t i = 0; i < DESCRIPTION_EXAMPLES; i++)
            examples[cluster * DESCRIPTION_EXAMPLES + i] =
                i < profile->example_count ? profile->examples[i] : UINT32_MAX;
    }
    TRY(BUNDLE_PUT(bundle, "description.top", top, k * DESCRIPTION_TERMS));
    TRY(BUNDLE_PUT(bundle, "description.examples", examples, k * DESCRIPTION_EXAMPLES));
    TRY(bundle_put_strings(bundle, "description.labels", labels, k));
    TRY(save_entries(arena, corpus, bundle));
    return save_terms(arena, corpus, bundle);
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
