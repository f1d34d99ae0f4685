/* Distance kernels, metrics and the k-means engine, against plain arithmetic in double. */
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/agreement.h"
#include "kindred/metrics/silhouette.h"
#include "kindred/metrics/sums_of_squares.h"
#include "support/unit.h"

static Arena arena;
static const Run RUN;

/* Row r lies about the point r % groups; about half of the values are zero. */
static Matrix grouped_rows(size_t rows, size_t columns, size_t groups, double noise) {
    Matrix matrix;
    assert_ok(matrix_create(&arena, rows, columns, &matrix));
    Random random = {1};
    for (size_t row = 0; row < rows; row++) {
        Random group = random_stream(2, row % groups);
        for (size_t column = 0; column < columns; column++) {
            double value = random_normal(&group) + noise * random_normal(&random);
            matrix_row(&matrix, row)[column] = columns < 8 || random_below(&group, 2) ? (float)value : 0;
        }
    }
    return matrix;
}

static Matrix sparse_copy(const Matrix *dense) {
    Matrix sparse;
    assert_ok(matrix_sparsify(&arena, dense, &sparse));
    return sparse;
}

static double squared_distance(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    return sum;
}

static Kmeans fitted(const Run *run, const Matrix *matrix, size_t k, bool angular, KmeansParams params) {
    Kmeans kmeans;
    assert_ok(kmeans_fit(run, &arena, matrix, k, angular, &params, &kmeans));
    return kmeans;
}

static double agreement_with_groups(const int32_t *labels, size_t rows, size_t k, size_t groups) {
    int32_t *truth;
    Agreement agreement;
    assert_ok(ALLOC(&arena, truth, rows));
    for (size_t row = 0; row < rows; row++)
        truth[row] = (int32_t)(row % groups);
    assert_ok(agreement_measure(&arena, labels, k, truth, groups, rows, &agreement));
    return agreement.ari;
}

TEST(every_layout_finds_the_nearest_centre) {
    for (size_t columns = 1; columns < 200; columns = columns * 3 + 2) {
        Matrix dense = grouped_rows(301, columns, 39, 0.5), points = grouped_rows(39, columns, 39, 0);
        Matrix forms[] = {dense, sparse_copy(&dense)};
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            Centers centers;
            int32_t labels[301];
            float distances[301];
            assert_ok(centers_from(&arena, &forms[form], &points, &centers));
            assert_ok(centers_nearest(&RUN, &centers, &forms[form], labels, distances));
            for (size_t row = 0; row < dense.rows; row++) {
                double least = INFINITY;
                for (size_t i = 0; i < points.rows; i++)
                    least = fmin(least,
                                 squared_distance(matrix_row(&dense, row), matrix_row(&points, i), columns));
                assert_near(distances[row], least, 1e-4);
                assert_near(
                    squared_distance(matrix_row(&dense, row), matrix_row(&points, labels[row]), columns),
                    least, 1e-4);
            }
        }
    }
}

TEST(a_shifted_sparse_product_is_the_dense_one) {
    Matrix dense = grouped_rows(40, 21, 40, 1), b = grouped_rows(21, 5, 21, 1), expected, found;
    Matrix sparse = sparse_copy(&dense), turned, back, loaded;
    assert_ok(matrix_transpose(&arena, &sparse, &turned));
    assert_ok(matrix_transpose(&arena, &turned, &back));
    back.shift = b.values;
    Bundle bundle = {.arena = &arena};
    assert_ok(matrix_save(&back, "m", &bundle));
    assert_ok(matrix_load(&bundle, "m", &loaded));
    for (size_t row = 0; row < dense.rows; row++)
        vector_add_scaled(matrix_row(&dense, row), -1, b.values, dense.columns);
    assert_ok(matrix_create(&arena, 40, 5, &expected));
    assert_ok(matrix_create(&arena, 40, 5, &found));
    assert_ok(matrix_multiply(&RUN, &dense, &b, &expected));
    assert_ok(matrix_multiply(&RUN, &loaded, &b, &found));
    assert_true(vector_dot(expected.values, expected.values, 200) > 1);
    assert_near(squared_distance(expected.values, found.values, 200), 0, 1e-7);
}

TEST(agreement_has_the_published_figures) {
    Agreement found;
    assert_ok(
        agreement_measure(&arena, (int32_t[]){0, 0, 1, 1, -1}, 2, (int32_t[]){0, 1, 1, 1, 0}, 2, 5, &found));
    assert_near(found.mutual_information, 0.21576155433883565, 1e-12);
    assert_near(found.nmi, 0.3437110184854508, 1e-12);
    assert_near(found.ari, 0, 1e-12);
    assert_near(found.purity, 0.75, 0);
    assert_int_equal(found.cell_count, 3);
    assert_ok(agreement_measure(&arena, (int32_t[]){0, 0, 1, 1}, 2, (int32_t[]){1, 1, 0, 0}, 2, 4, &found));
    assert_near(found.mutual_information, M_LN2, 1e-12);
    assert_near(found.nmi + found.ari, 2, 0);
    assert_ok(agreement_measure(&arena, (int32_t[]){0}, 1, (int32_t[]){-1}, 0, 1, &found));
    assert_true(isnan(found.nmi));
}

TEST(three_points_have_the_known_silhouettes_and_scatter) {
    Matrix points = {4, 1, (float[]){0, 0.1F, 77, 1}};
    int32_t labels[] = {0, 0, -1, 2};
    Silhouettes found;
    assert_ok(silhouettes_measure(&RUN, &arena, &points, labels, 3, SILHOUETTE_ALL, &found));
    assert_memory_equal(found.rows, ((uint32_t[]){0, 1, 3}), 3 * sizeof(uint32_t));
    assert_near(found.values[0], 0.9, 1e-6);
    assert_near(found.values[1], 0.8 / 0.9, 1e-6);
    assert_near(found.values[2], 0, 0);
    Scatter scatter;
    assert_ok(scatter_measure(&RUN, &arena, &points, labels, 3, &scatter));
    assert_near(scatter.within_ss, 0.005, 1e-8);
    assert_near(scatter.between_ss_ratio, 1 - 0.005 / (1.01 - 1.21 / 3), 1e-7);
}

static double plain_silhouette(const Matrix *dense, const int32_t *labels, const Silhouettes *sample,
                               size_t row) {
    double sums[4] = {0}, counts[4] = {0}, other = INFINITY;
    for (size_t i = 0; i < sample->count; i++) {
        size_t mate = sample->rows[i];
        sums[labels[mate]] +=
            sqrt(squared_distance(matrix_row(dense, row), matrix_row(dense, mate), dense->columns));
        counts[labels[mate]] += mate != row;
    }
    for (int32_t cluster = 0; cluster < 4; cluster++)
        if (cluster != labels[row])
            other = fmin(other, sums[cluster] / counts[cluster]);
    double own = sums[labels[row]] / counts[labels[row]];
    return (other - own) / fmax(own, other);
}

TEST(sampled_silhouettes_follow_the_definition) {
    int32_t labels[400];
    for (size_t row = 0; row < COUNT_OF(labels); row++)
        labels[row] = (int32_t)(row % 5) - 1;
    for (size_t columns = 9; columns < 100; columns += 60) {
        Matrix dense = grouped_rows(COUNT_OF(labels), columns, 10, 0.7),
               forms[] = {dense, sparse_copy(&dense)};
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            Silhouettes found;
            assert_ok(silhouettes_measure(&RUN, &arena, &forms[form], labels, 4, 290, &found));
            assert_int_equal(found.count, 290);
            for (size_t i = 0; i < found.count; i += 3)
                assert_near(found.values[i], plain_silhouette(&dense, labels, &found, found.rows[i]), 1e-5);
        }
    }
}

/* So many clusters that the sums are taken in two bands. Pairs lie 1 apart, and 10 from the next pair. */
TEST(silhouettes_of_very_many_clusters_follow_from_arithmetic) {
    enum { ROWS = 3300 };
    static int32_t labels[ROWS];
    static float values[ROWS];
    for (int32_t row = 0; row < ROWS; row++) {
        labels[row] = row / 2 * 7 % (ROWS / 2);
        values[row] = (float)(5 * row - 4 * (row % 2));
    }
    Silhouettes found;
    assert_ok(silhouettes_measure(&RUN, &arena, &(Matrix){ROWS, 1, values}, labels, ROWS / 2, ROWS, &found));
    for (size_t row = 1; row + 1 < ROWS; row++)
        assert_near(found.values[row], 1 - 1 / 9.5, 1e-6);
}

static void assert_no_move_gains(const Matrix *dense, const Kmeans *kmeans) {
    Scatter scatter;
    assert_ok(scatter_measure(&RUN, &arena, dense, kmeans->labels, kmeans->centers.count, &scatter));
    assert_near(kmeans->objective / scatter.within_ss, 1, 1e-5);
    for (size_t row = 0; row < dense->rows; row++) {
        double leaving = 0, joining = INFINITY;
        for (size_t cluster = 0; cluster < kmeans->centers.count; cluster++) {
            double size = scatter.sizes[cluster];
            double distance =
                squared_distance(matrix_row(dense, row), matrix_row(&scatter.means, cluster), dense->columns);
            if ((int32_t)cluster == kmeans->labels[row])
                leaving = distance * size / fmax(size - 1, 1);
            else
                joining = fmin(joining, distance * size / (size + 1));
        }
        assert_true(leaving <= joining * (1 + 1e-3));
    }
}

TEST(no_single_move_improves_a_finished_fit) {
    Matrix dense = grouped_rows(1500, 12, 5, 2), forms[] = {dense, sparse_copy(&dense)};
    KmeansParams params = {.restarts = 1, .max_iterations = 300, .tolerance = 0};
    for (size_t i = 0; i < 6; i++) {
        params.init = (int)(i / 2);
        Kmeans kmeans = fitted(&RUN, &forms[i % 2], 7, false, params);
        assert_no_move_gains(&dense, &kmeans);
    }
}

TEST(shortlists_do_not_end_a_fit_early) {
    Matrix matrix = grouped_rows(1500, 128, 10, 2);
    KmeansParams params = {.restarts = 1, .max_iterations = 300, .tolerance = 0};
    Kmeans kmeans = fitted(&RUN, &matrix, 30, false, params);
    assert_no_move_gains(&matrix, &kmeans);
}

TEST(relocating_mends_a_poor_start) {
    Matrix dense = grouped_rows(1200, 60, 40, 0.3), unit;
    assert_ok(matrix_unit_rows(&RUN, &arena, &dense, &unit));
    Matrix forms[] = {unit, sparse_copy(&unit)};
    for (size_t i = 0; i < 4; i++) {
        KmeansParams params = {1, 300, 0, KMEANS_INIT_RANDOM, 0};
        assert_true(
            agreement_with_groups(fitted(&RUN, &forms[i % 2], 40, i / 2, params).labels, 1200, 40, 40) < 1);
        params.patience = 2;
        assert_near(
            agreement_with_groups(fitted(&RUN, &forms[i % 2], 40, i / 2, params).labels, 1200, 40, 40), 1, 0);
    }
}

TEST(a_large_offset_changes_no_cluster) {
    for (size_t columns = 4; columns < 100; columns += 60) {
        size_t k = columns < CENTERS_WIDE_FROM ? 6 : 40;
        Matrix matrix = grouped_rows(600, columns, k, 0.05);
        for (size_t i = 0; i < matrix_stored(&matrix); i++)
            matrix.values[i] += 20000;
        assert_near(
            agreement_with_groups(fitted(&RUN, &matrix, k, false, kmeans_defaults()).labels, 600, k, k), 1,
            0);
    }
}

TEST(copies_leave_spare_clusters_empty) {
    Matrix dense = grouped_rows(17, 50, 9, 0), forms[] = {dense, sparse_copy(&dense)};
    KmeansParams params = kmeans_defaults();
    for (size_t i = 0; i < 12; i++) {
        params.init = (int)(i % 3);
        size_t k = i < 6 ? 10 : 40;
        Kmeans kmeans = fitted(&RUN, &forms[i % 2], k, false, params);
        assert_near(agreement_with_groups(kmeans.labels, 17, k, 9), 1, 0);
        assert_near(kmeans.objective, 0, 1e-9);
    }
}

TEST(a_far_row_that_the_sample_missed_gets_its_centre_on_any_threads) {
    enum { ROWS = 70000 };
    Matrix dense = grouped_rows(ROWS, 4, 3, 0.2);
    matrix_row(&dense, 1)[0] = 300;
    Matrix forms[] = {dense, sparse_copy(&dense)};
    Pool *pool;
    assert_ok(pool_create(3, &pool));
    for (size_t i = 0; i < 4; i++) {
        KmeansParams params = kmeans_defaults();
        params.restarts = 2;
        Kmeans one = fitted(&(Run){.seed = i}, &forms[i % 2], 4, false, params);
        Kmeans many = fitted(&(Run){.seed = i, .pool = pool}, &forms[i % 2], 4, false, params);
        assert_near(one.distances[1], 0, 1e-3);
        assert_memory_equal(one.distances, many.distances, ROWS * sizeof(float));
    }
    pool_destroy(pool);
}

TEST(least_effort_finds_the_groups_and_a_far_row_on_any_threads) {
    enum { ROWS = 40000, GROUPS = 5, COLUMNS = 9 };
    Matrix matrix = grouped_rows(ROWS, COLUMNS, GROUPS, 0.1);
    KmeansParams params = kmeans_defaults();
    params.effort = KMEANS_EFFORT_LEAST;
    Pool *pool;
    assert_ok(pool_create(3, &pool));
    Kmeans one = fitted(&RUN, &matrix, GROUPS, false, params);
    Kmeans many = fitted(&(Run){.pool = pool}, &matrix, GROUPS, false, params);
    pool_destroy(pool);
    assert_near(agreement_with_groups(one.labels, ROWS, GROUPS, GROUPS), 1, 0);
    assert_memory_equal(one.distances, many.distances, ROWS * sizeof(float));
    for (size_t row = 0; row < ROWS; row += 97) {
        float center[COLUMNS];
        centers_get(&one.centers, one.labels[row], center);
        assert_near(one.distances[row], squared_distance(matrix_row(&matrix, row), center, COLUMNS), 1e-5);
    }
    matrix_row(&matrix, 1)[0] = 300;
    for (size_t seed = 0; seed < 6; seed++)
        assert_near(fitted(&(Run){.seed = seed}, &matrix, GROUPS + 1, false, params).distances[1], 0, 1e-3);
}

TEST(the_least_of_a_line_is_its_first_on_a_tie) {
    Random random = {5};
    for (size_t trial = 0; trial < 200; trial++) {
        size_t k = 1 + random_below(&random, 70), count = 1 + random_below(&random, CENTERS_BLOCK);
        Centers centers;
        float *lines, least[CENTERS_BLOCK];
        int32_t nearest[CENTERS_BLOCK];
        assert_ok(centers_create(&arena, &(Matrix){0, 1}, k, &centers));
        assert_ok(ALLOC(&arena, lines, centers_block_size(&centers)));
        for (size_t i = 0; i < count * centers.stride; i++)
            lines[i] = i % centers.stride < k ? (float)random_below(&random, 20) : INFINITY;
        centers_least(&centers, lines, count, least, nearest);
        for (size_t i = 0; i < count; i++, lines += centers.stride) {
            size_t first = 0;
            for (size_t center = 1; center < k; center++)
                first = lines[center] < lines[first] ? center : first;
            assert_int_equal(nearest[i], first);
            assert_near(least[i], lines[first], 0);
        }
    }
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_finds_the_nearest_centre),
        cmocka_unit_test(a_shifted_sparse_product_is_the_dense_one),
        cmocka_unit_test(agreement_has_the_published_figures),
        cmocka_unit_test(three_points_have_the_known_silhouettes_and_scatter),
        cmocka_unit_test(sampled_silhouettes_follow_the_definition),
        cmocka_unit_test(silhouettes_of_very_many_clusters_follow_from_arithmetic),
        cmocka_unit_test(no_single_move_improves_a_finished_fit),
        cmocka_unit_test(shortlists_do_not_end_a_fit_early),
        cmocka_unit_test(relocating_mends_a_poor_start),
        cmocka_unit_test(a_large_offset_changes_no_cluster),
        cmocka_unit_test(copies_leave_spare_clusters_empty),
        cmocka_unit_test(a_far_row_that_the_sample_missed_gets_its_centre_on_any_threads),
        cmocka_unit_test(least_effort_finds_the_groups_and_a_far_row_on_any_threads),
        cmocka_unit_test(the_least_of_a_line_is_its_first_on_a_tie),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
