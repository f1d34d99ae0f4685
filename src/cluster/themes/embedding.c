/* The space in which a sample of the documents is clustered.
 *
 * Short texts on one theme often share no word. The SVD joins words that are used together, and the
 * neighbour graph joins documents through chains of rare words that the SVD is too coarse to keep. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "neighbour_graph.h"
#include "term_weights.h"

enum { BLEND_STEPS = 2 };

/* Beside vectors, the words need only say which neighbourhood a text is in. */
static const float BLEND_BESIDE_VECTORS = 3;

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
