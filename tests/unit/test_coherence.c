#include "kindred/metrics/coherence.h"
#include "support/unit.h"

/* Rows {0 1 2}, {0 1}, {2 3}, {3}. */
static const Matrix counts = {.rows = 4,
                              .columns = 5,
                              .values = (float[]){1, 5, 1, 2, 1, 1, 1, 3},
                              .starts = (size_t[]){0, 3, 5, 7, 8},
                              .indices = (uint32_t[]){0, 1, 2, 0, 1, 2, 3, 3}};

TEST(npmi_is_one_zero_and_minus_one_at_its_landmarks) {
    const TermIds lists[] = {
        {(uint32_t[]){1, 0}, 2},    /* always together */
        {(uint32_t[]){0, 2}, 2},    /* independent */
        {(uint32_t[]){0, 3}, 2},    /* never together */
        {(uint32_t[]){2, 0, 1}, 3}, /* 0, 0 and 1 */
        {(uint32_t[]){4}, 1},
    };
    double coherences[5], mean;
    assert_ok(coherence_npmi(&(Run){0}, &counts, lists, 5, coherences, &mean));
    assert_near(coherences[0], 1, 1e-12);
    assert_near(coherences[1], 0, 1e-12);
    assert_near(coherences[2], -1, 1e-12);
    assert_near(coherences[3], 1.0 / 3, 1e-12);
    assert_true(isnan(coherences[4]));
    assert_near(mean, 1.0 / 12, 1e-12);
}

TEST(npmi_follows_its_formula_between_them) {
    Matrix three = counts;
    three.rows = 3;
    double coherence, mean;
    assert_ok(coherence_npmi(&(Run){0}, &three, &(TermIds){(uint32_t[]){2, 3}, 2}, 1, &coherence, &mean));
    assert_near(coherence, log(1.5) / log(3), 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npmi_is_one_zero_and_minus_one_at_its_landmarks),
        cmocka_unit_test(npmi_follows_its_formula_between_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
