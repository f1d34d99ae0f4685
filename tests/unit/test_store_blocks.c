/* Damage to blocks, and merging them. */
#include "kindred/base/parallel.h"
#include "store/connection.h"
#include "support/store_fixture.h"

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
    sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit_after, &(int){0});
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_documents_are_named_and_a_time_range_does_not_read_them),
        cmocka_unit_test(a_flipped_bit_anywhere_in_a_block_is_found_and_never_served),
        cmocka_unit_test(a_backlog_is_merged_whole_or_not_at_all_and_under_a_reader),
        cmocka_unit_test(merging_neither_hides_damage_nor_stops_at_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
