#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/regression/lasso.h"
#include "kindred/regression/regression.h"
#include "support/unit.h"

/* The same numbers both ways, of which the first three columns drive the target. */
typedef struct {
    Matrix dense, sparse;
    double *targets;
    bool *used;
} Sample;

static Sample make_sample(Arena *arena, uint64_t seed, size_t rows, size_t columns, bool logistic,
                          double signal) {
    Random random = random_stream(seed, 0);
    Sample sample;
    Matrix *sparse = &sample.sparse;
    assert_ok(matrix_create(arena, rows, columns, &sample.dense));
    assert_ok(matrix_create(arena, rows, columns, sparse));
    assert_ok(ALLOC(arena, sparse->starts, rows + 1));
    assert_ok(ALLOC(arena, sparse->indices, rows * columns));
    assert_ok(ALLOC(arena, sample.targets, rows));
    assert_ok(ALLOC(arena, sample.used, rows));
    for (size_t row = 0, stored = 0; row < rows; row++) {
        float *x = matrix_row(&sample.dense, row);
        for (uint32_t j = 0; j < columns; j++)
            if (random_uniform(&random) < 0.4) {
                sparse->indices[stored] = j;
                sparse->values[stored++] = x[j] = (float)((1 + random_normal(&random)) * (1 + j % 7));
            }
        sparse->starts[row + 1] = stored;
        double value = signal * (2 * x[0] - x[1] + x[2] / 3) + random_normal(&random);
        sample.targets[row] = logistic ? value > 0.5 : value + 7;
        sample.used[row] = row % 5 != 0;
    }
    return sample;
}

/* At the optimum the residuals sum to zero, and their product with a standardised column is lambda, signed,
 * where its coefficient is not zero, and no more than that where it is. */
static void assert_optimal(const Sample *sample, bool logistic, const LassoFit *fit) {
    for (size_t j = 0; j < sample->dense.columns; j++) {
        double count = 0, sum = 0, squares = 0, residual_sum = 0, product = 0;
        for (size_t row = 0; row < sample->dense.rows; row++) {
            double x = matrix_row(&sample->dense, row)[j], fitted = fit->fitted[row],
                   used = sample->used[row];
            double residual = sample->targets[row] - (logistic ? 1 / (1 + exp(-fitted)) : fitted);
            count += used;
            sum += used * x;
            squares += used * x * x;
            residual_sum += used * residual;
            product += used * residual * x;
        }
        double slope = product / sqrt(squares * count - sum * sum), slack = 0.03 * fit->lambda + 1e-3;
        assert_near(residual_sum / count, 0, 1e-4);
        if (fit->coefficients[j] != 0)
            assert_near(slope, copysign(fit->lambda, fit->coefficients[j]), slack);
        else
            assert_true(fabs(slope) <= fit->lambda + slack);
    }
}

TEST(fits_are_optimal_and_sparse_agrees_with_dense) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        SCOPED(arena_free) Arena arena = {0};
        bool logistic = seed % 2;
        Sample sample =
            make_sample(&arena, seed, 100 + 40 * seed, seed < 4 ? 150 : 3 + 2 * seed, logistic, 1);
        LassoFit fits[2];
        for (size_t i = 0; i < 2; i++) {
            LassoProblem problem;
            assert_ok(lasso_problem(&arena, i ? &sample.sparse : &sample.dense, sample.targets, logistic,
                                    &problem));
            assert_ok(lasso_fit(&(Run){0}, &arena, &problem, sample.used, &fits[i]));
            assert_optimal(&sample, logistic, &fits[i]);
            assert_true(fits[i].coefficients[0] > 0 && fits[i].coefficients[1] < 0);
        }
        assert_near(fits[0].coefficients[0], fits[1].coefficients[0], 0.02 * fits[0].coefficients[0]);
    }
}

TEST(planted_effects_come_back_on_any_scale) {
    SCOPED(arena_free) Arena arena = {0};
    Sample sample = make_sample(&arena, 1, 4000, 10, false, 1);
    for (size_t row = 0; row < 4000; row++)
        sample.targets[row] *= 1e200;
    Regression regression;
    assert_ok(regression_fit(&(Run){0}, &arena, &sample.dense, sample.targets, false, &regression));
    assert_near(regression.coefficients[0] / 1e200, 2, 0.08);
    assert_near(regression.coefficients[1] / 1e200, -1, 0.05);
    assert_near(regression.intercept / 1e200, 7, 0.1);
    /* A column's variance is 0.64 times its scale squared, so the signal's is 5.76 against the noise's 1. */
    assert_near(regression.oos_r2, 5.76 / 6.76, 0.02);
    assert_true(regression.oos_r2 < regression.r2);
}

TEST(noise_explains_nothing_out_of_sample) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        SCOPED(arena_free) Arena arena = {0};
        Sample sample = make_sample(&arena, seed, 300, 400, seed % 2, 0);
        Regression regression;
        assert_ok(regression_fit(&(Run){0}, &arena, &sample.sparse, sample.targets, seed % 2, &regression));
        assert_near(regression.oos_r2, -0.05, 0.06);
    }
}

TEST(separable_classes_stay_finite) {
    SCOPED(arena_free) Arena arena = {0};
    int32_t labels[60];
    uint32_t chosen[60];
    double targets[60];
    for (uint32_t i = 0; i < 60; i++) {
        chosen[i] = i;
        labels[i] = i < 3 ? 2 : (int32_t)i % 2;
        targets[i] = i < 3;
    }
    Matrix memberships;
    Regression regression;
    assert_ok(regressors_from_clusters(&arena, &(Assignments){.labels = labels}, 4, false, chosen, 60,
                                       &memberships));
    assert_ok(regression_fit(&(Run){0}, &arena, &memberships, targets, true, &regression));
    assert_near(regression.oos_r2, 1, 0.02);
    assert_near(regression.coefficients[2], 15, 7);
    assert_true(regression.coefficients[3] == 0);
}

TEST(threads_change_nothing_and_cancelling_stops) {
    SCOPED(arena_free) Arena arena = {0};
    Sample sample = make_sample(&arena, 3, 300, 20, true, 1);
    RunControl control = {0};
    Run run = {.control = &control};
    Regression alone, shared;
    assert_ok(regression_fit(&run, &arena, &sample.dense, sample.targets, true, &alone));
    assert_ok(pool_create(4, &run.pool));
    assert_ok(regression_fit(&run, &arena, &sample.dense, sample.targets, true, &shared));
    assert_true(alone.oos_r2 == shared.oos_r2);
    control.cancelled = true;
    assert_int_equal(regression_fit(&run, &arena, &sample.dense, sample.targets, true, &shared),
                     STATUS_CANCELLED);
    pool_destroy(run.pool);
}

TEST(hopeless_targets_are_refused) {
    SCOPED(arena_free) Arena arena = {0};
    double targets[12] = {0};
    Matrix matrix;
    Regression regression;
    assert_ok(matrix_create(&arena, 12, 2, &matrix));
    assert_fails(regression_fit(&(Run){0}, &arena, &matrix, targets, false, &regression), "constant_target");
    targets[0] = 1;
    assert_fails(regression_fit(&(Run){0}, &arena, &matrix, targets, true, &regression), "class_too_small");
    assert_ok(regression_fit(&(Run){0}, &arena, &matrix, targets, false, &regression));
    assert_near(regression.r2, 0, 1e-12);
    matrix.rows = 9;
    assert_fails(regression_fit(&(Run){0}, &arena, &matrix, targets, false, &regression),
                 "too_few_documents");
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fits_are_optimal_and_sparse_agrees_with_dense),
        cmocka_unit_test(planted_effects_come_back_on_any_scale),
        cmocka_unit_test(noise_explains_nothing_out_of_sample),
        cmocka_unit_test(separable_classes_stay_finite),
        cmocka_unit_test(threads_change_nothing_and_cancelling_stops),
        cmocka_unit_test(hopeless_targets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
