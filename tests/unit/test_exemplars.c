#include "cluster/hierarchy/hierarchy.h"
#include "kindred/cluster/clustering.h"
#include "support/unit.h"

/* 35 MB of rows on a line, with a gap before each of its last two stretches: a tiny cluster, then noise. */
TEST(a_large_fit_is_kept_as_a_sample_that_misses_no_cluster) {
    SCOPED(arena_free) Arena arena = {0};
    enum { ROWS = 8500, COLUMNS = 1024, TINY_FROM = ROWS - 4, NOISE_FROM = ROWS - 1 };
    Matrix rows, queries;
    Fit fit = fit_blank(&arena);
    fit.k = 2;
    assert_ok(matrix_create(&arena, ROWS, COLUMNS, &rows));
    assert_ok(ALLOC(&arena, fit.assignments.labels, ROWS));
    assert_ok(ALLOC(&arena, fit.assignments.scores, ROWS));
    for (size_t row = 0; row < ROWS; row++) {
        int32_t stretch = (row >= TINY_FROM) + (row >= NOISE_FROM);
        matrix_row(&rows, row)[0] = (float)(row + 1000 * (size_t)stretch);
        fit.assignments.labels[row] = stretch < 2 ? stretch : CLUSTER_NONE;
        fit.assignments.scores[row] = 1;
    }
    assert_ok(exemplars_learn(&(Run){0}, &arena, &rows, NULL, (float[]){10, 10}, &fit));
    assert_in_range(bundle_find(&fit.state, "exemplars.labels")->count, ROWS / 2, ROWS / 2 + 4);

    const float places[] = {-10, 4001, TINY_FROM + 1000, NOISE_FROM + 2000, -11};
    const int32_t expected[] = {0, 0, 1, CLUSTER_NONE, CLUSTER_NONE};
    Assignments assigned = {0};
    assert_ok(matrix_create(&arena, COUNT_OF(places), COLUMNS, &queries));
    for (size_t i = 0; i < COUNT_OF(places); i++)
        matrix_row(&queries, i)[0] = places[i];
    assert_ok(exemplars_assign(&(Run){0}, &arena, &fit.state, &queries, true, &assigned));
    assert_memory_equal(assigned.labels, expected, sizeof expected);
    assert_near(assigned.scores[0], 0.5, 1e-6);
    assert_ok(exemplars_assign(&(Run){0}, &arena, &fit.state, &queries, false, &assigned));
    assert_int_equal(assigned.labels[4], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_fit_is_kept_as_a_sample_that_misses_no_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
