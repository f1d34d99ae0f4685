#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/store/bundles.h"
#include "store/connection.h"
#include "support/store_fixture.h"

#include <stdio.h>

static const uint32_t *first_numbers(Arena *arena, size_t count) {
    uint32_t *numbers;
    assert_ok(ALLOC(arena, numbers, count));
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

/* Every "<7 v1>" anywhere in the files must be a document that is still there. */
static void assert_no_trace(Fixture *fixture, const int *versions) {
    database_scrub(fixture->database);
    for (const char *const *name = (const char *[]){"db", "db-wal", NULL}; *name; name++) {
        char path[96], page[PAGE_BYTES + 1] = {0};
        snprintf(path, sizeof path, "%s/kindred.%s", fixture->folder, *name);
        FILE *file = fopen(path, "r");
        assert_non_null(file);
        while (fread(page, 1, PAGE_BYTES, file) == PAGE_BYTES)
            for (char *at = page, *end; (at = memchr(at, '<', (size_t)(page + PAGE_BYTES - at))); at++) {
                size_t number = strtoul(at + 1, &end, 10);
                long version = strncmp(end, " v", 2) == 0 ? strtol(end + 2, &end, 10) : 0;
                if (version && *end == '>')
                    assert_int_equal(versions[number], version);
            }
        fclose(file);
    }
}

static void upload_at_random(Fixture *fixture, Random *random, int *versions, size_t range, int version) {
    uint32_t numbers[400];
    size_t count = 1 + random_below(random, random_below(random, 40) ? 8 : COUNT_OF(numbers)), replaced = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (uint32_t)random_below(random, range);
        replaced += versions[numbers[i]] != 0;
        versions[numbers[i]] = version;
    }
    ChangeOutcome outcome;
    assert_ok(fixture_upload(fixture, numbers, count, version, random_below(random, 300), &outcome));
    assert_int_equal(outcome.updated, replaced);
    assert_int_equal(outcome.added, count - replaced);
}

static void delete_at_random(Fixture *fixture, Random *random, int *versions, size_t range) {
    Filter filter = FILTER_ALL;
    size_t width = random_below(random, 2) ? 1 : 60, present = 0;
    filter.from = (int64_t)random_below(random, range - width);
    filter.to = filter.from + (int64_t)width;
    for (int64_t i = filter.from; i < filter.to; versions[i++] = 0)
        present += versions[i] != 0;
    ChangeOutcome outcome;
    char id[24];
    snprintf(id, sizeof id, "%ld", (long)filter.from);
    assert_ok(width == 1 ? changes_delete_one(fixture->database, "c", str_from(id), &outcome)
                         : changes_delete_matching(fixture->database, "c", &filter, NULL, &outcome));
    assert_int_equal(outcome.deleted, present);
}

TEST(random_changes_match_a_plain_array_and_leave_no_trace) {
    FIXTURE(fixture);
    Random random = {1};
    int versions[1500] = {0};
    for (int step = 1; step <= 1000; step++) {
        if (step % 3)
            upload_at_random(&fixture, &random, versions, COUNT_OF(versions), step);
        else
            delete_at_random(&fixture, &random, versions, COUNT_OF(versions));
        if (step % 170 == 0)
            fixture_reopen(&fixture);
        if (step % 50 == 0) {
            assert_true(fixture_holds(&fixture, versions, COUNT_OF(versions)));
            assert_no_trace(&fixture, versions);
        }
    }
    assert_in_range(fixture_sql(&fixture, "SELECT sum(count) FROM id_runs"), 1,
                    2 * COUNT_OF(versions) + 4096);
}

TEST(ids_repeat_across_the_chunks_of_one_upload) {
    enum { DISTINCT = 135000, COUNT = 140000 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    uint32_t *numbers;
    int *versions;
    assert_ok(ALLOC(&arena, numbers, COUNT));
    assert_ok(ALLOC(&arena, versions, DISTINCT));
    for (uint32_t i = 0; i < COUNT; i++)
        versions[numbers[i] = i % DISTINCT] = 1;
    ChangeOutcome outcome;
    assert_ok(fixture_upload(&fixture, numbers, COUNT, 1, 0, &outcome));
    assert_int_equal(outcome.updated, COUNT - DISTINCT);
    assert_true(fixture_holds(&fixture, versions, DISTINCT));
}

static int refuse_commit(void *countdown) {
    return --*(int *)countdown < 0;
}

TEST(an_upload_cut_short_at_any_commit_is_all_or_nothing) {
    enum { OLD = 300, NEW = 400, PADDING = 12000 };
    SCOPED(arena_free) Arena arena = {0};
    const uint32_t *numbers = first_numbers(&arena, NEW);
    int before[NEW] = {0}, after[NEW], failures = 0, left_to_purge = 0;
    for (size_t i = 0; i < NEW; i++)
        before[i] = i < OLD, after[i] = 2;
    for (int commits = 0, countdown = -1; countdown < 0; commits++) {
        FIXTURE(fixture);
        ChangeOutcome outcome;
        assert_ok(fixture_upload(&fixture, numbers, OLD, 1, PADDING, &outcome));
        countdown = commits;
        sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit, &countdown);
        bool stored = fixture_upload(&fixture, numbers, NEW, 2, PADDING, &outcome) == STATUS_OK;
        fixture_reopen(&fixture);
        failures += !stored;
        left_to_purge += fixture_sql(&fixture, "SELECT purging > 0 FROM corpora");
        assert_true(fixture_holds(&fixture, stored ? after : before, NEW));
        assert_ok(changes_recover(fixture.database, NULL));
        assert_true(fixture_holds(&fixture, stored ? after : before, NEW));
        assert_int_equal(fixture_sql(&fixture, "SELECT sum(count) FROM blocks"), stored ? NEW : OLD);
    }
    assert_true(failures >= 3 && left_to_purge >= 1);
}

TEST(a_first_upload_cut_short_leaves_no_corpus) {
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    int countdown = 1;
    sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit, &countdown);
    assert_int_not_equal(
        fixture_upload(&fixture, first_numbers(&arena, 50), 50, 1, 100000, &(ChangeOutcome){0}), STATUS_OK);
    fixture_reopen(&fixture);
    assert_fails(changes_delete_corpus(fixture.database, "c", &(int64_t){0}), "corpus_not_found");
    assert_true(fixture_sql(&fixture, "SELECT count(*) FROM blocks") > 0);
    assert_ok(changes_recover(fixture.database, NULL));
    for (bool more = true; more;)
        assert_ok(corpora_sweep(fixture.database, &more));
    assert_int_equal(fixture_sql(&fixture, "SELECT count(*) + (SELECT count(*) FROM corpora) FROM blocks"),
                     0);
}

static Status count_visit(void *count, __attribute__((unused)) const StoredDocument *stored,
                          __attribute__((unused)) bool *stop) {
    ++*(size_t *)count;
    return STATUS_OK;
}

TEST(what_changed_since_a_sequence_number_is_known_for_a_while) {
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    ChangeOutcome outcome;
    assert_ok(fixture_upload(&fixture, (uint32_t[]){0, 1, 2}, 3, 1, 0, &outcome));
    CorpusVersion version = corpora_version(fixture.database, 1);
    assert_ok(fixture_upload(&fixture, (uint32_t[]){3}, 1, 1, 0, &outcome));
    assert_true(corpora_version(fixture.database, 1).changes > version.changes);
    assert_int_equal(corpora_version(fixture.database, 1).removals, version.removals);
    assert_ok(fixture_upload(&fixture, (uint32_t[]){1, 3}, 2, 2, 0, &outcome));
    assert_true(corpora_version(fixture.database, 1).removals > version.removals);
    assert_ok(changes_delete_one(fixture.database, "c", STR("2"), &outcome));
    for (int days = 0; days < 2; days++) {
        assert_ok(changes_age(fixture.database, NULL, &(size_t){0}));
        SCOPED(transaction_end) Transaction *read = NULL;
        Corpus corpus;
        Removal *removals;
        size_t count, added = 0;
        bool complete;
        assert_ok(transaction_read(fixture.database, &read));
        assert_ok(corpora_find(read, "c", &arena, &corpus));
        assert_ok(documents_scan(read, &corpus, &(Scan){.after = 3}, count_visit, &added));
        assert_ok(documents_removed_since(read, &corpus, 3, &arena, &removals, &count, &complete));
        assert_int_equal(added, 2);
        assert_int_equal(complete, days == 0);
        assert_int_equal(count, days == 0 ? 2 : 0);
        if (count == 2) {
            assert_true(removals[0].replaced && removals[0].sequence == 2);
            assert_true(removals[1].sequence == 3 && !removals[1].replaced);
        }
        fixture_sql(&fixture, "UPDATE removals SET removed_at = removed_at - 90000000");
    }
}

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

TEST(damaged_documents_are_named_and_a_time_range_does_not_read_them) {
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    assert_ok(fixture_upload(&fixture, first_numbers(&arena, 100), 100, 1, 1000, &(ChangeOutcome){0}));
    fixture_sql(&fixture, "UPDATE blocks SET bytes = zeroblob(length(bytes)) WHERE first = 1");
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    Filter late = FILTER_ALL;
    late.from = 90;
    size_t count = 0;
    assert_ok(transaction_read(fixture.database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    assert_fails(documents_scan(read, &corpus, &(Scan){0}, count_visit, &count), "damaged");
    assert_ok(documents_scan(read, &corpus, &(Scan){&late}, count_visit, &count));
    assert_int_equal(count, 10);
}

static Status fetch_numbered(Fixture *fixture, int64_t sequence, Arena *arena, StoredDocument *found) {
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    assert_ok(transaction_read(fixture->database, &read));
    assert_ok(corpora_find(read, "c", arena, &corpus));
    return documents_fetch_numbered(read, &corpus, &sequence, 1, arena, found);
}

static void flip_byte(Fixture *fixture, int offset) {
    SCOPED(transaction_end) Transaction *write = NULL;
    sqlite3_blob *blob;
    uint8_t byte;
    assert_ok(transaction_stage(fixture->database, &write));
    assert_int_equal(sqlite3_blob_open(write->handle, "main", "blocks", "bytes", 1, 1, &blob), SQLITE_OK);
    assert_int_equal(sqlite3_blob_read(blob, &byte, 1, offset), SQLITE_OK);
    byte ^= (uint8_t)(1 << offset % 8);
    assert_int_equal(sqlite3_blob_write(blob, &byte, 1, offset), SQLITE_OK);
    sqlite3_blob_close(blob);
    assert_ok(transaction_commit(&write));
}

TEST(a_flipped_bit_anywhere_in_a_block_is_found_and_never_served) {
    enum { COUNT = 12, PADDING = 500 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    StoredDocument sound[COUNT], found;
    assert_ok(fixture_upload(&fixture, first_numbers(&arena, COUNT), COUNT, 1, PADDING, &(ChangeOutcome){0}));
    for (int i = 0; i < COUNT; i++)
        assert_ok(fetch_numbered(&fixture, i + 1, &arena, &sound[i]));
    int size = (int)fixture_sql(&fixture, "SELECT length(bytes) FROM blocks"), served = 0;
    for (int offset = 0; offset < size; offset += offset < 100 ? 1 : 37) {
        int refused = 0;
        flip_byte(&fixture, offset);
        for (int i = 0; i < COUNT; i++) {
            Status status = fetch_numbered(&fixture, i + 1, &arena, &found);
            refused += status == STATUS_DAMAGED;
            if (status == STATUS_DAMAGED)
                continue;
            served++;
            assert_ok(status);
            assert_true(str_equal(found.document.text, sound[i].document.text) &&
                        found.document.timestamp == i);
        }
        assert_true(refused > 0);
        flip_byte(&fixture, offset);
    }
    assert_true(served > 0);
}

/* As a release before format 12 left them: a block each. They arrived at 1000, 1001 and so on. */
static void upload_unmerged(Fixture *fixture, uint32_t count, int *versions) {
    for (uint32_t number = 0; number < count; number++) {
        assert_ok(fixture_upload(fixture, &number, 1, versions[number] = 1, 200, &(ChangeOutcome){0}));
        fixture_sql(fixture, "UPDATE corpora SET merged = sequence");
    }
    fixture_sql(fixture, "UPDATE corpora SET merged = 0");
    fixture_sql(fixture, "UPDATE blocks SET arrived_at = 999 + first");
    assert_int_equal(fixture_sql(fixture, "SELECT count(*) FROM blocks"), count);
}

static Status check_arrival(void *count, const StoredDocument *stored, __attribute__((unused)) bool *stop) {
    assert_int_equal(stored->sequence, stored->document.timestamp + 1);
    assert_int_equal(stored->arrived_at, stored->document.timestamp + 1000);
    ++*(size_t *)count;
    return STATUS_OK;
}

TEST(a_backlog_is_merged_whole_or_not_at_all_and_under_a_reader) {
    enum { COUNT = 600 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    int versions[COUNT];
    bool more;
    upload_unmerged(&fixture, COUNT, versions);
    sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit, &(int){0});
    assert_int_not_equal(changes_merge_blocks(fixture.database, NULL, &more), STATUS_OK);
    fixture_reopen(&fixture);
    assert_true(fixture_holds(&fixture, versions, COUNT));

    Run run = {0};
    Corpus corpus;
    Dataset dataset;
    assert_ok(transaction_read(fixture.database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    assert_ok(changes_merge_blocks(fixture.database, NULL, &more));
    assert_true(!more && fixture_sql(&fixture, "SELECT count(*) FROM blocks") <= 6);
    assert_ok(pool_create(3, &run.pool));
    for (int round = 0; round < 20; round++) {
        assert_ok(documents_load(read, &corpus, &(Scan){.run = &run}, &(DatasetParts){.timestamps = true},
                                 &arena, &dataset, NULL));
        assert_true(dataset.count == COUNT && dataset.timestamps[COUNT - 1] == COUNT - 1);
    }
    pool_destroy(run.pool);
    transaction_end(&read);

    assert_ok(changes_delete_one(fixture.database, "c", STR("0"), &(ChangeOutcome){0}));
    versions[0] = 0;
    assert_true(fixture_holds(&fixture, versions, COUNT));
    assert_no_trace(&fixture, versions);
    size_t count = 0;
    assert_ok(transaction_read(fixture.database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    assert_ok(documents_scan(read, &corpus, &(Scan){0}, check_arrival, &count));
    assert_int_equal(count, COUNT - 1);
}

TEST(merging_neither_hides_damage_nor_stops_at_it) {
    enum { COUNT = 300 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    int versions[COUNT];
    upload_unmerged(&fixture, COUNT, versions);
    flip_byte(&fixture, 40);
    assert_ok(changes_merge_blocks(fixture.database, NULL, &(bool){false}));
    assert_fails(fetch_numbered(&fixture, 1, &arena, &(StoredDocument){0}), "damaged");
    assert_ok(fetch_numbered(&fixture, 2, &arena, &(StoredDocument){0}));
    assert_true(fixture_sql(&fixture, "SELECT max(count) FROM blocks") > 1);
}

static int64_t store_bundle(Fixture *fixture, const Bundle *bundle, bool commit) {
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    assert_ok(bundles_stage(fixture->database, &(Run){0}, bundle, &staged));
    SCOPED(transaction_end) Transaction *write = NULL;
    assert_ok(transaction_write(fixture->database, &write));
    assert_ok(bundles_publish(write, &staged));
    if (commit)
        assert_ok(transaction_commit(&write));
    return staged.id;
}

static Status load_bundle(Fixture *fixture, int64_t id, const char *prefix, Bundle *bundle) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(fixture->database, &read));
    bundle->arrays = NULL;
    return bundles_load(read, id, prefix, bundle);
}

TEST(bundles_come_back_by_prefix_and_only_published_ones_stay) {
    enum { COUNT = 700001 };
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    Bundle bundle = {&arena}, loaded = {&arena};
    const uint32_t *numbers = first_numbers(&arena, COUNT), *found;
    assert_ok(BUNDLE_PUT(&bundle, "fit.large", numbers, COUNT));
    assert_ok(BUNDLE_PUT(&bundle, "fit.empty", numbers, 0));
    assert_ok(bundle_put_size(&bundle, "fitness", 7));
    int64_t id = store_bundle(&fixture, &bundle, true);
    store_bundle(&fixture, &bundle, false);
    assert_ok(bundles_stage(fixture.database, &(Run){0}, &bundle, &(StagedBundle){0}));
    fixture_reopen(&fixture);
    for (bool more = true; more;)
        assert_ok(bundles_sweep(fixture.database, &more));
    assert_int_equal(fixture_sql(&fixture, "SELECT max(bundle) FROM bundle_pieces"), id);

    assert_ok(load_bundle(&fixture, id, "fit.", &loaded));
    assert_ok(BUNDLE_GET(&loaded, "fit.empty", found, 0));
    assert_ok(BUNDLE_GET(&loaded, "fit.large", found, COUNT));
    assert_int_equal(memcmp(found, numbers, COUNT * sizeof *found), 0);
    assert_null(bundle_find(&loaded, "fitness"));

    fixture_sql(&fixture, "UPDATE bundle_pieces SET bytes = zeroblob(8) WHERE name = 'fitness'");
    assert_fails(load_bundle(&fixture, id, "fitness", &loaded), "damaged");
    fixture_sql(&fixture, "DELETE FROM bundle_pieces WHERE start = 262144");
    assert_fails(load_bundle(&fixture, id, "fit.", &loaded), "damaged");
}

TEST(the_log_stays_bounded) {
    FIXTURE(fixture);
    SCOPED(arena_free) Arena arena = {0};
    Bundle bundle = {&arena};
    uint8_t *bytes;
    assert_ok(ALLOC(&arena, bytes, 40 << 20));
    assert_ok(BUNDLE_PUT(&bundle, "bytes", bytes, 40 << 20));
    store_bundle(&fixture, &bundle, true);
    assert_in_range(fixture.database->log_pages * PAGE_BYTES, 1, 10 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_match_a_plain_array_and_leave_no_trace),
        cmocka_unit_test(ids_repeat_across_the_chunks_of_one_upload),
        cmocka_unit_test(an_upload_cut_short_at_any_commit_is_all_or_nothing),
        cmocka_unit_test(a_first_upload_cut_short_leaves_no_corpus),
        cmocka_unit_test(what_changed_since_a_sequence_number_is_known_for_a_while),
        cmocka_unit_test(listed_documents_load_with_their_terms_and_categories_on_any_threads),
        cmocka_unit_test(loading_in_place_equals_the_builder_even_while_the_corpus_changes),
        cmocka_unit_test(damaged_documents_are_named_and_a_time_range_does_not_read_them),
        cmocka_unit_test(a_flipped_bit_anywhere_in_a_block_is_found_and_never_served),
        cmocka_unit_test(a_backlog_is_merged_whole_or_not_at_all_and_under_a_reader),
        cmocka_unit_test(merging_neither_hides_damage_nor_stops_at_it),
        cmocka_unit_test(bundles_come_back_by_prefix_and_only_published_ones_stay),
        cmocka_unit_test(the_log_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
