/* The space in which a sample of the documents is clustered.
 *
 * Short texts on one theme often share no word. The SVD joins words that are used together, and the
 * neighbour graph joins documents through chains of rare words that the SVD is too coarse to keep. */
#include "themes.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"
#include "term_weights.h"

enum {
    NEIGHBOURS = 15,
    USUAL_DIMENSIONS = 96,
    MOST_DIMENSIONS = 256,
    ROWS_A_DIMENSION = 16,
    ITERATIONS = 2,
};

/* An embedding's themes lie in its first few directions, and more make its neighbours noisier. */
enum { VECTOR_DIMENSIONS = 48 };

/* The length of a document's text beside its unit vector. */
static const float TEXT_BESIDE_VECTOR = 0.5F;

/* How far a neighbourhood reaches, and how much it counts beside the document itself. */
typedef struct {
    size_t steps;
    float weight;
} Blend;

/* An embedding's neighbours are nearly always on its theme, so they can be followed much further. */
static const Blend TEXT_BLEND = {2, 1}, VECTOR_BLEND = {10, 4};

size_t embedding_dimensions(size_t rows, size_t k) {
    size_t dimensions = max_size(2 * k, min_size(USUAL_DIMENSIONS, rows / ROWS_A_DIMENSION));
    return round_up_to_lanes(min_size(dimensions, MOST_DIMENSIONS));
}

/* Fewer where that many would reach beyond a theme. */
static size_t neighbour_count(size_t rows, size_t k) {
    size_t count = min_size(rows / k, (size_t)(sqrt((double)rows) / 2));
    return min_size(max_size(count, 2), NEIGHBOURS);
}

static Status reduce(const Run *run, Arena *arena, const Matrix *matrix, size_t dimensions, Matrix *reduced) {
    TRY(svd_reduce(run, arena, matrix, dimensions, ITERATIONS, reduced));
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

static Status reduce_vectors(const Run *run, Arena *arena, const Matrix *vectors, RowList sample, size_t k,
                             Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix directions;
    Svd svd;
    TRY(matrix_select(&scratch, vectors, sample.rows, sample.count, &directions));
    TRY(matrix_normalize_rows(run, &directions));
    TRY(ALLOC(arena, embedding->vector_mean, vectors->columns));
    TRY(center_directions(run, &directions, embedding->vector_mean));
    size_t dimensions =
        min_size(min_size(embedding_dimensions(sample.count, k), USUAL_DIMENSIONS), vectors->columns);
    TRY(svd_fit(run, arena, &directions, dimensions, ITERATIONS, &svd));
    embedding->axes = svd.components;
    return svd_project(run, arena, &directions, &embedding->axes, &embedding->reduced);
}

static Status embed_vectors(const Run *run, Arena *arena, size_t k, Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix text = {0}, joined;
    size_t rows = embedding->reduced.rows, own = embedding->reduced.columns;
    size_t dimensions = min_size(embedding_dimensions(rows, k), VECTOR_DIMENSIONS);
    if (embedding->terms.columns > 0) {
        TRY(reduce(run, &scratch, &embedding->terms, dimensions, &text));
        TRY(center_directions(run, &text, NULL));
    }
    TRY(matrix_create(&scratch, rows, own + text.columns, &joined));
    for (size_t row = 0; row < rows; row++)
        row_add_scaled(&embedding->reduced, row, 1, matrix_row(&joined, row));
    TRY(matrix_normalize_rows(run, &joined));
    for (size_t row = 0; row < text.rows; row++)
        row_add_scaled(&text, row, TEXT_BESIDE_VECTOR, matrix_row(&joined, row) + own);
    return reduce(run, arena, &joined, dimensions, &embedding->points);
}

static Status blend_with_neighbours(const Run *run, Blend blend, Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix *points = &embedding->points, blurred;
    TRY(matrix_copy(&scratch, points, &blurred));
    TRY(graph_smooth(run, &embedding->walk, blend.steps, &blurred));
    vector_add_scaled(points->values, blend.weight, blurred.values, matrix_stored(points));
    TRY(matrix_normalize_rows(run, points));
    /* Otherwise what all documents have in common gathers the vague ones into one large cluster. */
    return center_directions(run, points, NULL);
}

Status embedding_create(const Run *run, Arena *arena, const ThemeData *data, RowList sample, size_t k,
                        float *term_weights, Embedding *embedding) {
    *embedding = (Embedding){0};
    Run weighing = run_stage(run, NULL, 0, 0.4), projecting = run_stage(run, NULL, 0.4, 0.7);
    if (data->counts.columns > 0)
        TRY(weigh_terms(&weighing, arena, &data->counts, sample, k, term_weights, &embedding->terms));
    if (data->vectors.columns > 0) {
        TRY(reduce_vectors(&weighing, arena, &data->vectors, sample, k, embedding));
        TRY(embed_vectors(&projecting, arena, k, embedding));
    } else {
        TRY(reduce(&projecting, arena, &embedding->terms, embedding_dimensions(sample.count, k),
                   &embedding->points));
    }
    const Matrix *compared = data->vectors.columns > 0 ? &embedding->points : &embedding->terms;
    TRY(graph_create(run, arena, compared, neighbour_count(sample.count, k), &embedding->walk));
    return blend_with_neighbours(run, data->vectors.columns > 0 ? VECTOR_BLEND : TEXT_BLEND, embedding);
}
