/* The multinomial topic model, fitted at its posterior mode (Taddy 2012, "On Estimation and Selection for
 * Topic Models"): counts x_i ~ Multinomial(m_i, sum_k w_ik theta_k), with w ~ Dirichlet(1/K) and theta ~
 * Dirichlet(1/(K p)). The files of ../topics/ say where they depart from the paper.
 *
 * The state is "topics.k" (u64) and the dense matrix "topics.probabilities", [terms][k rounded up to 8]. */
#include "../topics/topic_model.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* Beyond these totals, the least probability that the prior allows would underflow a float's products. */
static const double LEAST_TOKENS = 1e-6, MOST_TOKENS = 1e15;

static const Option options[] = {
    {"max_iterations", OPTION_INTEGER, offsetof(TopicParams, max_iterations), "1000",
     "The most EM iterations.", 1, 100000},
    {"tolerance", OPTION_NUMBER, offsetof(TopicParams, tolerance), "1e-5",
     "Stop when an iteration raises the log posterior by less than this for each token.", 0, 1},
    {0},
};

static void prefer_features(FeatureOptions *features) {
    if (features->weighting == OPTION_UNSET)
        features->weighting = WEIGHTING_COUNTS;
}

static Status check(UNUSED const void *params, const Shape *shape, UNUSED size_t memory_budget) {
    if (shape->k > TOPIC_LIMIT)
        return FAIL_FIELD(STATUS_INVALID, "too_many_topics", "k",
                          "k is %zu, but a topic model has at most %d topics. For more groups than that, "
                          "use the algorithm auto or spherical_kmeans.",
                          shape->k, TOPIC_LIMIT);
    return STATUS_OK;
}

static size_t memory(UNUSED const void *params, const Shape *shape) {
    size_t tables = (shape->rows + shape->columns) * float8_count(shape->k) * sizeof(Float8);
    size_t by_term = shape->stored * (sizeof(float) + sizeof(uint32_t)) + shape->columns * sizeof(size_t);
    return by_term + tables + max_size(tables, topics_init_memory(shape));
}

/* Reads the weights of every row from the model's probabilities. */
static Status assign(const Run *run, Arena *arena, const Matrix *counts, TopicModel *model,
                     Assignments *assignments) {
    size_t k = model->k;
    TRY(topics_infer(run, counts, model));
    *assignments = (Assignments){0};
    TRY(ALLOC(arena, assignments->labels, counts->rows));
    TRY(ALLOC(arena, assignments->scores, counts->rows));
    TRY(ALLOC(arena, assignments->weights, counts->rows * k));
    for (size_t row = 0; row < counts->rows; row++) {
        const float *weights = matrix_row(&model->weights, row);
        size_t largest = vector_greatest_index(weights, k);
        assignments->labels[row] = (int32_t)largest;
        assignments->scores[row] = fminf(weights[largest], 1);
        memcpy(assignments->weights + row * k, weights, k * sizeof *weights);
    }
    return STATUS_OK;
}

static Status gather_counts(const Run *run, Arena *arena, const Features *features, TopicCounts *counts) {
    const Matrix *raw = &features->term_counts, *weighted = &features->matrix;
    *counts = (TopicCounts){.by_document = *raw};
    for (size_t row = 0; row < raw->rows; row++)
        counts->tokens += row_sum(raw, row);
    if (!(counts->tokens >= LEAST_TOKENS && counts->tokens <= MOST_TOKENS))
        return FAIL_FIELD(STATUS_INVALID, "counts_out_of_range", "counts",
                          "The counts sum to %g, but a topic model needs a total between %g and %g.",
                          counts->tokens, LEAST_TOKENS, MOST_TOKENS);
    if (weighted->shift || matrix_stored(weighted) != matrix_stored(raw) ||
        memcmp(weighted->values, raw->values, matrix_stored(raw) * sizeof(float)) != 0)
        run_warn(run, "Topics are fitted to raw counts. Weighting, standardize and svd change only the "
                      "space in which the silhouette and sums of squares are measured.");
    return matrix_transpose(arena, raw, &counts->by_term);
}

static Status publish(Arena *arena, const TopicModel *model, Fit *fit) {
    size_t terms = model->probabilities.rows;
    fit->k = model->k;
    TRY(ALLOC(arena, fit->term_probabilities, model->k * terms));
    for (size_t term = 0; term < terms; term++)
        for (size_t topic = 0; topic < model->k; topic++)
            fit->term_probabilities[topic * terms + term] = matrix_row(&model->probabilities, term)[topic];
    TRY(bundle_put_size(&fit->state, "topics.k", model->k));
    return matrix_save(&model->probabilities, "topics.probabilities", &fit->state);
}

static Status fit_topics(const Run *run, Arena *arena, const FitInput *input, Fit *fit) {
    SCOPED(arena_free) Arena scratch = {0};
    const TopicParams *params = input->params;
    TopicCounts counts;
    TopicModel model = {.k = input->k};
    size_t width = float8_count(model.k) * FLOAT8_LANES;
    TRY(gather_counts(run, &scratch, input->features, &counts));
    TRY(matrix_create(&scratch, counts.by_document.rows, width, &model.weights));
    TRY(matrix_create(arena, counts.by_term.rows, width, &model.probabilities));

    Run starting = run_stage(run, NULL, 0, 0.15), maximizing = run_stage(run, NULL, 0.15, 0.9);
    bool settled;
    TRY(topics_init(&starting, &counts, &model));
    TRY(topics_em(&maximizing, &counts, params, &model, &settled));
    if (!settled)
        run_warn(run, "The topics were still improving after %lld iterations. Raise params.max_iterations.",
                 (long long)params->max_iterations);

    TRY(assign(run, arena, &counts.by_document, &model, &fit->assignments));
    TRY(topics_bayes_factor(run, &counts, &model, &fit->figures));
    TRY(topics_dispersion(run, &counts, &model, &fit->figures));
    if (isnan(fit->figures.dispersion))
        run_warn(run, "The dispersion is undefined where a topic model has more parameters than there are "
                      "cells that expect a count.");
    return publish(arena, &model, fit);
}

static Status predict(const Run *run, Arena *arena, UNUSED const void *params, const Bundle *state,
                      const Features *features, Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *counts = &features->term_counts;
    TopicModel model;
    TRY(bundle_get_size(state, "topics.k", &model.k));
    TRY(matrix_load(state, "topics.probabilities", &model.probabilities));
    if (model.k == 0 || model.k > TOPIC_LIMIT || matrix_is_sparse(&model.probabilities) ||
        model.probabilities.columns != float8_count(model.k) * FLOAT8_LANES ||
        model.probabilities.rows != counts->columns)
        return FAIL(STATUS_DAMAGED, "damaged", "The stored topics do not match the model's vocabulary.");
    TRY(matrix_create(&scratch, counts->rows, model.probabilities.columns, &model.weights));
    return assign(run, arena, counts, &model, assignments);
}

const Algorithm algorithm_topics = {
    .name = "topics",
    .summary = "A topic model (LDA): each document is a mixture of topics, and each topic a distribution "
               "over terms.",
    .sources = FLAG(SOURCE_TEXT) | FLAG(SOURCE_COUNTS),
    .angular = true,
    .k_mode = K_GIVEN,
    .criteria = FLAG(CRITERION_BAYES_FACTOR) | FLAG(CRITERION_SILHOUETTE),
    .default_criterion = CRITERION_BAYES_FACTOR,
    .params = options,
    .params_size = sizeof(TopicParams),
    .prefer_features = prefer_features,
    .check = check,
    .memory = memory,
    .fit = fit_topics,
    .predict = predict,
};
