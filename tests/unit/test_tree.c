#include "cluster/hierarchy/linkage.h"
#include "support/unit.h"

/* Leaves 0 and 3 are the same; 1 and 4 join at 1, leaf 2 joins them at 2, and all join at 5. */
static double MERGES[] = {0, 3, 0, 2, 1, 4, 1, 2, 2, 6, 2, 3, 5, 7, 5, 5};
static uint32_t ROW_LEAVES[] = {0, 1, 2, 3, 4, TREE_NO_LEAF, 4};
static const Tree TREE = {5, MERGES, ROW_LEAVES};
enum { ROWS = COUNT_OF(ROW_LEAVES) };

static void assert_cut(size_t k, size_t expected_k, const int32_t *expected) {
    int32_t labels[ROWS];
    size_t found;
    assert_ok(tree_cut(&TREE, ROWS, k, labels, &found));
    assert_int_equal(found, expected_k);
    assert_memory_equal(labels, expected, sizeof labels);
}

TEST(cuts_undo_the_last_merges_but_never_part_copies) {
    assert_cut(1, 1, (int32_t[]){0, 0, 0, 0, 0, CLUSTER_NONE, 0});
    assert_cut(2, 2, (int32_t[]){0, 1, 1, 0, 1, CLUSTER_NONE, 1});
    assert_cut(3, 3, (int32_t[]){1, 2, 0, 1, 2, CLUSTER_NONE, 2});
    assert_cut(99, 4, (int32_t[]){3, 0, 1, 3, 2, CLUSTER_NONE, 2});
}

TEST(a_height_takes_in_the_merges_at_it) {
    const double heights[] = {-1, 0, 0.99, 1, 4, 5, INFINITY};
    const size_t clusters[] = {5, 4, 4, 3, 2, 1, 1};
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        assert_int_equal(tree_clusters_at(&TREE, heights[i]), clusters[i]);
}

TEST(the_top_is_a_tree_of_its_own) {
    SCOPED(arena_free) Arena arena = {0};
    Tree top;
    assert_ok(tree_top(&arena, &TREE, ROWS, 3, &top));
    assert_int_equal(top.leaves, 3);
    assert_memory_equal(top.merges, ((double[]){0, 2, 2, 2, 1, 3, 5, 3}), 8 * sizeof(double));
    assert_memory_equal(top.row_leaves, ((uint32_t[]){1, 2, 0, 1, 2, TREE_NO_LEAF, 2}), sizeof ROW_LEAVES);
    assert_ok(tree_top(&arena, &TREE, ROWS, 99, &top));
    assert_memory_equal(top.merges, MERGES, sizeof MERGES);
    assert_memory_equal(top.row_leaves, ROW_LEAVES, sizeof ROW_LEAVES);
}

TEST(newick_quotes_names_and_gives_branch_lengths) {
    SCOPED(buffer_free) Buffer text = {0};
    const Str names[] = {STR("a"), STR("it's"), STR("(x,y):1;"), STR("two\nlines\0!"), STR("")};
    assert_ok(tree_newick(&TREE, names, &text));
    const Str expected = STR("(('a':0,'two lines !':0):5,('(x,y):1;':2,('it''s':1,'':1):1):3);\n");
    assert_true(str_equal(buffer_str(&text), expected));
    text.length = 0;
    assert_ok(tree_newick(&(Tree){.leaves = 1}, names, &text));
    assert_true(str_equal(buffer_str(&text), STR("'a';\n")));
}

TEST(newick_takes_a_tree_as_deep_as_it_is_wide) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer text = {0};
    enum { LEAVES = 200000 };
    Edge *edges;
    Str *names;
    Tree tree;
    assert_ok(ALLOC(&arena, edges, LEAVES));
    assert_ok(ALLOC(&arena, names, LEAVES));
    for (uint32_t i = 0; i < LEAVES; i++) {
        edges[i] = (Edge){i, i + 1, 1};
        names[i] = STR("x");
    }
    assert_ok(tree_from_edges(&arena, edges, LEAVES, &tree));
    assert_ok(tree_newick(&tree, names, &text));
    assert_int_equal(text.length, LEAVES * strlen("'x':1") + (LEAVES - 1) * strlen("(,):0"));
}

TEST(a_tree_is_stored_and_checked) {
    SCOPED(arena_free) Arena arena = {0};
    Bundle bundle = {&arena};
    Tree loaded;
    assert_ok(tree_load(&bundle, ROWS, &loaded));
    assert_int_equal(loaded.leaves, 0);
    assert_ok(tree_save(&TREE, ROWS, &bundle));
    assert_ok(tree_load(&bundle, ROWS, &loaded));
    assert_int_equal(loaded.leaves, 5);
    assert_memory_equal(loaded.merges, MERGES, sizeof MERGES);
    Tree own_child = {2, (double[]){0, 2, 1, 2}, (uint32_t[]){0, 1}};
    assert_ok(tree_save(&own_child, 2, &bundle));
    assert_fails(tree_load(&bundle, 2, &loaded), "damaged");
}

/* The two large clusters are nearest, but joining them would add the most to the sum of squares. */
TEST(a_tree_over_clusters_weighs_their_sizes) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix centers = {3, 1, (float[]){0, 1, 4}};
    Tree tree;
    assert_ok(tree_over_clusters(&(Run){0}, &arena, &centers, (uint32_t[]){100, 99, 1}, &tree));
    assert_memory_equal(tree.merges, ((double[]){1, 2}), 2 * sizeof(double));
    assert_near(merge_at(&tree, 0)[MERGE_HEIGHT], sqrt(2 * 0.99 * 9), 1e-9);
    assert_near(merge_at(&tree, 1)[MERGE_HEIGHT], sqrt(2 * 50 * 1.03 * 1.03), 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_undo_the_last_merges_but_never_part_copies),
        cmocka_unit_test(a_height_takes_in_the_merges_at_it),
        cmocka_unit_test(the_top_is_a_tree_of_its_own),
        cmocka_unit_test(newick_quotes_names_and_gives_branch_lengths),
        cmocka_unit_test(newick_takes_a_tree_as_deep_as_it_is_wide),
        cmocka_unit_test(a_tree_is_stored_and_checked),
        cmocka_unit_test(a_tree_over_clusters_weighs_their_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
