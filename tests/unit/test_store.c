/* Uploads and deletions are whole, and leave no trace. */
#include "kindred/base/random.h"
#include "store/connection.h"
#include "support/store_fixture.h"

#include <stdio.h>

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
        sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit_after, &countdown);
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
    sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit_after, &countdown);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_match_a_plain_array_and_leave_no_trace),
        cmocka_unit_test(ids_repeat_across_the_chunks_of_one_upload),
        cmocka_unit_test(an_upload_cut_short_at_any_commit_is_all_or_nothing),
        cmocka_unit_test(a_first_upload_cut_short_leaves_no_corpus),
        cmocka_unit_test(what_changed_since_a_sequence_number_is_known_for_a_while),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
