/* Float8s pass only to inlined functions, so their calling convention is of no concern. */
#pragma GCC diagnostic ignored "-Wpsabi"

#include "cluster/topics/topic_model.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "support/unit.h"

enum { TERMS_PER_TOPIC = 12 };

extern const Algorithm algorithm_topics;

/* Document d takes three quarters of its tokens from the terms of topic d % k, and the rest from another's.
 */
static Features planted(Arena *arena, uint64_t seed, size_t rows, size_t k) {
    Random random = random_stream(seed, 0);
    size_t terms = k * TERMS_PER_TOPIC;
    Matrix counts = {.rows = rows, .columns = terms};
    float *tally;
    assert_ok(ALLOC(arena, tally, terms));
    assert_ok(ALLOC(arena, counts.starts, rows + 1));
    assert_ok(ALLOC(arena, counts.values, rows * 2 * TERMS_PER_TOPIC));
    assert_ok(ALLOC(arena, counts.indices, rows * 2 * TERMS_PER_TOPIC));
    for (size_t row = 0, stored = 0; row < rows; row++) {
        size_t other = random_below(&random, k), tokens = 4 * (1 + random_below(&random, 20));
        for (size_t i = 0; i < tokens; i++)
            tally[(i % 4 ? row % k : other) * TERMS_PER_TOPIC + random_below(&random, TERMS_PER_TOPIC)]++;
        for (uint32_t term = 0; term < terms; tally[term++] = 0)
            if (tally[term] > 0) {
                counts.indices[stored] = term;
                counts.values[stored++] = tally[term];
            }
        counts.starts[row + 1] = stored;
    }
    return (Features){.rows = rows, .matrix = counts, .term_counts = counts, .source = SOURCE_COUNTS};
}

static Status try_fit(const Run *run, Arena *arena, const Features *features, size_t k, Fit *fit) {
    *fit = (Fit){.state = {.arena = arena}};
    return algorithm_topics.fit(run, arena, &(FitInput){features, k, &(TopicParams){1000, 1e-7}}, fit);
}

static Fit fit_topics(const Run *run, Arena *arena, const Features *features, size_t k) {
    Fit fit;
    assert_ok(try_fit(run, arena, features, k, &fit));
    return fit;
}

/* One plain EM step, in double precision, must leave the fit where it is. */
static void assert_at_mode(Arena *arena, const Matrix *counts, const Fit *fit) {
    size_t k = fit->k, terms = counts->columns;
    double *by_term, *by_document, *totals, log_likelihood = 0;
    assert_ok(ALLOC(arena, by_term, k * terms));
    assert_ok(ALLOC(arena, by_document, counts->rows * k));
    assert_ok(ALLOC(arena, totals, k));
    for (size_t row = 0; row < counts->rows; row++) {
        const float *weights = fit->assignments.weights + row * k;
        for (size_t entry = counts->starts[row]; entry < counts->starts[row + 1]; entry++) {
            const float *probabilities = fit->term_probabilities + counts->indices[entry];
            double q = 0;
            for (size_t t = 0; t < k; t++)
                q += weights[t] * probabilities[t * terms];
            log_likelihood += counts->values[entry] * log(q);
            for (size_t t = 0; t < k; t++) {
                double expected = counts->values[entry] * weights[t] * probabilities[t * terms] / q;
                by_term[t * terms + counts->indices[entry]] += expected;
                by_document[row * k + t] += expected;
                totals[t] += expected;
            }
        }
        for (size_t t = 0; t < k; t++)
            assert_near(weights[t], (by_document[row * k + t] + 1.0 / k) / (row_sum(counts, row) + 1), 1e-4);
    }
    for (size_t i = 0; i < k * terms; i++)
        assert_near(fit->term_probabilities[i],
                    (by_term[i] + 1.0 / (k * terms)) / (totals[i / terms] + 1.0 / k), 2e-4);
    assert_near(fit->figures.log_likelihood, log_likelihood, -1e-6 * log_likelihood);
}

TEST(planted_topics_are_found_at_every_width) {
    const size_t ks[] = {1, 3, 8, 9, 20, 27};
    for (size_t i = 0; i < COUNT_OF(ks); i++) {
        SCOPED(arena_free) Arena arena = {0};
        size_t k = ks[i], agreeing = 0;
        Features features = planted(&arena, i, 40 * k, k);
        Fit fit = fit_topics(&(Run){.seed = i}, &arena, &features, k);
        assert_at_mode(&arena, &features.term_counts, &fit);
        const int32_t *labels = fit.assignments.labels;
        for (size_t row = 0; row < features.rows; row++)
            agreeing += labels[row] == labels[row % k] && (k == 1 || labels[row] != labels[(row + 1) % k]);
        assert_true(agreeing >= 0.98 * features.rows);
    }
}

TEST(the_true_k_has_the_best_evidence_and_no_overdispersion) {
    SCOPED(arena_free) Arena arena = {0};
    Features features = planted(&arena, 1, 600, 5);
    Figures few = fit_topics(&(Run){0}, &arena, &features, 3).figures;
    Figures right = fit_topics(&(Run){0}, &arena, &features, 5).figures;
    Figures many = fit_topics(&(Run){0}, &arena, &features, 15).figures;
    assert_true(right.log_bayes_factor > fmax(few.log_bayes_factor, many.log_bayes_factor));
    assert_true(few.dispersion > 1 && right.dispersion < 1);
}

TEST(threads_change_nothing_and_predicting_repeats_the_fit) {
    SCOPED(arena_free) Arena arena = {0};
    Features features = planted(&arena, 2, 1000, 25);
    Run run = {0};
    Fit alone = fit_topics(&run, &arena, &features, 10);
    assert_ok(pool_create(4, &run.pool));
    Fit shared = fit_topics(&run, &arena, &features, 10);
    pool_destroy(run.pool);
    assert_memory_equal(alone.assignments.weights, shared.assignments.weights, 1000 * 10 * sizeof(float));
    assert_true(alone.figures.log_bayes_factor == shared.figures.log_bayes_factor);
    assert_true(alone.figures.dispersion == shared.figures.dispersion);

    Assignments predicted;
    assert_ok(matrix_select(&arena, &features.matrix, (uint32_t[]){777}, 1, &features.term_counts));
    assert_ok(algorithm_topics.predict(&(Run){0}, &arena, NULL, &alone.state, &features, &predicted));
    assert_memory_equal(predicted.weights, alone.assignments.weights + 777 * 10, 10 * sizeof(float));
}

TEST(extreme_counts_are_fitted_or_refused) {
    SCOPED(arena_free) Arena arena = {0};
    Features features = planted(&arena, 3, 60, 3);
    features.term_counts.values[0] = 1e14F;
    features.term_counts.values[40] = 1e-30F;
    Fit fit = fit_topics(&(Run){0}, &arena, &features, 3);
    assert_true(isfinite(fit.figures.log_bayes_factor));
    features.term_counts.values[0] = 1e30F;
    assert_fails(try_fit(&(Run){0}, &arena, &features, 3, &fit), "counts_out_of_range");
}

TEST(the_vector_logarithm_and_power_are_accurate) {
    for (int i = 0; i < 5000; i++) {
        float x = powf(10, (float)i / 100 - 30);
        double exact = log((double)x);
        assert_near(float8_log((Float8){0} + x)[i % FLOAT8_LANES], exact, 2e-7 * (1 + fabs(exact)));
        assert_near(float8_power((Float8){0} + x, 0.7F)[i % FLOAT8_LANES] / pow(x, 0.7), 1, 1e-4);
    }
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_topics_are_found_at_every_width),
        cmocka_unit_test(the_true_k_has_the_best_evidence_and_no_overdispersion),
        cmocka_unit_test(threads_change_nothing_and_predicting_repeats_the_fit),
        cmocka_unit_test(extreme_counts_are_fitted_or_refused),
        cmocka_unit_test(the_vector_logarithm_and_power_are_accurate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
