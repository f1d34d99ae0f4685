/* The space in which a sample of the documents is clustered.
 *
 * Short texts on one theme often share no word. The SVD joins words that are used together, and the
 * neighbour graph joins documents through chains of rare words that the SVD is too coarse to keep. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"
#include "neighbour_graph.h"
#include "term_weights.h"

enum {
    NEIGHBOURS = 15,
    USUAL_DIMENSIONS = 96,
    MOST_DIMENSIONS = 256,
    ROWS_A_DIMENSION = 16,
    BLEND_STEPS = 2,
};

/* Beside vectors, the words need only say which neighbourhood a text is in. */
static const float BLEND_BESIDE_VECTORS = 3;

size_t embedding_dimensions(size_t rows, size_t k) {
    size_t dimensions = max_size(2 * k, min_size(USUAL_DIMENSIONS, rows / ROWS_A_DIMENSION));
    return round_up_to_lanes(min_size(dimensions, MOST_DIMENSIONS));
}

size_t neighbour_count(size_t rows, size_t k) {
    size_t count = min_size(rows / k, (size_t)(sqrt((double)rows) / 2));
    return min_size(max_size(count, 2), NEIGHBOURS);
}

Status reduce_to_directions(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions,
                            Matrix *reduced) {
    TRY(svd_reduce(run, arena, matrix, dimensions, EMBEDDING_ITERATIONS, reduced));
    return matrix_normalize_rows(run, reduced);
}

static Status weigh_terms(const Run *run, Arena *arena, const Matrix *counts, RowList sample, size_t k,
                          float *term_weights, Matrix *terms) {
    SCOPED(arena_free) Arena scratch = {0};
    WeightedRows weighted;
    Matrix walk;
    TRY(term_weights_apply(run, arena, counts, sample, term_weights, &weighted));
    TRY(graph_create(run, &scratch, &weighted.matrix, neighbour_count(sample.count, k), &walk));
    TRY(term_weights_by_locality(run, &walk, &weighted, term_weights));
    *terms = weighted.matrix;
    return STATUS_OK;
}

Status embedding_create(const Run *run, Arena *arena, const ThemeData *data, RowList sample, size_t k,
                        float *term_weights, Embedding *embedding) {
    *embedding = (Embedding){0};
    bool has_vectors = data->vectors.columns > 0;
    double words_end = has_vectors ? 0.6 : 1;
    if (data->counts.columns > 0) {
        Run weighing = run_stage(run, NULL, 0, 0.4 * words_end);
        Run projecting = run_stage(run, NULL, 0.4 * words_end, 0.7 * words_end);
        size_t dimensions = embedding_dimensions(sample.count, k);
        TRY(weigh_terms(&weighing, arena, &data->counts, sample, k, term_weights, &embedding->terms));
        TRY(reduce_to_directions(&projecting, arena, &embedding->terms,
                                 has_vectors ? min_size(dimensions, VECTOR_DIMENSIONS) : dimensions,
                                 &embedding->points));
        TRY(graph_create(run, arena, &embedding->terms, neighbour_count(sample.count, k), &embedding->walk));
        TRY(graph_blend(run, &embedding->walk, BLEND_STEPS, has_vectors ? BLEND_BESIDE_VECTORS : 1,
                        &embedding->points));
    }
    Run adding = run_stage(run, NULL, words_end, 1);
    return has_vectors ? embedding_add_vectors(&adding, arena, &data->vectors, sample, k, embedding)
                       : STATUS_OK;
}
