/* Two-way splits, against plain arithmetic. */
#include "cluster/kmeans/bisect.h"
#include "kindred/linalg/vector.h"
#include "support/unit.h"

enum { MOST_ROWS = 20000 };

static Arena arena;
static uint32_t odd_rows[MOST_ROWS];
static bool taken[MOST_ROWS];

/* Only the odd rows are split; the others would spoil the answer if they were read. */
static Matrix noise(size_t count, size_t columns, uint64_t seed) {
    Matrix matrix;
    Random random = {seed};
    assert_ok(matrix_create(&arena, 2 * count, columns, &matrix));
    for (size_t i = 0; i < matrix_stored(&matrix); i++)
        matrix.values[i] = i / columns % 2 ? (float)random_normal(&random) : 1e6F;
    for (uint32_t i = 0; i < count; i++)
        odd_rows[i] = 2 * i + 1;
    return matrix;
}

static Split split_of(const Matrix *matrix, bool angular, size_t passes, uint64_t seed) {
    Split split;
    BisectParams plan = {matrix, angular, 3, passes};
    assert_ok(bisect_rows(&(Run){0}, &plan, odd_rows, matrix->rows / 2, (Random){seed}, taken, &split));
    return split;
}

static Split by_arithmetic(const Matrix *dense, bool angular) {
    double sizes[2] = {0}, lengths[3] = {0}, apart = 0;
    for (size_t i = 0; i < dense->rows / 2; i++)
        sizes[taken[i]]++;
    for (size_t column = 0; column < dense->columns; column++) {
        double sums[2] = {0};
        for (size_t i = 0; i < dense->rows / 2; i++)
            sums[taken[i]] += matrix_row(dense, odd_rows[i])[column];
        apart += pow(sums[0] / sizes[0] - sums[1] / sizes[1], 2);
        for (size_t side = 0; side < 3; side++)
            lengths[side] += pow(side < 2 ? sums[side] : sums[0] + sums[1], 2);
    }
    double spread = apart * sizes[0] * sizes[1] / (sizes[0] + sizes[1]);
    double by_angle = 2 * (sqrt(lengths[0]) + sqrt(lengths[1]) - sqrt(lengths[2]));
    return (Split){(size_t)sizes[1], angular ? by_angle : spread, spread};
}

TEST(a_split_reports_what_its_sides_gain) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        bool angular = seed % 2;
        Matrix dense = noise(2 + seed * seed * 17, 2 + seed * 5 % 23, seed), given;
        if (angular)
            assert_ok(matrix_normalize_rows(&(Run){0}, &dense));
        given = dense;
        if (seed % 4 < 2)
            assert_ok(matrix_sparsify(&arena, &dense, &given));
        Split split = split_of(&given, angular, 20, seed), expected = by_arithmetic(&dense, angular);
        assert_int_equal(split.taken, expected.taken);
        assert_near(split.gain / expected.gain, 1, 1e-9);
        assert_near(split.spread / expected.spread, 1, 1e-9);
    }
}

TEST(a_normal_column_far_from_zero_loses_two_over_pi_of_its_variance) {
    Matrix matrix = noise(MOST_ROWS, 1, 1);
    for (size_t i = 0; i < MOST_ROWS; i++)
        matrix.values[odd_rows[i]] += 1e5F;
    assert_near(split_of(&matrix, false, 20, 0).gain / MOST_ROWS, 2 / M_PI, 0.02);
}

TEST(a_far_row_that_the_sample_missed_is_split_off) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        Matrix matrix = noise(MOST_ROWS, 3, seed);
        matrix_row(&matrix, odd_rows[77])[2] = 500;
        assert_int_equal(split_of(&matrix, false, 20, seed).taken, 1);
        assert_true(taken[77]);
    }
}

TEST(equal_rows_stay_together_however_soon_the_moves_stop) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        size_t distinct = 1 + seed;
        Matrix matrix = noise(200, 5, seed);
        for (size_t i = distinct; i < 200; i++)
            memcpy(matrix_row(&matrix, odd_rows[i]), matrix_row(&matrix, odd_rows[i % distinct]),
                   5 * sizeof(float));
        Split split = split_of(&matrix, false, 1, seed);
        assert_int_equal(split.taken > 0, distinct > 1);
        for (size_t i = distinct; split.taken && i < 200; i++)
            assert_int_equal(taken[i], taken[i % distinct]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_reports_what_its_sides_gain),
        cmocka_unit_test(a_normal_column_far_from_zero_loses_two_over_pi_of_its_variance),
        cmocka_unit_test(a_far_row_that_the_sample_missed_is_split_off),
        cmocka_unit_test(equal_rows_stay_together_however_soon_the_moves_stop),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
