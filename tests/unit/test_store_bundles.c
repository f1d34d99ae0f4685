/* Results as they are stored. */
#include "kindred/store/bundles.h"
#include "store/connection.h"
#include "support/store_fixture.h"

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
        cmocka_unit_test(bundles_come_back_by_prefix_and_only_published_ones_stay),
        cmocka_unit_test(the_log_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
