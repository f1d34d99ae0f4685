/* EM finds the nearest mode, so it starts from clusters: spherical k-means on the leading singular vectors of
 * the TF-IDF rows. Both steps weigh a document by its length, as the likelihood does. */
#include "topic_model.h"

#include "../themes/term_weights.h"
#include "kindred/base/numbers.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/svd.h"

#include <math.h>

enum {
    RELOCATION_PATIENCE = 10, /* the most that k-means takes by default */
    SPARE_DIMENSIONS = 10,    /* singular vectors beyond k */
    ROUGH_SVD_ITERATIONS = 2,
    LEAST_DRAWS = 8192, /* of the documents that k-means sees */
    DRAWS_PER_TOPIC = 400,
};

/* The share of a document's first weights that is spread over all topics, since EM cannot revive a zero. */
static const float DOUBT = 0.2F;

/* Added to every length, as a share of the mean, so that one vast document cannot take all the draws. */
static const double EXTRA_LENGTH = 0.25;

static size_t dimensions_for(size_t k) {
    return k + SPARE_DIMENSIONS;
}

static size_t draws_for(size_t rows, size_t k) {
    return min_size(4 * rows, max_size(LEAST_DRAWS, DRAWS_PER_TOPIC * k));
}

static Status weigh(const Run *run, Arena *arena, const Matrix *counts, WeightedRows *weighted) {
    RowList all = {.count = counts->rows};
    TRY(all_rows(arena, all.count, &all.rows));
    float *weights;
    TRY(term_weights_idf(arena, counts, all, &weights));
    TRY(term_weights_apply(run, arena, counts, all, weights, weighted));
    const Matrix *matrix = &weighted->matrix;
    for (size_t row = 0; row < matrix->rows; row++) {
        float scale = (float)sqrt(row_sum(counts, row));
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++)
            matrix->values[entry] *= scale;
    }
    return STATUS_OK;
}

static Status embed(const Run *run, Arena *arena, const TopicCounts *counts, size_t k, Matrix *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    WeightedRows weighted;
    TRY(weigh(run, &scratch, &counts->by_document, &weighted));
    TRY(svd_reduce(run, arena, &weighted.matrix, dimensions_for(k), ROUGH_SVD_ITERATIONS, embedding));
    return matrix_normalize_rows(run, embedding);
}

/* The documents that hold evenly spaced tokens. */
static void draw_by_length(const TopicCounts *counts, size_t draws, uint32_t *drawn) {
    const Matrix *documents = &counts->by_document;
    double extra = EXTRA_LENGTH * counts->tokens / (double)documents->rows;
    double spacing = (1 + EXTRA_LENGTH) * counts->tokens / (double)draws,
           passed = row_sum(documents, 0) + extra;
    for (size_t i = 0, row = 0; i < draws; i++) {
        while (passed < ((double)i + 0.5) * spacing && row + 1 < documents->rows)
            passed += row_sum(documents, ++row) + extra;
        drawn[i] = (uint32_t)row;
    }
}

static Status cluster(const Run *run, const TopicCounts *counts, size_t k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = counts->by_document.rows, draws = draws_for(rows, k);
    Matrix embedding, sample;
    uint32_t *drawn;
    float *distances;
    TRY(embed(run, &scratch, counts, k, &embedding));
    TRY(ALLOC(&scratch, drawn, draws));
    TRY(ALLOC(&scratch, distances, rows));
    draw_by_length(counts, draws, drawn);
    TRY(matrix_select(&scratch, &embedding, drawn, draws, &sample));
    Kmeans kmeans;
    KmeansParams params = kmeans_quick();
    params.patience = RELOCATION_PATIENCE;
    TRY(kmeans_fit(run, &scratch, &sample, k, true, &params, &kmeans));
    return centers_nearest(run, &kmeans.centers, &embedding, labels, distances);
}

Status topics_init(const Run *run, const TopicCounts *counts, TopicModel *model) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t k = model->k, rows = counts->by_document.rows;
    int32_t *labels;
    TRY(ALLOC(&scratch, labels, rows));
    TRY(cluster(run, counts, k, labels));
    for (size_t row = 0; row < rows; row++) {
        float *weights = matrix_row(&model->weights, row);
        for (size_t topic = 0; topic < k; topic++)
            weights[topic] = DOUBT / (float)k;
        weights[labels[row]] += 1 - DOUBT;
    }
    TRY(matrix_multiply(run, &counts->by_term, &model->weights, &model->probabilities));
    for (size_t term = 0; term < counts->by_term.rows; term++)
        for (size_t topic = 0; topic < k; topic++)
            matrix_row(&model->probabilities, term)[topic] += (float)term_prior(k, counts->by_term.rows);
    return STATUS_OK;
}

size_t topics_init_memory(const Shape *shape) {
    size_t dimensions = dimensions_for(shape->k);
    return svd_memory(shape->rows, shape->columns, shape->stored, dimensions) +
           (2 * shape->stored + (shape->rows + draws_for(shape->rows, shape->k)) * dimensions) *
               sizeof(float);
}
