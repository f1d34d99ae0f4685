#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "support/texts.h"
#include "support/unit.h"

#include <stdio.h>

/* As a dense matrix would hold it. */
static double cell(const Features *features, size_t document, size_t column) {
    const Matrix *matrix = &features->matrix;
    size_t row = 0;
    while (row < features->rows && features->row_documents[row] != document)
        row++;
    assert_true(row < features->rows);
    if (!matrix_is_sparse(matrix))
        return matrix_row(matrix, row)[column];
    double value = matrix->shift ? -matrix->shift[column] : 0;
    for (size_t at = matrix->starts[row]; at < matrix->starts[row + 1]; at++)
        value += matrix->indices[at] == column ? matrix->values[at] : 0;
    return value;
}

static void assert_same_row(const Features *a, size_t in_a, const Features *b, size_t in_b) {
    assert_int_equal(a->reasons[in_a], b->reasons[in_b]);
    assert_int_equal(a->matrix.columns, b->matrix.columns);
    for (size_t column = 0; a->reasons[in_a] == REASON_NONE && column < a->matrix.columns; column++)
        assert_near(cell(a, in_a, column), cell(b, in_b, column), 0);
}

static const char *stems_of(Arena *arena, const Dataset *dataset, const char *const *settings) {
    Vocabulary vocabulary = fitted_features(arena, dataset, SOURCE_TEXT, settings).vocabulary;
    return joined_strings(arena, vocabulary.stems, vocabulary.count, "|");
}

static void assert_refused(const Dataset *dataset, FeatureSource source, const char *const *settings,
                           const char *field) {
    SCOPED(arena_free) Arena arena = {0};
    FeatureOptions options = settled_options(&arena, source, settings);
    Features features;
    assert_true(
        status_is_invalid(features_fit(&(Run){0}, &arena, dataset, &options, &features, &(Bundle){&arena})));
    assert_string_equal(error_last()->field, field);
}

static Dataset random_texts(Arena *arena, size_t count, size_t rare_words) {
    static const char *const words[] = {"the",   "is",   "bag",      "bags", "Delayed", "#FlightDelay",
                                        "goood", "good", "los",      "que",  "para",    "vuelos",
                                        "vuelo", "😀",    "航班取消", "@acme"};
    Dataset dataset = {.count = count};
    Random random = random_stream(5, 0);
    assert_ok(ALLOC(arena, dataset.texts, count));
    for (size_t i = 0; i < count; i++) {
        char rare[32];
        Str parts[9] = {
            {rare, (size_t)snprintf(rare, sizeof rare, "w%zu", random_below(&random, rare_words))}};
        for (size_t word = 1; word < COUNT_OF(parts); word++)
            parts[word] = str_from(words[random_below(&random, COUNT_OF(words))]);
        dataset.texts[i] =
            str_from(joined_strings(arena, parts, random_below(&random, COUNT_OF(parts) + 1), " "));
    }
    return dataset;
}

TEST(weightings_match_arithmetic) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = TEXTS(&arena, "bag bag gate", "gate", "");
    double bag = log(4.0 / 2) + 1, gate = log(4.0 / 3) + 1, damped = (1 + log(2)) * bag;
    const struct {
        const char *weighting;
        double value;
    } cases[] = {{"tfidf", 2 * bag / hypot(2 * bag, gate)},
                 {"sublinear_tfidf", damped / hypot(damped, gate)},
                 {"counts", 2},
                 {"proportions", 2.0 / 3},
                 {"binary", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Features features =
            fitted_features(&arena, &dataset, SOURCE_TEXT, CHOICES("weighting", cases[i].weighting));
        assert_near(cell(&features, 0, 0), cases[i].value, 1e-6);
    }
}

TEST(texts_with_nothing_to_go_on_get_a_reason) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = TEXTS(&arena, "lost bag", "it is the", "http://t.co/x", "");
    Features features = fitted_features(&arena, &dataset, SOURCE_TEXT, NULL);
    assert_int_equal(features.rows, 1);
    const uint8_t reasons[] = {REASON_NONE, REASON_NO_TERMS, REASON_NO_TERMS, REASON_NO_TEXT};
    assert_memory_equal(features.reasons, reasons, sizeof reasons);
}

TEST(ngrams_and_pruning) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = TEXTS(&arena, "lost the bags again", "lost bags gate", "lost bag", "gate lost");
    assert_string_equal(stems_of(&arena, &dataset, CHOICES("ngrams", "2,3")),
                        "bag gate|gate lost|lost bag|lost bag gate");
    assert_string_equal(stems_of(&arena, &dataset, CHOICES("min_docs", "3")), "bag|lost");
    assert_string_equal(stems_of(&arena, &dataset, CHOICES("min_df", "0.75", "max_df", "0.75")), "bag");
    Features top = fitted_features(&arena, &dataset, SOURCE_TEXT, CHOICES("ngrams", "1,2", "max_terms", "3"));
    assert_string_equal(joined_strings(&arena, top.vocabulary.terms, top.vocabulary.count, "|"),
                        "bags|lost|lost bags");
}

TEST(pruning_to_nothing_names_the_setting) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = TEXTS(&arena, "lost bag", "bag lost", "gate");
    assert_refused(&dataset, SOURCE_TEXT, CHOICES("min_docs", "3"), "min_docs");
    assert_refused(&dataset, SOURCE_TEXT, CHOICES("min_df", "0.9"), "min_df");
    assert_refused(&dataset, SOURCE_TEXT, CHOICES("max_df", "0.1"), "max_df");
    assert_refused(&dataset, SOURCE_TEXT, CHOICES("ngrams", "3,3"), "ngrams");
    assert_refused(&dataset, SOURCE_TEXT, CHOICES("stop_words", "lost,bag,gate"), "stop_words");
    assert_refused(&dataset, SOURCE_VECTOR, NULL, "source");
    dataset = TEXTS(&arena, "http://t.co/x 42");
    assert_refused(&dataset, SOURCE_TEXT, NULL, "tokenizer");
}

TEST(contradictory_options_are_refused) {
    SCOPED(arena_free) Arena arena = {0};
    FeatureOptions options = settled_options(&arena, SOURCE_TEXT, CHOICES("min_df", "0.5"));
    options.max_df = 0.1;
    assert_fails(feature_options_check(&options), "invalid_option");
    assert_string_equal(error_last()->field, "min_df");
    options.source = SOURCE_COUNTS;
    assert_fails(feature_options_check(&options), "invalid_option");
    assert_string_equal(error_last()->field, "tokenizer");
}

TEST(only_large_corpora_lose_their_rarest_words_by_default) {
    SCOPED(arena_free) Arena arena = {0};
    for (size_t count = 200; count <= 2000; count *= 10) {
        Dataset dataset = random_texts(&arena, count, 5000);
        Vocabulary vocabulary = fitted_features(&arena, &dataset, SOURCE_TEXT, NULL).vocabulary;
        size_t lonely = 0;
        for (size_t column = 0; column < vocabulary.count; column++)
            lonely += vocabulary.documents[column] == 1;
        assert_int_equal(lonely > 0, count == 200);
    }
}

TEST(threads_and_upload_order_change_nothing) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = random_texts(&arena, 12000, 6000), reversed = dataset;
    assert_ok(ALLOC(&arena, reversed.texts, dataset.count));
    for (size_t i = 0; i < dataset.count; i++)
        reversed.texts[i] = dataset.texts[dataset.count - 1 - i];
    FeatureOptions options =
        settled_options(&arena, SOURCE_TEXT, CHOICES("ngrams", "1,2", "max_terms", "3000"));
    Run threaded = {0};
    Features alone, shared;
    Bundle first = {&arena}, second = {&arena};
    assert_ok(pool_create(4, &threaded.pool));
    assert_ok(features_fit(&(Run){0}, &arena, &dataset, &options, &alone, &first));
    assert_ok(features_fit(&threaded, &arena, &reversed, &options, &shared, &second));
    pool_destroy(threaded.pool);
    assert_ok(matrix_save(&alone.matrix, "matrix", &first));
    assert_ok(matrix_save(&shared.matrix, "matrix", &second));
    for (const NamedArray *array = first.arrays; array; array = array->next) {
        const void *other = bundle_get(&second, array->name, array->type, array->count);
        assert_non_null(other);
        assert_memory_equal(array->data, other, array->count * array_item_size(array->type));
    }
}

TEST(a_fitted_text_transforms_and_reloads_as_it_was_fitted) {
    const char *const *const cases[] = {NULL, CHOICES("ngrams", "1,3", "min_docs", "3", "stop_words", "bag"),
                                        CHOICES("tokenizer", "word", "standardize", "true"),
                                        CHOICES("svd", "4")};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(arena_free) Arena arena = {0};
        SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
        Dataset dataset = random_texts(&arena, 150, 30);
        FeatureOptions options = settled_options(&arena, SOURCE_TEXT, cases[i]);
        Features fitted, loaded, single;
        Bundle bundle = {&arena};
        assert_ok(features_fit(&(Run){0}, &arena, &dataset, &options, &fitted, &bundle));
        assert_ok(features_save(&fitted, &bundle));
        assert_ok(features_load(&arena, &bundle, &loaded));
        assert_memory_equal(loaded.term_counts.values, fitted.term_counts.values,
                            matrix_stored(&fitted.term_counts) * sizeof(float));
        assert_ok(vectorizer_load(&options, &bundle, &vectorizer));
        for (size_t document = 0; document < dataset.count; document++) {
            Dataset one = {.count = 1, .texts = &dataset.texts[document]};
            assert_ok(vectorizer_transform(&(Run){0}, &arena, vectorizer, &one, &single));
            assert_same_row(&fitted, document, &single, 0);
            assert_same_row(&fitted, document, &loaded, document);
        }
    }
}

TEST(standardised_counts_stay_sparse) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = {.count = 3,
                       .counts = {(size_t[]){0, 2, 3, 4}, (uint32_t[]){1, 0, 0, 0}, (float[]){3, 2, 2, 2},
                                  (Str[]){STR("same"), STR("The Rare")}, 2}};
    Features features = fitted_features(&arena, &dataset, SOURCE_COUNTS,
                                        CHOICES("weighting", "counts", "standardize", "true"));
    assert_string_equal(joined_strings(&arena, features.vocabulary.terms, 2, "|"), "The Rare|same");
    assert_int_equal(matrix_stored(&features.matrix), 4);
    assert_near(cell(&features, 0, 0), 2 / sqrt(3), 1e-6);
    assert_near(cell(&features, 1, 0), -1 / sqrt(3), 1e-6);
    assert_near(cell(&features, 1, 1), 0, 0);
}

TEST(fields_keep_their_precision) {
    enum { ROWS = 1000 };
    SCOPED(arena_free) Arena arena = {0};
    static double values[4][ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        double step = (double)(row % 2);
        values[0][row] = 14.62;
        values[1][row] = 1 + 1e-12 * step;
        values[2][row] = 1.7e9 + 0.25 * step;
        values[3][row] = 1e300 * step;
    }
    Column columns[] = {{"same", .numbers = values[0]},
                        {"tiny", .numbers = values[1]},
                        {"far", .numbers = values[2]},
                        {"huge", .numbers = values[3]}};
    Dataset dataset = {.count = ROWS, .columns = columns, .column_count = COUNT_OF(columns)};
    Features scaled = fitted_features(&arena, &dataset, SOURCE_FIELDS, NULL);
    assert_near(cell(&scaled, 1, 0), 0, 0);
    for (size_t column = 1; column < COUNT_OF(columns); column++)
        assert_near(cell(&scaled, 1, column), sqrt((ROWS - 1.0) / ROWS), column == 1 ? 1e-3 : 1e-6);
    Features raw =
        fitted_features(&arena, &dataset, SOURCE_FIELDS, CHOICES("fields", "far", "standardize", "false"));
    assert_near(raw.column_origins[0] + raw.column_scales[0] * cell(&raw, 1, 0), 1.7e9 + 0.25, 0);
    assert_refused(&dataset, SOURCE_FIELDS, CHOICES("standardize", "false"), "huge");
}

TEST(missing_and_unseen_values_are_never_zeros) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    Column columns[] = {{"x", .numbers = (double[]){1, 3, NAN}},
                        {"colour", true, NULL, (int32_t[]){0, -1, 0}, (Str[]){STR("red")}, 1}};
    Dataset dataset = {.count = 3, .columns = columns, .column_count = 2};
    FeatureOptions options = settled_options(&arena, SOURCE_FIELDS, NULL);
    Features features;
    Bundle bundle = {&arena};
    assert_ok(features_fit(&(Run){0}, &arena, &dataset, &options, &features, &bundle));
    assert_int_equal(features.reasons[2], REASON_MISSING_VALUE);
    assert_near(cell(&features, 1, 0), sqrt(0.5), 1e-6);

    columns[0].numbers[2] = -1e200;
    columns[1] = (Column){"colour", true, NULL, (int32_t[]){1, -1, 0}, (Str[]){STR("blue"), STR("red")}, 2};
    assert_ok(vectorizer_load(&options, &bundle, &vectorizer));
    assert_ok(vectorizer_transform(&(Run){0}, &arena, vectorizer, &dataset, &features));
    assert_int_equal(features.rows, 3);
    assert_near(cell(&features, 2, 0), -1e15, 1e8);
    for (size_t row = 0; row < features.rows; row++)
        assert_int_equal(features.categories[0].codes[row],
                         ((int32_t[]){0, 1, -1})[features.row_documents[row]]);
}

TEST(vectors_come_with_the_terms_of_their_texts) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    Dataset dataset = TEXTS(&arena, "lost bag", "the", "gate");
    dataset.vectors = (float[]){1, 2, 3, 4, NAN, 0};
    dataset.dimensions = 2;
    FeatureOptions options = settled_options(&arena, SOURCE_VECTOR, NULL);
    Features features;
    Bundle bundle = {&arena};
    assert_ok(features_fit(&(Run){0}, &arena, &dataset, &options, &features, &bundle));
    assert_near(cell(&features, 1, 1), 4, 0);
    assert_int_equal(features.reasons[2], REASON_NO_VECTOR);
    assert_int_equal(features.vocabulary.count, 2);

    dataset.dimensions = 1;
    assert_ok(vectorizer_load(&options, &bundle, &vectorizer));
    assert_fails(vectorizer_transform(&(Run){0}, &arena, vectorizer, &dataset, &features),
                 "wrong_dimensions");
}

TEST(listed_term_frequencies_follow_the_formula) {
    for (int quarters = 0; quarters < 100; quarters++) {
        float count = (float)quarters / 4;
        assert_float_equal(sublinear_tf(count), count <= 1 ? count : 1 + logf(count), 3e-7F);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listed_term_frequencies_follow_the_formula),
        cmocka_unit_test(weightings_match_arithmetic),
        cmocka_unit_test(texts_with_nothing_to_go_on_get_a_reason),
        cmocka_unit_test(ngrams_and_pruning),
        cmocka_unit_test(pruning_to_nothing_names_the_setting),
        cmocka_unit_test(contradictory_options_are_refused),
        cmocka_unit_test(only_large_corpora_lose_their_rarest_words_by_default),
        cmocka_unit_test(threads_and_upload_order_change_nothing),
        cmocka_unit_test(a_fitted_text_transforms_and_reloads_as_it_was_fitted),
        cmocka_unit_test(standardised_counts_stay_sparse),
        cmocka_unit_test(fields_keep_their_precision),
        cmocka_unit_test(missing_and_unseen_values_are_never_zeros),
        cmocka_unit_test(vectors_come_with_the_terms_of_their_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
