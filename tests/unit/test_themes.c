/* The parts of `auto` against arithmetic, and the whole on planted themes. */
#include "cluster/themes/classifier.h"
#include "cluster/themes/incremental_kmeans.h"
#include "cluster/themes/neighbour_graph.h"
#include "cluster/themes/term_weights.h"
#include "cluster/themes/themes.h"
#include "kindred/base/parallel.h"
#include "kindred/cluster/clustering.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/agreement.h"
#include "support/unit.h"

static const Run RUN = {0};

enum { THEME_TERMS = 40, COMMON_TERMS = 60 };

static Matrix sparse_of(Arena *arena, const Matrix *dense) {
    Matrix sparse;
    assert_ok(matrix_sparsify(arena, dense, &sparse));
    return sparse;
}

/* Row r has five words of theme r % k and three that every theme uses. */
static ThemeData planted(Arena *arena, size_t rows, size_t k, uint64_t seed) {
    Random random = random_stream(seed, 0);
    Matrix counts;
    assert_ok(matrix_create(arena, rows, COMMON_TERMS + k * THEME_TERMS, &counts));
    for (size_t row = 0; row < rows; row++)
        for (size_t word = 0; word < 8; word++)
            matrix_row(
                &counts,
                row)[word < 3 ? random_below(&random, COMMON_TERMS)
                              : COMMON_TERMS + row % k * THEME_TERMS + random_below(&random, THEME_TERMS)]++;
    return (ThemeData){sparse_of(arena, &counts)};
}

static double agreement_with_planted(Arena *arena, const int32_t *labels, size_t found, size_t rows,
                                     size_t k) {
    int32_t *truth;
    Agreement agreement;
    assert_ok(ALLOC(arena, truth, rows));
    for (size_t row = 0; row < rows; row++)
        truth[row] = (int32_t)(row % k);
    assert_ok(agreement_measure(arena, labels, found, truth, k, rows, &agreement));
    assert_int_equal(agreement.rows, rows);
    return agreement.ari;
}

static Fit discovered(const Run *run, Arena *arena, const ThemeData *content, size_t k, Themes *themes) {
    Fit fit = fit_blank(arena);
    assert_ok(themes_fit(run, arena, content, (RowList){0}, k, 50, themes, &fit));
    assert_ok(themes_assign(run, arena, themes, content, NULL, &fit.assignments));
    Assignments own;
    assert_ok(themes_assign_own(run, arena, themes, content, &own));
    assert_memory_equal(own.labels, fit.assignments.labels, theme_data_rows(content) * sizeof *own.labels);
    assert_memory_equal(own.scores, fit.assignments.scores, theme_data_rows(content) * sizeof *own.scores);
    return fit;
}

TEST(planted_themes_are_found_and_counted) {
    const size_t ks[] = {2, 3, 7, 12, 17, 22};
    for (size_t i = 0; i < COUNT_OF(ks); i++) {
        SCOPED(arena_free) Arena arena = {0};
        size_t k = ks[i], rows = 60 * k;
        ThemeData content = planted(&arena, rows, k, i);
        Themes themes;
        Fit fit = discovered(&RUN, &arena, &content, 0, &themes);
        assert_int_equal(fit.k, k);
        assert_near(agreement_with_planted(&arena, fit.assignments.labels, fit.k, rows, k), 1, 0.01);
    }
}

TEST(stored_themes_assign_unseen_rows) {
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, 400, 5, 1), unseen = planted(&arena, 200, 5, 2);
    Themes themes, loaded;
    Assignments assignments;
    Fit fit = discovered(&RUN, &arena, &content, 5, &themes);
    assert_ok(themes_save(&themes, &content, &fit.state));
    assert_ok(themes_load(&fit.state, &unseen, &loaded));
    assert_ok(themes_assign(&RUN, &arena, &loaded, &unseen, NULL, &assignments));
    assert_near(agreement_with_planted(&arena, assignments.labels, 5, 200, 5), 1, 0.02);
    unseen.counts.columns++;
    assert_fails(themes_load(&fit.state, &unseen, &loaded), "damaged");
}

/* Only `taught` rows of the last of `k` planted themes are labelled, and one more theme is empty. Returns the
 * share of its unseen rows that join it or, if none was taught, that are unassigned. */
static double share_of_last_theme(size_t rows, size_t k, size_t taught) {
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, rows, k, 4), unseen = planted(&arena, 100 * k, k, 5);
    ThemeSpace space;
    Themes themes;
    Assignments found;
    int32_t *labels;
    content.from_text = unseen.from_text = true;
    assert_ok(theme_space_create(&RUN, &arena, &content, (RowList){0}, k, k, &space));
    assert_ok(ALLOC(&arena, labels, space.sample.count));
    for (size_t i = 0, met = 0; i < space.sample.count; i++) {
        size_t theme = space.sample.rows[i] % k;
        labels[i] = theme < k - 1 || met++ < taught ? (int32_t)theme : CLUSTER_NONE;
    }
    assert_ok(themes_learn(&RUN, &arena, &content, &space, labels, k + 1, &themes));
    assert_ok(themes_assign(&RUN, &arena, &themes, &unseen, NULL, &found));
    size_t right = 0, kept = 0;
    for (size_t row = 0; row < 100 * k; row++) {
        bool last = row % k == k - 1;
        right += last && found.labels[row] == (taught ? (int32_t)k - 1 : CLUSTER_NONE);
        kept += !last && found.labels[row] == (int32_t)(row % k);
    }
    assert_true(kept >= 95 * (k - 1));
    return (double)right / 100;
}

TEST(a_new_subject_is_unassigned_until_it_has_a_small_theme) {
    assert_true(share_of_last_theme(2000, 5, 0) >= 0.95);
    assert_true(share_of_last_theme(2000, 5, 15) >= 0.85);
}

TEST(a_row_that_has_a_theme_must_fit_clearly_worse_to_lose_it) {
    enum { ROWS = 400, UNKNOWN = 20 };
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, ROWS, 4, 6);
    uint32_t unknown[ROWS] = {0}, *documents;
    Themes themes;
    Assignments fresh, loyal, old;
    assert_ok(all_rows(&arena, ROWS, &documents));
    content =
        (ThemeData){content.counts, .from_text = true, .unknown_terms = unknown, .row_documents = documents};
    Fit fit = discovered(&RUN, &arena, &content, 4, &themes);
    for (uint32_t row = 0; row < ROWS; row++)
        unknown[row] = row % UNKNOWN;
    assert_ok(themes_assign(&RUN, &arena, &themes, &content, NULL, &fresh));
    assert_ok(themes_assign(&RUN, &arena, &themes, &content, &(Loyalty){fit.assignments.labels}, &loyal));
    themes.novelty = (NoveltyTest){0};
    assert_ok(themes_assign(&RUN, &arena, &themes, &content, NULL, &old));
    size_t saved = 0;
    for (size_t row = 0; row < ROWS; row++) {
        assert_true(old.labels[row] >= 0 && (fresh.labels[row] < 0 || loyal.labels[row] >= 0));
        assert_true(unknown[row] < UNKNOWN - 1 || loyal.reasons[row] == REASON_POOR_FIT);
        saved += loyal.labels[row] != fresh.labels[row];
    }
    assert_true(saved >= ROWS / UNKNOWN);
}

TEST(rows_beyond_the_sample_are_assigned_as_well) {
    enum { ROWS = 33000 };
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, ROWS, 2, 3);
    Themes themes;
    Fit fit = discovered(&RUN, &arena, &content, 2, &themes);
    assert_in_range(fit.space.rows, 1, ROWS - 1000);
    assert_near(agreement_with_planted(&arena, fit.assignments.labels, 2, ROWS, 2), 1, 0.01);
}

TEST(the_thread_count_changes_no_bit) {
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, 1200, 4, 4);
    Themes themes;
    Run pooled = {0};
    assert_ok(pool_create(8, &pooled.pool));
    Fit alone = discovered(&RUN, &arena, &content, 9, &themes);
    Fit together = discovered(&pooled, &arena, &content, 9, &themes);
    pool_destroy(pooled.pool);
    assert_memory_equal(alone.assignments.labels, together.assignments.labels, 1200 * sizeof(int32_t));
    assert_memory_equal(alone.assignments.scores, together.assignments.scores, 1200 * sizeof(float));
}

TEST(starts_that_search_some_rows_place_all_alike_on_any_threads) {
    enum { ROWS = 12000, K = 18 };
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, ROWS, K, 8);
    RowList all = {ROWS};
    assert_ok(all_rows(&arena, ROWS, &all.rows));
    Run runs[2] = {0};
    int32_t *labels[2];
    assert_ok(pool_create(4, &runs[1].pool));
    for (size_t i = 0; i < 2; i++) {
        Embedding embedding;
        float *weights;
        assert_ok(term_weights_idf(&arena, &content.counts, all, &weights));
        assert_ok(embedding_create(&runs[i], &arena, &content, all, K, weights, &embedding));
        assert_ok(ALLOC(&arena, labels[i], ROWS));
        assert_ok(consensus_find(&runs[i], &embedding, K, labels[i]));
    }
    pool_destroy(runs[1].pool);
    assert_memory_equal(labels[0], labels[1], ROWS * sizeof(int32_t));
    assert_near(agreement_with_planted(&arena, labels[0], K, ROWS, K), 1, 0.01);
}

TEST(a_cancelled_run_stops) {
    SCOPED(arena_free) Arena arena = {0};
    ThemeData content = planted(&arena, 100, 2, 5);
    Themes themes;
    Fit fit = fit_blank(&arena);
    Run run = {.control = &(RunControl){.cancelled = true}};
    assert_int_equal(themes_fit(&run, &arena, &content, (RowList){0}, 0, 50, &themes, &fit),
                     STATUS_CANCELLED);
}

/* Every row has the first `common` terms, and then `own` terms that no other row has. */
static size_t count_distinct(size_t rows, size_t common, size_t own, size_t wanted) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix counts;
    assert_ok(matrix_create(&arena, rows, common + rows * own, &counts));
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < common + own; i++)
            matrix_row(&counts, row)[i < common ? i : i + row * own] = 1;
    RowList distinct;
    assert_ok(
        deduplicate_rows(&RUN, &arena, &(ThemeData){sparse_of(&arena, &counts)}, wanted, rows, &distinct));
    return distinct.count;
}

TEST(duplicate_clusters_are_thinned_but_texts_with_a_common_footer_are_not) {
    assert_int_equal(count_distinct(300, 10, 0, 50), 1);
    assert_in_range(count_distinct(300, 10, 1, 1), 2, 15);
    assert_int_equal(count_distinct(300, 10, 1, 50), 300);
    assert_int_equal(count_distinct(300, 30, 6, 1), 300);
}

static double objective_of(const Matrix *points, const int32_t *labels, int32_t k) {
    double total = 0;
    for (int32_t cluster = 0; cluster < k; cluster++) {
        float sum[8] = {0};
        for (size_t row = 0; row < points->rows; row++)
            row_add_scaled(points, row, labels[row] == cluster, sum);
        total += sqrtf(vector_dot(sum, sum, 8));
    }
    return total / (double)points->rows;
}

static Matrix random_directions(Arena *arena, size_t rows) {
    Random random = random_stream(7, 0);
    Matrix points;
    assert_ok(matrix_create(arena, rows, 8, &points));
    for (size_t i = 0; i < matrix_stored(&points); i++)
        points.values[i] = (float)random_normal(&random);
    assert_ok(matrix_normalize_rows(&RUN, &points));
    return points;
}

TEST(passes_place_every_row_and_never_lower_the_objective) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix points = random_directions(&arena, 90);
    int32_t labels[90];
    memset(labels, -1, sizeof labels);
    IncrementalKmeans kmeans;
    assert_ok(incremental_create(&arena, &points, 5, labels, &kmeans));
    double first = 0, last = 0;
    for (size_t pass = 0; pass < 6; pass++) {
        assert_ok(incremental_converge(&RUN, &kmeans, 1));
        assert_near(incremental_objective(&kmeans), objective_of(&points, labels, 5), 1e-5);
        assert_true(incremental_objective(&kmeans) >= last);
        last = incremental_objective(&kmeans);
        first = pass == 0 ? last : first;
    }
    assert_true(last > first);
    for (size_t row = 0; row < 90; row++)
        assert_in_range(labels[row], 0, 4);
}

TEST(a_merge_is_the_best_of_all_pairs) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix points = random_directions(&arena, 90);
    IncrementalKmeans kmeans;
    assert_ok(incremental_create_random(&arena, &points, 18, random_stream(1, 1), &kmeans));
    for (int32_t k = 18; k > 13; k--) {
        double best = 0;
        for (int32_t a = 0; a < k; a++)
            for (int32_t b = 0; b < a; b++) {
                int32_t merged[90];
                for (size_t row = 0; row < 90; row++)
                    merged[row] = kmeans.labels[row] == a ? b : kmeans.labels[row];
                best = fmax(best, objective_of(&points, merged, k));
            }
        assert_ok(incremental_merge(&RUN, &kmeans, k - 1));
        assert_near(objective_of(&points, kmeans.labels, k - 1), best, 1e-5);
        assert_near(incremental_objective(&kmeans), best, 1e-5);
    }
}

TEST(two_separate_pairs_have_a_stability_of_a_half) {
    SCOPED(arena_free) Arena arena = {0};
    Matrix points = {4, 2, (float[]){1, 0, 0, 1, 1, 0, 0, 1}}, walk;
    RandomWalks walks;
    double stability;
    assert_ok(graph_create(&RUN, &arena, &points, 3, &walk));
    assert_memory_equal(walk.indices, ((uint32_t[]){0, 2, 1, 3, 0, 2, 1, 3}), 8 * sizeof(uint32_t));
    assert_near(walk.values[0], 1 / 3.0, 1e-6);
    assert_ok(graph_random_walks(&RUN, &arena, &walk, 3, &walks));
    assert_ok(markov_stability(&walks, (int32_t[]){0, 1, 0, 1}, 2, &stability));
    assert_near(stability, 0.5, 1e-3);
    assert_ok(markov_stability(&walks, (int32_t[]){0, 0, 1, 1}, 2, &stability));
    assert_near(stability, -0.5, 1e-3);
}

TEST(words_put_mislabelled_rows_right) {
    SCOPED(arena_free) Arena arena = {0};
    Embedding space = {.terms = planted(&arena, 300, 3, 6).counts};
    int32_t labels[300];
    for (int32_t row = 0; row < 300; row++)
        labels[row] = (row + (row % 7 == 0)) % 3;
    assert_ok(matrix_normalize_rows(&RUN, &space.terms));
    assert_ok(graph_create(&RUN, &arena, &space.terms, 10, &space.walk));
    double before, after;
    assert_ok(multinomial_information(&space.terms, labels, 3, &before));
    assert_ok(multinomial_refine(&RUN, &space, 3, labels));
    assert_ok(multinomial_information(&space.terms, labels, 3, &after));
    assert_near(agreement_with_planted(&arena, labels, 3, 300, 3), 1, 0.02);
    assert_true(before < after && after < log(3));
}

TEST(a_sketch_rules_out_no_near_copy_and_many_others) {
    enum { TERMS = 12 };
    Random random = random_stream(3, 0);
    size_t near = 0, others = 0, ruled_out = 0;
    for (size_t trial = 0; trial < 20000; trial++) {
        uint32_t indices[2][TERMS];
        float values[2][TERMS], unit = trial % 10 ? 1 : 0.5F;
        Entries rows[2] = {{0, values[0], indices[0]}, {0, values[1], indices[1]}};
        for (uint32_t term = 0; term < TERMS; term++)
            for (size_t side = 0; side < 2; side++)
                if (random_below(&random, 4)) {
                    indices[side][rows[side].count] = (uint32_t)trial + term;
                    values[side][rows[side].count++] = unit * (random_below(&random, 8) ? 1.0F : 2.0F);
                }
        bool possible = may_be_near_duplicates(term_sketch(rows[0]), term_sketch(rows[1]));
        bool is_near = are_near_duplicates(rows[0], rows[1]);
        assert_true(possible || !is_near);
        near += is_near;
        others += !is_near;
        ruled_out += !possible;
    }
    assert_true(near > 1000 && ruled_out > others / 3);
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_themes_are_found_and_counted),
        cmocka_unit_test(stored_themes_assign_unseen_rows),
        cmocka_unit_test(a_new_subject_is_unassigned_until_it_has_a_small_theme),
        cmocka_unit_test(a_row_that_has_a_theme_must_fit_clearly_worse_to_lose_it),
        cmocka_unit_test(rows_beyond_the_sample_are_assigned_as_well),
        cmocka_unit_test(the_thread_count_changes_no_bit),
        cmocka_unit_test(a_sketch_rules_out_no_near_copy_and_many_others),
        cmocka_unit_test(starts_that_search_some_rows_place_all_alike_on_any_threads),
        cmocka_unit_test(a_cancelled_run_stops),
        cmocka_unit_test(duplicate_clusters_are_thinned_but_texts_with_a_common_footer_are_not),
        cmocka_unit_test(passes_place_every_row_and_never_lower_the_objective),
        cmocka_unit_test(a_merge_is_the_best_of_all_pairs),
        cmocka_unit_test(two_separate_pairs_have_a_stability_of_a_half),
        cmocka_unit_test(words_put_mislabelled_rows_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
