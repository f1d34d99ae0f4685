/* The driver, with a made-up algorithm whose answers are known. */
#include "kindred/cluster/clustering.h"
#include "support/unit.h"

enum { ROWS = 60, PEAK = 5 };

/* Every third row is in cluster 0 and the others in the last. Cluster c's weight is in proportion to c + 1.
 */
static Status assign(Arena *arena, size_t k, Assignments *assignments) {
    TRY(ALLOC(arena, assignments->labels, ROWS));
    TRY(ALLOC(arena, assignments->scores, ROWS));
    TRY(ALLOC(arena, assignments->weights, ROWS * k));
    for (size_t row = 0; row < ROWS; row++) {
        assignments->labels[row] = row % 3 ? (int32_t)k - 1 : 0;
        for (size_t cluster = 0; cluster < k; cluster++)
            assignments->weights[row * k + cluster] = 2 * (float)(cluster + 1) / (float)(k * (k + 1));
    }
    return STATUS_OK;
}

static Status fit_made_up(const Run *run, Arena *arena, const FitInput *input, Fit *fit) {
    fit->k = input->k;
    fit->figures.log_bayes_factor = -fabs((double)input->k - PEAK);
    TRY(ALLOC(arena, fit->term_probabilities, fit->k));
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        fit->term_probabilities[cluster] = (float)cluster;
    TRY(assign(arena, fit->k, &fit->assignments));
    return run_check(run);
}

/* Sends the first row to a cluster that the fit left empty. */
static Status predict_made_up(const Run *run, Arena *arena, const void *params, const Bundle *state,
                              const Features *features, Assignments *assignments) {
    (void)params, (void)state, (void)features;
    TRY(assign(arena, PEAK, assignments));
    assignments->labels[0] = 1;
    return run_check(run);
}

static size_t memory(const void *params, const Shape *shape) {
    (void)params;
    return shape->k << 20;
}

static const Algorithm MADE_UP = {
    .name = "made_up",
    .sources = EVERY_SOURCE,
    .criteria = FLAG(CRITERION_BAYES_FACTOR),
    .default_criterion = CRITERION_BAYES_FACTOR,
    .memory = memory,
    .fit = fit_made_up,
    .predict = predict_made_up,
};

static float values[ROWS] = {1};
static const Features FEATURES = {.rows = ROWS, .matrix = {ROWS, 1, values}, .vocabulary = {.count = 1}};

TEST(a_bayes_factor_search_stops_after_two_drops) {
    SCOPED(arena_free) Arena arena = {0};
    ClusteringSpec spec = {&MADE_UP, .criterion = OPTION_UNSET};
    Clustering found;
    assert_ok(clustering_fit(&(Run){0}, &arena, &spec, &FEATURES, &found));
    assert_int_equal(found.fit.trials[found.chosen_trial].k, PEAK);
    assert_int_equal(found.fit.trials[found.fit.trial_count - 1].k, 8);
}

TEST(empty_clusters_are_dropped_and_the_rest_numbered_by_size) {
    SCOPED(arena_free) Arena arena = {0};
    ClusteringSpec spec = {&MADE_UP, NULL, (size_t[]){PEAK}, 1, OPTION_UNSET};
    Warnings warnings = {0};
    Clustering found;
    assert_ok(clustering_fit(&(Run){.warnings = &warnings}, &arena, &spec, &FEATURES, &found));
    assert_int_equal(found.fit.k, 2);
    assert_non_null(strstr(warnings.items[0], "only 2"));
    assert_memory_equal(found.sizes, ((uint32_t[]){40, 20}), 2 * sizeof(uint32_t));
    assert_memory_equal(found.fit.assignments.labels, ((int32_t[]){1, 0, 0}), 3 * sizeof(int32_t));
    assert_memory_equal(found.fit.term_probabilities, ((float[]){4, 0}), 2 * sizeof(float));
    assert_near(found.fit.assignments.weights[2 * ROWS - 2], 5.0 / 6, 1e-6);
    assert_near(found.cluster_within_ss[1], 0.95, 1e-6);

    Assignments predicted;
    assert_ok(clustering_predict(&(Run){0}, &arena, &MADE_UP, NULL, &found.fit.state, &FEATURES, &predicted));
    assert_memory_equal(predicted.labels, ((int32_t[]){0, 0, 0, 1}), 4 * sizeof(int32_t));
    assert_memory_equal(predicted.weights, found.fit.assignments.weights, sizeof(float) * 2 * ROWS);
}

TEST(the_largest_k_is_checked_against_the_rows_and_the_budget) {
    ClusteringSpec spec = {&MADE_UP, NULL, (size_t[]){2, ROWS}, 2, OPTION_UNSET};
    Shape shape = shape_of(&FEATURES);
    assert_ok(clustering_check(&spec, &shape, (ROWS + 1) << 20));
    assert_fails(clustering_check(&spec, &shape, (ROWS - 1) << 20), "memory_limit");
    shape.rows--;
    assert_fails(clustering_check(&spec, &shape, 0), "k_too_large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bayes_factor_search_stops_after_two_drops),
        cmocka_unit_test(empty_clusters_are_dropped_and_the_rest_numbered_by_size),
        cmocka_unit_test(the_largest_k_is_checked_against_the_rows_and_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
