/* EM finds the nearest mode, so it starts from clusters: spherical k-means on the leading singular vectors of
 * the TF-IDF rows. Documents are drawn for it in proportion to their length, as the likelihood weighs them.
 */
#include "topic_model.h"

#include "../themes/weights.h"
#include "kindred/base/numbers.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/svd.h"

enum { SPARE_DIMENSIONS = 10, ROUGH_SVD_ITERATIONS = 2, LEAST_DRAWS = 8192, DRAWS_PER_TOPIC = 400 };

/* The share of a document's first weights that is spread over all topics. EM cannot revive a zero. */
static const float DOUBT = 0.3F;

static size_t dimensions_for(size_t k) {
    return k + SPARE_DIMENSIONS;
}

static size_t draws_for(size_t rows, size_t k) {
    return min_size(4 * rows, max_size(LEAST_DRAWS, DRAWS_PER_TOPIC * k));
}

static Status weigh(const Run *run, Arena *arena, const Matrix *counts, WeightedRows *weighted) {
    RowList all = {.count = counts->rows};
    TRY(ALLOC(arena, all.rows, all.count));
    for (uint32_t row = 0; row < all.count; row++)
        all.rows[row] = row;
    float *weights;
    TRY(weights_by_rarity(arena, counts, all, &weights));
    return weights_apply(run, arena, counts, all, weights, weighted);
}

static Status embed(const Run *run, Arena *arena, const TopicCounts *counts, size_t k, Matrix *embedding) {
    SCOPED(arena_free) Arena scratch = {0};
    WeightedRows weighted;
    Svd svd;
    TRY(weigh(run, &scratch, &counts->by_document, &weighted));
    TRY(svd_fit(run, &scratch, &weighted.matrix, dimensions_for(k), ROUGH_SVD_ITERATIONS, &svd));
    TRY(svd_project(run, arena, &weighted.matrix, &svd.components, embedding));
    return matrix_normalize_rows(run, embedding);
}

/* The documents that hold evenly spaced tokens. */
static void draw_by_length(const TopicCounts *counts, size_t draws, uint32_t *drawn) {
    size_t row = 0;
    double passed = row_sum(&counts->by_document, 0);
    for (size_t i = 0; i < draws; i++) {
        while (passed < ((double)i + 0.5) * counts->tokens / (double)draws &&
               row + 1 < counts->by_document.rows)
            passed += row_sum(&counts->by_document, ++row);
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
    TRY(kmeans_fit(run, &scratch, &sample, k, true, &params, &kmeans));
    return centers_nearest(run, &kmeans.centers, &embedding, labels, distances);
}

Status topics_start(const Run *run, const TopicCounts *counts, TopicModel *model) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *by_term = &counts->by_term;
    size_t k = model->k, rows = counts->by_document.rows;
    int32_t *labels;
    TRY(ALLOC(&scratch, labels, rows));
    TRY(cluster(run, counts, k, labels));
    for (size_t row = 0; row < rows; row++)
        for (size_t topic = 0; topic < k; topic++)
            matrix_row(&model->weights, row)[topic] =
                DOUBT / (float)k + (labels[row] == (int32_t)topic ? 1 - DOUBT : 0);
    for (size_t term = 0; term < by_term->rows; term++) {
        float *expected = matrix_row(&model->probabilities, term);
        float spread = (float)(term_prior(k, by_term->rows) + row_sum(by_term, term) * DOUBT / (double)k);
        for (size_t topic = 0; topic < k; topic++)
            expected[topic] = spread;
        for (size_t entry = by_term->starts[term]; entry < by_term->starts[term + 1]; entry++)
            expected[labels[by_term->indices[entry]]] += (1 - DOUBT) * by_term->values[entry];
    }
    return STATUS_OK;
}

size_t topics_start_memory(const Shape *shape) {
    size_t dimensions = dimensions_for(shape->k);
    return svd_memory(shape->rows, shape->columns, shape->stored, dimensions) +
           (2 * shape->stored + (shape->rows + draws_for(shape->rows, shape->k)) * dimensions) *
               sizeof(float);
}
