/* The space in which a sample of the documents is clustered.
 *
 * Short texts on one theme often share no word. The SVD joins words that are used together, and the
 * neighbour graph joins documents through chains of rare words that the SVD is too coarse to keep. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"
#include "neighbour_graph.h"
#include "term_weights.h"

enum { ITERATIONS = 3, BLEND_STEPS = 2 };

/* Beside vectors, the words need only say which neighbourhood a text is in. */
static const float BLEND_BESIDE_VECTORS = 3;

/* Makes the graph and the points from the weighted terms. */
static Status embed_terms(const Run *run, Arena *arena, size_t neighbours, size_t dimensions,
                          Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *terms = &embedding->terms;
    Matrix by_term;
    TRY(matrix_transpose_parallel(run, &scratch, terms, &by_term));
    TRY(svd_reduce_unordered(run, arena, terms, &by_term, dimensions, ITERATIONS, &embedding->points));
    TRY(matrix_normalize_rows(run, &embedding->points));
    return graph_create_sparse(run, arena, terms, &by_term, neighbours, &embedding->walk);
}

Status embedding_create(const Run *run, Arena *arena, const ThemeData *data, RowList sample, size_t k,
                        float *term_weights, Embedding *embedding) {
    *embedding = (Embedding){0};
    bool has_vectors = data->vectors.columns > 0;
    double words_end = has_vectors ? 0.6 : 1;
    if (data->counts.columns > 0) {
        Run weighing = run_stage(run, NULL, 0, 0.4 * words_end);
        Run projecting = run_stage(run, NULL, 0.4 * words_end, 0.7 * words_end);
        size_t dimensions = embedding_dimensions(sample.count, k),
               neighbours = neighbour_count(sample.count, k);
        WeightedRows weighted;
        TRY(term_weights_apply(&weighing, arena, &data->counts, sample, term_weights, &weighted));
        TRY(term_weights_by_locality(&weighing, neighbours, &weighted, term_weights));
        embedding->terms = weighted.matrix;
        TRY(embed_terms(&projecting, arena, neighbours,
                        has_vectors ? min_size(dimensions, VECTOR_DIMENSIONS) : dimensions, embedding));
        TRY(graph_blend(run, &embedding->walk, BLEND_STEPS, has_vectors ? BLEND_BESIDE_VECTORS : 1,
                        &embedding->points));
    }
    Run adding = run_stage(run, NULL, words_end, 1);
    return has_vectors ? embedding_add_vectors(&adding, arena, &data->vectors, sample, k, embedding)
                       : STATUS_OK;
}
