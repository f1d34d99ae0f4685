/* Joins the documents' vectors to the embedding of their words.
 *
 * Vectors join paraphrases and translations. Words keep the names and rare terms that vectors blur, and the
 * whole of a long text. Each has its own neighbour graph, and the data decides how the two are mixed. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"

#include <math.h>

/* An embedding's neighbours are nearly always on its theme, so they can be followed a long way. */
enum { BLEND_STEPS = 8 };
static const float BLEND_WEIGHT = 2;

enum { MOST_AXES = 96, FIRST_ROWS = 5000 };

/* Each axis is divided by this power of its deviation, so that the first few do not decide alone. With fewer
 * rows the later axes are noise, and the power falls. */
static const float WHITENING = 0.3F, WHITENED_ROWS = 1000;

/* The words' share is at most a half in texts with this many terms, and at most this power of their agreement
 * with the vectors. */
static const double HALF_SHARE_TERMS = 18, AGREEMENT_POWER = 1.5;

/* Enough to place a document that has no vector. */
static const double LEAST_SHARE = 0.01;

/* The squared length of a document's words beside its unit vector, for a share of 1. */
static const float WORDS_BESIDE_VECTOR = 2.5F;

/* Their length in the search for neighbours. It falls steeply below a clear agreement. */
static const float WORDS_IN_SEARCH = 0.7F;
static const double CLEAR_AGREEMENT = 0.7;

/* Enough of a dense matrix to measure. */
static Matrix first_rows(const Matrix *matrix) {
    return (Matrix){min_size(matrix->rows, FIRST_ROWS), matrix->columns, matrix->values};
}

/* As center_directions(), but a row of zeros has no vector, and stays as it is. */
static Status center_vectors(const Run *run, Matrix *vectors, float *mean) {
    size_t present = 0;
    TRY(matrix_normalize_rows(run, vectors));
    for (size_t row = 0; row < vectors->rows; row++)
        present += has_vector(vectors, row);
    for (size_t row = 0; row < vectors->rows; row++)
        row_add_scaled(vectors, row, 1 / (float)max_size(present, 1), mean);
    for (size_t row = 0; row < vectors->rows; row++)
        if (has_vector(vectors, row))
            vector_add_scaled(matrix_row(vectors, row), -1, mean, vectors->columns);
    return matrix_normalize_rows(run, vectors);
}

/* Also makes `leading`, the unit rows by which vectors are compared. */
static Status reduce_vectors(const Run *run, Arena *arena, Arena *scratch, const Matrix *vectors,
                             RowList sample, size_t k, Embedding *embedding, Matrix *leading) {
    SCOPED(arena_free) Arena selection = {0};
    Matrix directions;
    Svd svd;
    TRY(matrix_select(&selection, vectors, sample.rows, sample.count, &directions));
    TRY(ALLOC(arena, embedding->vector_mean, vectors->columns));
    TRY(center_vectors(run, &directions, embedding->vector_mean));
    size_t axes = min_size(min_size(embedding_dimensions(sample.count, k), MOST_AXES), vectors->columns);
    Matrix first = first_rows(&directions);
    TRY(svd_fit(run, arena, &first, axes, EMBEDDING_ITERATIONS, &svd));
    embedding->axes = svd.components;
    TRY(svd_project(run, arena, &directions, &embedding->axes, &embedding->reduced));

    TRY(matrix_create(scratch, sample.count, min_size(axes, VECTOR_DIMENSIONS), leading));
    float power = WHITENING * fminf((float)sample.count / WHITENED_ROWS, 1);
    for (size_t axis = 0; axis < leading->columns && svd.singular_values[axis] > 0; axis++) {
        float scale = powf(svd.singular_values[axis], -power);
        for (size_t row = 0; row < sample.count; row++)
            matrix_row(leading, row)[axis] = scale * matrix_row(&embedding->reduced, row)[axis];
    }
    return matrix_normalize_rows(run, leading);
}

/* How near in their words the documents are that are neighbours by their vectors, from 0 to 1. It is low
 * where words follow the language, or anything else that the vectors ignore. */
static Status measure_agreement(const Run *run, const Embedding *words, const Matrix *leading, size_t k,
                                double *agreement) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix first = first_rows(leading), walk;
    TRY(graph_create(run, &scratch, &first, neighbour_count(leading->rows, k), &walk));
    double by_words = graph_mean_cosine(&words->walk, &words->points);
    *agreement = by_words > 0 ? fmin(fmax(graph_mean_cosine(&walk, &words->points) / by_words, 0), 1) : 0;
    return STATUS_OK;
}

static float word_share(const Matrix *terms, double agreement) {
    double mean = (double)matrix_stored(terms) / (double)terms->rows;
    return (float)fmax(fmin(pow(agreement, AGREEMENT_POWER), mean / (mean + HALF_SHARE_TERMS)), LEAST_SHARE);
}

/* The main directions of the vectors and the words side by side, the words being `length` long. */
static Status join(const Run *run, Arena *arena, const Matrix *leading, const Matrix *words, float length,
                   Matrix *points) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix joined;
    TRY(matrix_create(&scratch, words->rows, leading->columns + words->columns, &joined));
    for (size_t row = 0; row < words->rows; row++) {
        row_add_scaled(leading, row, 1, matrix_row(&joined, row));
        row_add_scaled(words, row, length, matrix_row(&joined, row) + leading->columns);
    }
    TRY(matrix_normalize_rows(run, &joined));
    return reduce_to_directions(run, arena, &joined, words->columns, points);
}

static Status join_with_words(const Run *run, Arena *arena, const Matrix *leading, size_t k,
                              Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix words = embedding->points, word_walk = embedding->walk, compared, walk;
    double agreement;
    TRY(measure_agreement(run, embedding, leading, k, &agreement));
    float share = embedding->word_share = word_share(&embedding->terms, agreement);
    float length = WORDS_IN_SEARCH * (float)fmax(pow(fmin(agreement / CLEAR_AGREEMENT, 1), 4), LEAST_SHARE);
    TRY(join(run, &scratch, leading, &words, length, &compared));
    TRY(graph_create(run, &scratch, &compared, neighbour_count(words.rows, k), &walk));
    TRY(graph_mix(arena, &walk, &word_walk, share, &embedding->walk));
    return join(run, arena, leading, &words, sqrtf(WORDS_BESIDE_VECTOR * share), &embedding->points);
}

Status embedding_add_vectors(const Run *run, Arena *arena, const Matrix *vectors, RowList sample, size_t k,
                             Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Run reducing = run_stage(run, NULL, 0, 0.3), joining = run_stage(run, NULL, 0.3, 0.9);
    Matrix leading;
    TRY(reduce_vectors(&reducing, arena, &scratch, vectors, sample, k, embedding, &leading));
    if (embedding->terms.columns > 0) {
        TRY(join_with_words(&joining, arena, &leading, k, embedding));
    } else {
        TRY(matrix_copy(arena, &leading, &embedding->points));
        TRY(graph_create(run, arena, &leading, neighbour_count(sample.count, k), &embedding->walk));
    }
    return graph_blend(run, &embedding->walk, BLEND_STEPS, BLEND_WEIGHT, &embedding->points);
}

Status embedding_graph_among(const Run *run, Arena *arena, const Embedding *embedding, RowList rows,
                             Matrix *walk) {
    SCOPED(arena_free) Arena scratch = {0};
    Run quiet = run_stage(run, NULL, 0, 0);
    size_t neighbours = neighbour_count(rows.count, 1);
    Matrix terms, vectors, by_words, by_vectors;
    TRY(matrix_select(&scratch, &embedding->terms, rows.rows, rows.count, &terms));
    if (!embedding->vector_mean)
        return graph_create(&quiet, arena, &terms, neighbours, walk);
    float *mean;
    TRY(matrix_select(&scratch, &embedding->reduced, rows.rows, rows.count, &vectors));
    TRY(ALLOC(&scratch, mean, vectors.columns));
    TRY(center_vectors(&quiet, &vectors, mean));
    TRY(graph_create(&quiet, &scratch, &terms, neighbours, &by_words));
    TRY(graph_create(&quiet, &scratch, &vectors, neighbours, &by_vectors));
    return graph_mix(arena, &by_vectors, &by_words, embedding->word_share, walk);
}
