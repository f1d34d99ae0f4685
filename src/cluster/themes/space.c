/* Picks the rows that shape the themes, and embeds a sample of them. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/product_chain.h"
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

Status theme_space_create(const Run *run, Arena *arena, const ThemeData *data, RowList repeats, size_t k,
                          size_t max_k, ThemeSpace *space) {
    *space = (ThemeSpace){repeats};
    size_t wanted = max_size(FEWEST_THINNED, ROWS_A_THEME * k);
    if (repeats.count)
        k = repeats.count;
    else
        TRY(deduplicate_rows(run, arena, data, wanted, max_size(DISTINCT_ROWS, wanted), &space->distinct));
    RowList sample = space->sample = sample_of(data, space->distinct, k ? k : max_k);
    space->most_k = k ? min_size(k, sample.count) : most_themes(sample.count, max_k);
    if (data->counts.columns > 0)
        TRY(term_weights_idf(arena, &data->counts, space->distinct, &space->term_weights));
    return embedding_create(run, arena, data, sample, space->most_k, space->term_weights, &space->embedding);
}

size_t themes_fit_memory(const Shape *shape) {
    enum { DEDUPLICATION_BYTES = 112, GRAPH_BYTES = 800, EMBEDDINGS = 4 };
    bool vectors = !shape->sparse;
    size_t per_row = vectors || shape->rows == 0 ? 0 : shape->stored / shape->rows;
    size_t rows = sample_size(shape->rows, per_row, vectors, shape->k);
    size_t stored = rows * (vectors ? shape->columns : per_row + 1);
    size_t columns = min_size(shape->columns, stored), dimensions = embedding_dimensions(rows, shape->k);
    size_t floats =
        2 * stored + EMBEDDINGS * rows * dimensions +
        consensus_starts(shape->k) * (rows * (round_up_to_lanes(shape->k) + STRIP) + 2 * columns * STRIP);
    size_t graphs = vectors ? 2 : 1;
    return floats * sizeof(float) + svd_memory(rows, columns, stored, dimensions) +
           product_chain_memory(max_size(rows, columns), dimensions) + graphs * rows * GRAPH_BYTES +
           min_size(shape->rows, DISTINCT_ROWS) * DEDUPLICATION_BYTES + shape->rows * 3 * sizeof(float);
}
