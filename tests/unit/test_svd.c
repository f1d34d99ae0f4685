/* The SVD against LAPACK, and products and neighbours against plain loops. */
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/linalg/knn_graph.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/product_chain.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "support/unit.h"

#include <lapacke.h>

static const Run RUN = {0};

typedef struct {
    Matrix dense, sparse;
} Twins;

/* The same entries both ways, none negative. The first columns are the heaviest. */
static Twins random_twins(Arena *arena, size_t rows, size_t columns, double density) {
    Random random = random_stream(rows, columns);
    Twins twins = {.sparse = {rows, columns}};
    assert_ok(matrix_create(arena, rows, columns, &twins.dense));
    assert_ok(ALLOC(arena, twins.sparse.starts, rows + 1));
    assert_ok(ALLOC(arena, twins.sparse.indices, rows * columns));
    assert_ok(ALLOC(arena, twins.sparse.values, rows * columns));
    for (size_t row = 0, next = 0; row < rows; twins.sparse.starts[++row] = next)
        for (uint32_t column = 0; column < columns; column++)
            if (random_uniform(&random) < density) {
                float value = (float)((0.1 + random_uniform(&random)) * 10 / (1 + column));
                matrix_row(&twins.dense, row)[column] = twins.sparse.values[next] = value;
                twins.sparse.indices[next++] = column;
            }
    return twins;
}

static void assert_matches_lapack(Arena *arena, const Matrix *matrix, const Matrix *dense,
                                  size_t dimensions) {
    int rows = (int)dense->rows, columns = (int)dense->columns;
    float *copy, *values, *right, *spare;
    assert_ok(COPY(arena, copy, dense->values, matrix_stored(dense)));
    assert_ok(ALLOC(arena, values, columns));
    assert_ok(ALLOC(arena, spare, columns));
    assert_ok(ALLOC(arena, right, columns * columns));
    assert_int_equal(LAPACKE_sgesvd(LAPACK_ROW_MAJOR, 'N', 'S', rows, columns, copy, columns, values, NULL, 1,
                                    right, columns, spare),
                     0);
    Svd svd;
    Matrix projected;
    assert_ok(svd_fit(&RUN, arena, matrix, dimensions, SVD_ITERATIONS, &svd));
    assert_ok(svd_project(&RUN, arena, matrix, &svd.components, &projected));
    for (size_t i = 0; i < dimensions; i++) {
        double cosine = 0, square = 0;
        for (int column = 0; column < columns; column++)
            cosine += right[i * columns + column] * matrix_row(&svd.components, column)[i];
        for (int row = 0; row < rows; row++)
            square += pow(matrix_row(&projected, row)[i], 2);
        assert_near(svd.singular_values[i] / values[i], 1, 1e-3);
        assert_near(sqrt(square) / values[i], 1, 1e-3);
        assert_near(fabs(cosine), 1, 1e-3);
    }
}

TEST(tall_and_wide_matrices_match_lapack) {
    SCOPED(arena_free) Arena arena = {0};
    const size_t shapes[][2] = {{700, 60}, {40, 300}, {50, 5}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Twins twins = random_twins(&arena, shapes[i][0], shapes[i][1], 0.3);
        assert_matches_lapack(&arena, &twins.dense, &twins.dense, 5);
        assert_matches_lapack(&arena, &twins.sparse, &twins.dense, 5);
    }
}

TEST(a_shift_counts_as_if_it_were_filled_in) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 300, 50, 0.3);
    assert_ok(ALLOC(&arena, twins.sparse.shift, 50));
    for (size_t column = 0; column < 50; column++)
        twins.sparse.shift[column] = 2.0F / (float)(1 + column);
    for (size_t row = 0; row < 300; row++)
        vector_add_scaled(matrix_row(&twins.dense, row), -1, twins.sparse.shift, 50);
    assert_matches_lapack(&arena, &twins.sparse, &twins.dense, 5);
}

TEST(components_beyond_the_rank_are_zero) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix line = {3, 2, (float[]){-3, -4, -6, -8, 6, 8}}, nothing = {2, 2, (float[4]){0}};
    Svd svd;
    assert_ok(svd_fit(&RUN, &arena, &line, 3, SVD_ITERATIONS, &svd));
    const float expected[] = {0.6F, 0, 0, 0.8F, 0, 0};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(svd.components.values[i], expected[i], 1e-6);
    assert_near(svd.singular_values[0], 15, 1e-4);
    assert_ok(svd_fit(&RUN, &arena, &nothing, 1, SVD_ITERATIONS, &svd));
    assert_near(svd.singular_values[0], 0, 0);
    assert_near(svd.components.values[0], 0, 0);
}

TEST(the_thread_count_changes_no_bit) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 2500, 80, 0.1);
    Run pooled = {0};
    Svd alone, together;
    assert_ok(pool_create(4, &pooled.pool));
    assert_ok(svd_fit(&RUN, &arena, &twins.sparse, 10, 2, &alone));
    assert_ok(svd_fit(&pooled, &arena, &twins.sparse, 10, 2, &together));
    pool_destroy(pooled.pool);
    assert_memory_equal(alone.components.values, together.components.values, 800 * sizeof(float));
}

TEST(rows_combine_at_every_width) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 6, 9, 0.5);
    for (size_t width = 1; width < 150; width += 7) {
        Matrix table = random_twins(&arena, 9, width, 1).dense;
        for (size_t row = 0; row < 6; row++) {
            float dense[150], sparse[150];
            row_times_table(matrix_entries(&twins.dense, row), &table, dense);
            row_times_table(matrix_entries(&twins.sparse, row), &table, sparse);
            for (size_t column = 0; column < width; column++) {
                double sum = 0;
                for (size_t i = 0; i < 9; i++)
                    sum += matrix_row(&twins.dense, row)[i] * matrix_row(&table, i)[column];
                assert_near(dense[column], sum, 1e-3);
                assert_near(sparse[column], sum, 1e-3);
            }
        }
    }
}

/* The neighbours are right if no other row is nearer than the farthest of them. */
static void assert_nearest(const Matrix *dense, const Matrix *graph, size_t count) {
    for (size_t row = 0; row < dense->rows; row += 7) {
        Entries found = sparse_entries(graph, row);
        float farthest = found.count == count ? vector_least(found.values, count) : 0;
        size_t next = 0;
        for (size_t other = 0; other < dense->rows; other++) {
            float similarity = row_dot(dense, row, matrix_row(dense, other));
            if (next < found.count && found.indices[next] == other) {
                assert_int_not_equal(other, row);
                assert_near(found.values[next++], similarity, 1e-5);
            } else {
                assert_true(other == row || similarity <= farthest + 1e-5);
            }
        }
        assert_int_equal(next, found.count);
    }
}

TEST(neighbours_are_the_nearest_rows) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 1100, 100, 0.03);
    Matrix graph;
    assert_ok(matrix_normalize_rows(&RUN, &twins.dense));
    assert_ok(matrix_normalize_rows(&RUN, &twins.sparse));
    assert_ok(knn_graph_build(&RUN, &arena, &twins.dense, 10, &graph));
    assert_nearest(&twins.dense, &graph, 10);
    assert_ok(knn_graph_build(&RUN, &arena, &twins.sparse, 10, &graph));
    assert_nearest(&twins.dense, &graph, 10);
}

TEST(a_column_that_every_row_holds_is_searched_around_the_row) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 3000, 1, 1);
    for (size_t row = 0; row < 3000; row++)
        twins.sparse.values[row] = (float)(row + 1);
    Matrix graph;
    assert_ok(knn_graph_build(&RUN, &arena, &twins.sparse, 2, &graph));
    const uint32_t expected[][3] = {{0, 1022, 1023}, {1500, 2010, 2011}, {2999, 2997, 2998}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(sparse_entries(&graph, expected[i][0]).indices, expected[i] + 1,
                            2 * sizeof(uint32_t));
}

TEST(of_equal_neighbours_the_first_are_kept) {
    SCOPED(arena_free) Arena arena = {0};
    Twins twins = random_twins(&arena, 300, 1, 1);
    for (size_t row = 0; row < 300; row++)
        twins.sparse.values[row] = row % 100 == 99 ? 2 : 1;
    Matrix graph;
    assert_ok(knn_graph_build(&RUN, &arena, &twins.sparse, 6, &graph));
    assert_int_equal(sparse_entries(&graph, 1).count, 6);
    assert_memory_equal(sparse_entries(&graph, 1).indices, ((uint32_t[]){0, 2, 3, 99, 199, 299}),
                        6 * sizeof(uint32_t));
}

TEST(an_unordered_reduction_of_full_rank_keeps_every_product) {
    const size_t shapes[][3] = {{5, 40, 16}, {2000, 10, 96}, {400, 30, 32}, {30, 500, 48}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        SCOPED(arena_free) Arena arena = {0};
        Twins twins = random_twins(&arena, shapes[i][0], shapes[i][1], 0.3);
        Matrix transposed, reduced;
        assert_ok(matrix_normalize_rows(&RUN, &twins.dense));
        assert_ok(matrix_normalize_rows(&RUN, &twins.sparse));
        assert_ok(matrix_transpose(&arena, &twins.sparse, &transposed));
        assert_ok(svd_reduce_unordered(&RUN, &arena, &twins.sparse, &transposed, shapes[i][2], 3, &reduced));
        for (size_t a = 0; a < reduced.rows; a++)
            for (size_t b = 0; b < 5; b++)
                assert_near(row_dot(&reduced, a, matrix_row(&reduced, b)),
                            row_dot(&twins.dense, a, matrix_row(&twins.dense, b)), 2e-3);
    }
}

TEST(a_chain_is_its_products_one_by_one) {
    SCOPED(arena_free) Arena arena = {0};
    Run pooled = RUN;
    assert_ok(pool_create(3, &pooled.pool));
    Twins twins = random_twins(&arena, 2500, 70, 0.1);
    Matrix table = random_twins(&arena, 70, 37, 1).dense, transposed, between, expected;
    assert_ok(matrix_transpose_parallel(&pooled, &arena, &twins.sparse, &transposed));
    assert_ok(matrix_create(&arena, 2500, 37, &between));
    assert_ok(matrix_create(&arena, 70, 37, &expected));
    assert_ok(matrix_multiply(&RUN, &twins.dense, &table, &between));
    dense_multiply(70, 37, 2500, 1, (Operand){twins.dense.values, 70, true}, (Operand){between.values, 37}, 0,
                   expected.values, 37);
    assert_ok(product_chain(&pooled, (const Matrix *[]){&twins.sparse, &transposed}, 2, &table, &table));
    pool_destroy(pooled.pool);
    for (size_t i = 0; i < matrix_stored(&table); i++)
        assert_near(table.values[i], expected.values[i], 1e-2);
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tall_and_wide_matrices_match_lapack),
        cmocka_unit_test(a_shift_counts_as_if_it_were_filled_in),
        cmocka_unit_test(components_beyond_the_rank_are_zero),
        cmocka_unit_test(the_thread_count_changes_no_bit),
        cmocka_unit_test(rows_combine_at_every_width),
        cmocka_unit_test(neighbours_are_the_nearest_rows),
        cmocka_unit_test(of_equal_neighbours_the_first_are_kept),
        cmocka_unit_test(an_unordered_reduction_of_full_rank_keeps_every_product),
        cmocka_unit_test(a_chain_is_its_products_one_by_one),
        cmocka_unit_test(a_column_that_every_row_holds_is_searched_around_the_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
