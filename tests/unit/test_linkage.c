/* The fast linkages and the spanning tree, against their definitions. */
#include "cluster/hierarchy/linkage.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "support/unit.h"

static const Run SERIAL = {0};

/* Three blobs, in which an entry is zero with the chance `zeros`. */
static Matrix random_rows(Arena *arena, Random *random, size_t rows, size_t columns, double zeros) {
    Matrix matrix;
    assert_ok(matrix_create(arena, rows, columns, &matrix));
    for (size_t i = 0; i < rows * columns; i++)
        if (random_uniform(random) >= zeros)
            matrix.values[i] = (float)(random_normal(random) + 4 * (double)(i / columns % 3));
    return matrix;
}

static Matrix as_sparse(Arena *arena, const Matrix *dense) {
    Matrix sparse;
    assert_ok(matrix_sparsify(arena, dense, &sparse));
    return sparse;
}

static double *all_distances(Arena *arena, const Matrix *matrix) {
    size_t n = matrix->rows;
    double *distances;
    assert_ok(ALLOC(arena, distances, n * n));
    for (size_t at = 0; at < n * n; at++) {
        const float *a = matrix_row(matrix, at / n), *b = matrix_row(matrix, at % n);
        for (size_t column = 0; column < matrix->columns; column++)
            distances[at] += ((double)a[column] - b[column]) * ((double)a[column] - b[column]);
        distances[at] = sqrt(distances[at]);
    }
    return distances;
}

/* Lance and Williams: the distance from c to the union of a and b. */
static double updated(Linkage linkage, double ac, double bc, double ab, double a, double b, double c) {
    if (linkage == LINKAGE_WARD)
        return sqrt(((a + c) * ac * ac + (b + c) * bc * bc - c * ab * ab) / (a + b + c));
    if (linkage == LINKAGE_AVERAGE)
        return (a * ac + b * bc) / (a + b);
    return linkage == LINKAGE_COMPLETE ? fmax(ac, bc) : fmin(ac, bc);
}

/* Merges the closest pair, again and again, using `distances` up. */
static double *plain_heights(Arena *arena, double *distances, size_t n, Linkage linkage) {
    double *heights, *sizes;
    assert_ok(ALLOC(arena, heights, n));
    assert_ok(ALLOC(arena, sizes, n));
    for (size_t i = 0; i < n; i++)
        sizes[i] = 1;
    for (size_t merge = 0; merge + 1 < n; merge++) {
        size_t a = 0, b = 0;
        heights[merge] = INFINITY;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; sizes[i] > 0 && j < i; j++)
                if (distances[i * n + j] < heights[merge] && sizes[j] > 0) {
                    heights[merge] = distances[i * n + j];
                    a = i;
                    b = j;
                }
        for (size_t c = 0; c < n; c++)
            distances[a * n + c] = distances[c * n + a] =
                updated(linkage, distances[a * n + c], distances[b * n + c], heights[merge], sizes[a],
                        sizes[b], sizes[c]);
        sizes[a] += sizes[b];
        sizes[b] = 0;
    }
    return heights;
}

static Tree linked(Arena *arena, const Matrix *points, const uint32_t *sizes, Linkage linkage) {
    PointIndex index;
    Tree tree;
    assert_ok(linkage_tree(&SERIAL, arena, &(Leaves){points, sizes, linkage}, &index, &tree));
    return tree;
}

static void assert_plain_heights(Arena *arena, const Matrix *dense) {
    Matrix forms[] = {*dense, as_sparse(arena, dense)};
    for (Linkage linkage = LINKAGE_WARD; linkage <= LINKAGE_SINGLE; linkage++) {
        double *heights = plain_heights(arena, all_distances(arena, dense), dense->rows, linkage);
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            Tree tree = linked(arena, &forms[form], NULL, linkage);
            for (size_t i = 0; i + 1 < dense->rows; i++)
                assert_near(merge_at(&tree, i)[MERGE_HEIGHT], heights[i], 1e-5 * fmax(heights[i], 1));
            assert_near(leaves_under(&tree, 2 * dense->rows - 2), (double)dense->rows, 0);
        }
    }
}

TEST(every_linkage_merges_the_closest_pair) {
    SCOPED(arena_free) Arena arena = {0};
    Random random = {1};
    const size_t shapes[][2] = {{1, 3}, {2, 1}, {16, 2}, {17, 5}, {90, 33}, {1, 50}, {150, 70}, {290, 3}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Matrix rows = random_rows(&arena, &random, shapes[i][0], shapes[i][1], shapes[i][1] > 30 ? 0.7 : 0);
        assert_plain_heights(&arena, &rows);
    }
}

TEST(close_rows_far_from_the_origin_keep_their_heights) {
    SCOPED(arena_free) Arena arena = {0};
    for (size_t columns = 8; columns <= 64; columns *= 8) {
        Matrix rows = random_rows(&arena, &(Random){2}, 60, columns, 0);
        for (size_t i = 0; i < matrix_stored(&rows); i++)
            rows.values[i] += 300;
        assert_plain_heights(&arena, &rows);
    }
}

TEST(one_far_row_does_not_blur_the_heights_of_the_others) {
    SCOPED(arena_free) Arena arena = {0};
    for (size_t columns = 3; columns <= 63; columns += 60) {
        Matrix rows = random_rows(&arena, &(Random){6}, 120, columns, 0);
        rows.values[0] = 1e9F;
        assert_plain_heights(&arena, &rows);
    }
}

/* Every row's nearest is the next one, so the chain holds more rows than the pairwise table has room for. */
TEST(a_chain_through_every_row_is_merged_right) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix rows;
    assert_ok(matrix_create(&arena, 48, 1, &rows));
    for (size_t row = 0; row < rows.rows; row++)
        rows.values[row] = -powf(0.83F, (float)row) * 1000;
    assert_plain_heights(&arena, &rows);
}

TEST(copies_merge_at_zero_and_weigh_as_sizes_do) {
    SCOPED(arena_free) Arena arena = {0};
    enum { DISTINCT = 30 };
    Matrix distinct = random_rows(&arena, &(Random){3}, DISTINCT, 6, 0.2), copies;
    uint32_t sizes[DISTINCT], picks[7 * DISTINCT], count = 0;
    for (uint32_t row = 0; row < DISTINCT; row++)
        for (sizes[row] = 0; sizes[row] <= row % 7; sizes[row]++)
            picks[count++] = row;
    assert_ok(matrix_select(&arena, &distinct, picks, count, &copies));
    Matrix forms[][2] = {{copies, distinct}, {as_sparse(&arena, &copies), as_sparse(&arena, &distinct)}};
    for (Linkage linkage = LINKAGE_WARD; linkage <= LINKAGE_SINGLE; linkage++)
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            Tree whole = linked(&arena, &forms[form][0], NULL, linkage);
            Tree weighted = linked(&arena, &forms[form][1], sizes, linkage);
            assert_int_equal(tree_clusters_at(&whole, 0), DISTINCT);
            for (size_t i = 0; i + 1 < DISTINCT; i++)
                assert_near(merge_at(&whole, count - DISTINCT + i)[MERGE_HEIGHT],
                            merge_at(&weighted, i)[MERGE_HEIGHT], 1e-4);
        }
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The total length of the tree, by Prim's algorithm. */
static double plain_spanning_length(Arena *arena, const Matrix *matrix, size_t min_samples) {
    size_t n = matrix->rows;
    double *distances = all_distances(arena, matrix), *sorted, *cores, *reach, total = 0;
    assert_ok(COPY(arena, sorted, distances, n * n));
    assert_ok(ALLOC(arena, cores, n));
    assert_ok(ALLOC(arena, reach, n));
    for (size_t row = 0; row < n; row++) {
        qsort(sorted + row * n, n, sizeof *sorted, compare_doubles);
        cores[row] = sorted[row * n + min_samples - 1];
        reach[row] = INFINITY;
    }
    for (size_t added = 1, last = 0; added < n; added++) {
        size_t next = last;
        reach[last] = NAN;
        for (size_t row = 0; row < n; row++) {
            if (isnan(reach[row]))
                continue;
            reach[row] = fmin(reach[row], fmax(distances[last * n + row], fmax(cores[last], cores[row])));
            next = reach[next] <= reach[row] ? next : row;
        }
        total += reach[next];
        last = next;
    }
    return total;
}

TEST(the_spanning_tree_is_least_whatever_the_ties_and_threads) {
    SCOPED(arena_free) Arena arena = {0};
    enum { ROWS = 400 };
    Random random = {4};
    Run shared = {0};
    assert_ok(pool_create(3, &shared.pool));
    for (size_t trial = 0; trial < 8; trial++) {
        size_t min_samples = (size_t[]){1, 2, 5, 40}[trial / 2];
        Matrix dense = random_rows(&arena, &random, ROWS, 2 + trial * trial, 0.1);
        for (size_t i = 0; trial % 2 == 0 && i < matrix_stored(&dense); i++)
            dense.values[i] = roundf(dense.values[i]);
        Matrix rows = trial % 3 ? dense : as_sparse(&arena, &dense);
        PointIndex index;
        Edge edges[ROWS - 1], again[ROWS - 1];
        assert_ok(point_index_build(&SERIAL, &arena, &rows, NULL, ROWS, &index));
        assert_ok(spanning_tree(&SERIAL, &rows, &index, min_samples, edges));
        assert_ok(spanning_tree(&shared, &rows, &index, min_samples, again));
        assert_memory_equal(edges, again, sizeof edges);
        double total = 0;
        for (size_t i = 0; i < COUNT_OF(edges); i++)
            total += edges[i].length;
        assert_near(total, plain_spanning_length(&arena, &dense, min_samples), 1e-6 * total);
    }
    pool_destroy(shared.pool);
}

/* Enough rows for a distance matrix to have several strips, and in the last trials long runs of copies. */
TEST(mutual_reachability_is_the_same_by_table_and_without_copies) {
    SCOPED(arena_free) Arena arena = {0};
    const size_t trials[][3] = {{1050, 48, 1}, {200, 50, 9}, {200, 3, 9}};
    for (size_t trial = 0; trial < COUNT_OF(trials); trial++) {
        size_t count = trials[trial][0], longest_run = trials[trial][2];
        Matrix rows = random_rows(&arena, &(Random){5}, count, trials[trial][1], 0);
        for (size_t row = 0; row < count; row++)
            if (row % 10 < longest_run && row % 10 > 0 && row < count / 2)
                memcpy(matrix_row(&rows, row), matrix_row(&rows, row - 1), rows.columns * sizeof(float));
        Tree tree;
        Leaves leaves = {&rows, .linkage = LINKAGE_SINGLE, .min_samples = 4};
        assert_ok(linkage_tree(&SERIAL, &arena, &leaves, &(PointIndex){0}, &tree));
        double total = 0;
        for (size_t i = 0; i + 1 < count; i++)
            total += merge_at(&tree, i)[MERGE_HEIGHT];
        assert_near(total, plain_spanning_length(&arena, &rows, 4), 1e-6 * total);
    }
}

TEST(values_whose_squares_overflow_are_refused) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix rows = {3, 1, (float[]){0, 1, 3e30F}};
    Tree tree;
    assert_fails(linkage_tree(&SERIAL, &arena, &(Leaves){&rows}, &(PointIndex){0}, &tree),
                 "values_too_large");
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_linkage_merges_the_closest_pair),
        cmocka_unit_test(close_rows_far_from_the_origin_keep_their_heights),
        cmocka_unit_test(one_far_row_does_not_blur_the_heights_of_the_others),
        cmocka_unit_test(a_chain_through_every_row_is_merged_right),
        cmocka_unit_test(copies_merge_at_zero_and_weigh_as_sizes_do),
        cmocka_unit_test(the_spanning_tree_is_least_whatever_the_ties_and_threads),
        cmocka_unit_test(mutual_reachability_is_the_same_by_table_and_without_copies),
        cmocka_unit_test(values_whose_squares_overflow_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
