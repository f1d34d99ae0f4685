/* Sums of groups of rows, and the classifier that is made of them, against plain loops. */
#include "cluster/themes/classifier.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/linalg/row_groups.h"
#include "kindred/linalg/vector.h"
#include "support/unit.h"

enum { ROWS = 400, COLUMNS = 90 };

/* Low columns are common and high ones rare. */
static Matrix random_counts(Arena *arena, Random *random, Matrix *dense) {
    Matrix sparse;
    assert_ok(matrix_create(arena, ROWS, COLUMNS, dense));
    for (size_t row = 0; row < ROWS; row++)
        for (size_t word = random_below(random, 7); word > 0; word--)
            matrix_row(dense, row)[random_below(random, 1 + random_below(random, COLUMNS))]++;
    assert_ok(matrix_sparsify(arena, dense, &sparse));
    return sparse;
}

static void add_counts(UNUSED const void *context, Entries row, float *sums) {
    for (size_t i = 0; i < row.count; i++)
        sums[row.indices[i]] += row.values[i];
}

TEST(group_sums_are_those_of_a_plain_loop) {
    Run run = {0};
    assert_ok(pool_create(3, &run.pool));
    for (uint64_t seed = 0; seed < 30; seed++) {
        SCOPED(arena_free) Arena arena = {0};
        Random random = random_stream(seed, 0);
        Matrix dense, sums, expected, counts = random_counts(&arena, &random, &dense);
        size_t k = 1 + random_below(&random, 40), count = random_below(&random, ROWS);
        uint32_t rows[ROWS];
        int32_t labels[ROWS];
        Grouping groups;
        assert_ok(matrix_create(&arena, k, COLUMNS, &expected));
        for (size_t i = 0; i < count; i++) {
            rows[i] = (uint32_t)random_below(&random, ROWS);
            labels[i] = (int32_t)random_below(&random, k + 1) - 1;
            if (labels[i] >= 0)
                row_add_scaled(&dense, rows[i], 1, matrix_row(&expected, (size_t)labels[i]));
        }
        assert_ok(group_by_label(&arena, labels, count, k, &groups));
        assert_ok(rows_sum_by_group(&run, &arena, &counts, rows, &groups, add_counts, NULL, &sums));
        assert_int_equal(matrix_stored(&sums), matrix_nonzeros(&expected));
        for (size_t group = 0; group < k; group++) {
            float found[COLUMNS] = {0};
            row_add_scaled(&sums, group, 1, found);
            assert_memory_equal(found, matrix_row(&expected, group), sizeof found);
        }
    }
    pool_destroy(run.pool);
}

TEST(dense_rows_change_no_bit_of_a_cosine) {
    enum { K = 70 };
    SCOPED(arena_free) Arena arena = {0};
    Random random = random_stream(1, 0);
    Matrix dense, counts = random_counts(&arena, &random, &dense);
    float weights[COLUMNS];
    int32_t labels[ROWS];
    uint32_t *rows;
    for (size_t column = 0; column < COLUMNS; column++)
        weights[column] = (float)random_uniform(&random);
    for (size_t row = 0; row < ROWS; row++)
        labels[row] = (int32_t)random_below(&random, K);
    Rocchio sparse = {weights};
    assert_ok(all_rows(&arena, ROWS, &rows));
    assert_ok(rocchio_learn(&(Run){0}, &arena, &counts, (RowList){ROWS, rows}, labels, K, &sparse));
    Rocchio prepared = sparse;
    assert_ok(rocchio_prepare(&arena, ROWS, &prepared));
    assert_non_null(prepared.dense_rows[0]);
    assert_null(prepared.dense_rows[COLUMNS - 1]);
    for (size_t row = 0; row < ROWS; row++) {
        float first[K], second[K];
        rocchio_match(&sparse, sparse_entries(&counts, row), first);
        rocchio_match(&prepared, sparse_entries(&counts, row), second);
        assert_memory_equal(first, second, sizeof first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(group_sums_are_those_of_a_plain_loop),
        cmocka_unit_test(dense_rows_change_no_bit_of_a_cosine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
