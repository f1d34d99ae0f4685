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

enum { MOST_AXES = 96, AXES_SAMPLE = 5000 };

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
static Status reduce_vectors(const Run *run, Arena *arena, Arena *scratch, const Matrix *vectors, RowList sample,
                             size_t k, Embedding *embedding, Matrix *leading) {
    SCOPED(arena_free) Arena selection = {0};
    Matrix directions;
    Svd svd;
    TRY(matrix_select(&selection, vectors, sample.rows, sample.count, &directions));
    TRY(ALLOC(arena, embedding->vector_mean, vectors->columns));
    TRY(center_vectors(run, &directions, embedding->vector_mean));
    size_t axes = min_size(min_size(embedding_dimensions(sample.count, k), MOST_AXES), vectors->columns);
    Matrix first_rows = {min_size(directions.rows, AXES_SAMPLE), directions.columns, directions.values};
    TRY(svd_fit(run, arena, &first_rows, axes, EMBEDDING_ITERATIONS, &svd));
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

/* Words count for more in longer texts, and only as far as documents that are neighbours by their vectors
 * are also near by their words. They are not where words follow the language, or anything else that the
 * vectors ignore. */
static float find_word_share(const Embedding *words, const Matrix *vector_walk) {
    double by_words = graph_mean_cosine(&words->walk, &words->points);
    double by_vectors = graph_mean_cosine(vector_walk, &words->points);
    double agreement = by_words > 0 ? fmin(fmax(by_vectors / by_words, 0), 1) : 0;
    double terms = (double)matrix_stored(&words->terms) / (double)words->terms.rows;
    return (float)fmax(fmin(pow(agreement, AGREEMENT_POWER), terms / (terms + HALF_SHARE_TERMS)), LEAST_SHARE);
}

Status embedding_add_vectors(const Run *run, Arena *arena, const Matrix *vectors, RowList sample, size_t k,
                             Embedding *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    Run reducing = run_stage(run, NULL, 0, 0.3), joining = run_stage(run, NULL, 0.6, 0.9);
    Matrix leading, walk, joined, words = embedding->points, word_walk = embedding->walk;
    bool has_words = embedding->terms.columns > 0;
    TRY(reduce_vectors(&reducing, arena, &scratch, vectors, sample, k, embedding, &leading));
    TRY(graph_create(run, has_words ? &scratch : arena, &leading, neighbour_count(sample.count, k), &walk));
    if (has_words) {
        float share = embedding->word_share = find_word_share(embedding, &walk);
        TRY(graph_mix(arena, &walk, &word_walk, share, &embedding->walk));
        TRY(matrix_create(&scratch, sample.count, leading.columns + words.columns, &joined));
        for (size_t row = 0; row < sample.count; row++) {
            row_add_scaled(&leading, row, 1, matrix_row(&joined, row));
            row_add_scaled(&words, row, sqrtf(WORDS_BESIDE_VECTOR * share), matrix_row(&joined, row) + leading.columns);
        }
        TRY(reduce_to_directions(&joining, arena, &joined, words.columns, &embedding->points));
    } else {
        embedding->walk = walk;
        TRY(matrix_copy(arena, &leading, &embedding->points));
    }
    return graph_blend(run, &embedding->walk, BLEND_STEPS, BLEND_WEIGHT, &embedding->points);
}
