/* Runs the steps that themes.h lists, and sets the size of the sample. */
#include "classifier.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"
#include "term_weights.h"

enum {
    DISTINCT_ROWS = 200000, /* train the classifier */
    TEXT_SAMPLE = 30000,    /* of those, are clustered */
    VECTOR_SAMPLE = 15000,  /* whose neighbours take longer to find */
    SAMPLE_ENTRIES = 1500000,
    LEAST_SAMPLE = 2000,
    ROWS_A_THEME = 4,
    FEWEST_THINNED = 50,
};

/* Among repeated answers, a vector decides only what the words leave open. */
static const float DECISIVE_EVIDENCE = 1e7F;

static size_t sample_size(size_t distinct, size_t entries_a_row, bool vectors, size_t k) {
    size_t size = min_size(vectors ? VECTOR_SAMPLE : TEXT_SAMPLE, SAMPLE_ENTRIES / (entries_a_row + 1));
    return min_size(distinct, max_size(size, max_size(LEAST_SAMPLE, ROWS_A_THEME * k)));
}

static RowList sample_of(const ThemeData *data, RowList distinct, size_t k) {
    size_t entries = 0;
    for (size_t i = 0; i < distinct.count && data->counts.columns > 0; i++)
        entries += sparse_entries(&data->counts, distinct.rows[i]).count;
    return (RowList){
        sample_size(distinct.count, entries / max_size(distinct.count, 1), data->vectors.columns > 0, k),
        distinct.rows};
}

/* Few documents cannot show many themes. */
static size_t most_themes(size_t rows, size_t max_k) {
    return min_size(max_k, max_size(1, min_size(rows / 2, (size_t)(1.5 * sqrt((double)rows)))));
}

static Status partition_sample(const Run *run, Arena *arena, const Embedding *embedding, bool choose,
                               Fit *fit, int32_t *labels) {
    size_t rows = embedding->points.rows;
    choose = choose && fit->k > 1;
    if (choose) {
        Run choosing = run_stage(run, "choosing k", 0, 0.5);
        TRY(themes_choose_k(&choosing, arena, embedding, fit->k, fit));
    }
    if (fit->k == 1 || fit->k == rows) {
        for (size_t row = 0; row < rows; row++)
            labels[row] = (int32_t)(row % fit->k);
        return STATUS_OK;
    }
    Run clustering = run_stage(run, "clustering", choose ? 0.5 : 0, 1);
    return consensus_find(&clustering, embedding, fit->k, labels);
}

Status themes_fit(const Run *run, Arena *arena, const ThemeData *data, RowList repeats, size_t k,
                  size_t max_k, Themes *themes, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    RowList distinct = repeats;
    size_t wanted = max_size(FEWEST_THINNED, ROWS_A_THEME * k);
    if (repeats.count)
        k = repeats.count;
    else
        TRY(deduplicate_rows(run, &scratch, data, wanted, max_size(DISTINCT_ROWS, wanted), &distinct));
    RowList sample = sample_of(data, distinct, k ? k : max_k);
    fit->k = k ? min_size(k, sample.count) : most_themes(sample.count, max_k);

    *themes = (Themes){0};
    if (data->counts.columns > 0)
        TRY(term_weights_idf(arena, &data->counts, distinct, &themes->rocchio.term_weights));
    Embedding embedding;
    Run projecting = run_stage(run, "embedding", 0, 0.45), partitioning = run_stage(run, NULL, 0.45, 0.95);
    TRY(embedding_create(&projecting, &scratch, data, sample, fit->k, themes->rocchio.term_weights,
                         &embedding));
    int32_t *labels;
    TRY(ALLOC(&scratch, labels, sample.count));
    TRY(partition_sample(&partitioning, arena, &embedding, k == 0, fit, labels));
    if (data->vectors.columns == 0)
        TRY(warn_if_disconnected(run, &data->counts, sample, labels, fit->k));
    themes->k = fit->k;
    TRY(themes_learn(run, arena, data, distinct, &embedding, labels, themes));
    if (repeats.count && data->from_text)
        themes->text_evidence = DECISIVE_EVIDENCE;
    /* A space with one point for each cluster has nothing to measure. */
    if (repeats.count)
        return STATUS_OK;

    TRY(matrix_copy(arena, &embedding.points, &fit->space));
    return COPY(arena, fit->space_rows, sample.rows, sample.count);
}

size_t themes_fit_memory(const Shape *shape) {
    enum { DEDUPLICATION_BYTES = 64, GRAPH_BYTES = 800, EMBEDDINGS = 4 };
    bool vectors = !shape->sparse;
    size_t per_row = vectors || shape->rows == 0 ? 0 : shape->stored / shape->rows;
    size_t rows = sample_size(shape->rows, per_row, vectors, shape->k);
    size_t stored = rows * (vectors ? shape->columns : per_row + 1);
    size_t columns = min_size(shape->columns, stored), dimensions = embedding_dimensions(rows, shape->k);
    size_t floats = 2 * stored + EMBEDDINGS * rows * dimensions +
                    consensus_starts(shape->k) * (2 * rows + columns) * round_up_to_lanes(shape->k);
    size_t graphs = vectors ? 2 : 1;
    return floats * sizeof(float) + svd_memory(rows, columns, stored, dimensions) +
           graphs * rows * GRAPH_BYTES + min_size(shape->rows, DISTINCT_ROWS) * DEDUPLICATION_BYTES +
           shape->rows * 3 * sizeof(float);
}
