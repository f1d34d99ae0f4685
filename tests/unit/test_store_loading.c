/* Stored documents as columns. */
#include "kindred/base/parallel.h"
#include "support/store_fixture.h"

static void upload_mixed(Fixture *fixture, size_t count) {
    SCOPED(schema_free) Schema schema = {.dimensions = 200};
    SCOPED(batch_free) Batch *batch = NULL;
    Field fields[] = {
        {STR("a"), FIELD_NUMBER}, {STR("b"), FIELD_TEXT, .text = STR("2.5")}, {STR("c"), FIELD_BOOLEAN, 1}};
    for (size_t f = 0; f < COUNT_OF(fields); f++)
        assert_ok(schema_add_field(&schema, fields[f].name, fields[f].type));
    assert_ok(batch_create(fixture->database, &schema, NULL, UPLOAD_REPLACE, &batch));
    float vector[200] = {0};
    for (size_t i = 0; i < count; i++) {
        fields[0].number = vector[199] = (float)i;
        assert_ok(batch_add(batch, &(Document){.text = {i % 5 ? "some text" : NULL, i % 5 ? i % 7 : 0},
                                               .timestamp = (int64_t)i,
                                               .fields = fields + i % 2,
                                               .field_count = i % 3,
                                               .vector = i % 11 ? vector : NULL,
                                               .dimensions = i % 11 ? 200 : 0}));
    }
    assert_ok(changes_add(fixture->database, "c", batch, NULL, &(ChangeOutcome){0}));
}

TEST(loading_in_place_equals_the_builder_even_while_the_corpus_changes) {
    enum { COUNT = 8000 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Run run = {0};
    Corpus corpus;
    upload_mixed(&fixture, COUNT);
    assert_ok(pool_create(3, &run.pool));
    assert_ok(transaction_read(fixture.database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    DatasetParts parts = {true, true, false, true, (ColumnRequest[]){{"c"}, {"a"}, {"b"}, {"none"}}, 4};
    Filter dated = FILTER_ALL;
    dated.from = 0;
    Dataset built, placed;
    int64_t *sequences;
    assert_ok(documents_load(read, &corpus, &(Scan){&dated, .run = &run}, &parts, &arena, &built, NULL));
    for (int round = 0; round < 2; round++) {
        assert_ok(documents_load(read, &corpus, &(Scan){.run = &run}, &parts, &arena, &placed, &sequences));
        assert_true(built.count == COUNT && placed.count == COUNT && sequences[COUNT - 1] == COUNT);
        assert_memory_equal(built.vectors, placed.vectors, COUNT * 200 * sizeof(float));
        assert_memory_equal(built.timestamps, placed.timestamps, COUNT * sizeof(int64_t));
        for (size_t c = 0; c < parts.column_count; c++)
            assert_memory_equal(built.columns[c].numbers, placed.columns[c].numbers, COUNT * sizeof(double));
        for (size_t i = 0; i < COUNT; i++)
            assert_true(str_equal(built.ids[i], placed.ids[i]) &&
                        str_equal(built.texts[i], placed.texts[i]) &&
                        !built.texts[i].data == !placed.texts[i].data);
        assert_ok(changes_delete_matching(fixture.database, "c", &dated, NULL, &(ChangeOutcome){0}));
    }
    pool_destroy(run.pool);
}

TEST(listed_documents_load_with_their_terms_and_categories_on_any_threads) {
    enum { COUNT = 3000, STEP = 7 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    SCOPED(batch_free) Batch *batch = NULL;
    SCOPED(schema_free) Schema schema = {.dimensions = 300};
    assert_ok(schema_add_field(&schema, STR("f"), FIELD_TEXT));
    assert_ok(batch_create(fixture.database, &schema, NULL, UPLOAD_REPLACE, &batch));
    static const float vector[300];
    const Str words[] = {STR("a"), STR("b"), STR("c"), STR("d"), STR("e")};
    for (size_t i = 0; i < COUNT; i++) {
        Str word = words[(COUNT - 1 - i) * COUNT_OF(words) / COUNT];
        Document document = {.timestamp = TIME_NONE,
                             .fields = &(Field){STR("f"), FIELD_TEXT, .text = word},
                             .field_count = i % 2,
                             .counts = &(TermCount){word, (float)i + 1},
                             .term_count = 1,
                             .vector = vector,
                             .dimensions = COUNT_OF(vector)};
        assert_ok(batch_add(batch, &document));
    }
    assert_ok(changes_add(fixture.database, "c", batch, NULL, &(ChangeOutcome){0}));
    int64_t sequences[COUNT / STEP];
    for (size_t i = 0; i < COUNT_OF(sequences); i++)
        sequences[i] = (int64_t)(i * STEP + 1);
    Run run = {0};
    Corpus corpus;
    Dataset dataset;
    uint32_t *places;
    DatasetParts parts = {.counts = true, .columns = &(ColumnRequest){"f", true}, .column_count = 1};
    assert_ok(pool_create(3, &run.pool));
    assert_ok(transaction_read(fixture.database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    assert_ok(documents_load_among(read, &corpus, &(Scan){.run = &run},
                                   (SequenceList){sequences, COUNT_OF(sequences)}, &parts, &arena, &dataset,
                                   &places));
    assert_int_equal(dataset.count, COUNT_OF(sequences));
    for (size_t row = 0, i = 0; row < dataset.count; row++, i += STEP) {
        size_t word = (COUNT - 1 - i) * COUNT_OF(words) / COUNT;
        assert_true(places[row] == row && dataset.counts.starts[row + 1] == row + 1);
        assert_true(str_equal(dataset.counts.names[dataset.counts.terms[row]], words[word]));
        assert_true(dataset.counts.values[row] == (float)i + 1);
        assert_int_equal(dataset.columns->codes[row], i % 2 ? (int32_t)word : -1);
    }
    pool_destroy(run.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_in_place_equals_the_builder_even_while_the_corpus_changes),
        cmocka_unit_test(listed_documents_load_with_their_terms_and_categories_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
