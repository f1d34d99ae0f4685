/* Fails the first allocation of an operation, then the second, and so on, SQLite's among them. */
#include "kindred/store/bundles.h"
#include "support/store_fixture.h"

#include <limits.h>

static long countdown = -1; /* allocations until the one that fails */
static long outstanding;

/* The sanitizers have allocators of their own, so under them each operation just runs once. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void *system_malloc(size_t size) __asm__("__libc_malloc");
void *system_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *system_realloc(void *block, size_t size) __asm__("__libc_realloc");
void system_free(void *block) __asm__("__libc_free");

static bool refused(void) {
    return countdown >= 0 && countdown-- == 0;
}

static void *counted(void *block) {
    outstanding += block != NULL;
    return block;
}

void *malloc(size_t size) {
    return refused() ? NULL : counted(system_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return refused() ? NULL : counted(system_calloc(count, size));
}

void *realloc(void *block, size_t size) {
    if (!block)
        return malloc(size);
    return refused() ? NULL : system_realloc(block, size);
}

void free(void *block) {
    outstanding -= block != NULL;
    system_free(block);
}
#endif

static int versions[4];

static Status replace(Fixture *fixture) {
    TRY(fixture_upload(fixture, (uint32_t[]){1, 3, 3}, 3, versions[1] + 1, 10, &(ChangeOutcome){0}));
    versions[3] = ++versions[1];
    return STATUS_OK;
}

static Status delete_some(Fixture *fixture) {
    Filter late = FILTER_ALL;
    late.from = 2;
    TRY(changes_delete_matching(fixture->database, "c", &late, NULL, &(ChangeOutcome){0}));
    versions[2] = versions[3] = 0;
    return STATUS_OK;
}

static Status read_all(Fixture *fixture) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    Dataset dataset;
    StoredDocument found;
    TRY(transaction_read(fixture->database, &read));
    TRY(corpora_find(read, "c", &arena, &corpus));
    for (int categorical = 0; categorical < 2; categorical++) {
        DatasetParts parts = {
            .texts = true, .columns = &(ColumnRequest){"version", categorical}, .column_count = 1};
        TRY(documents_load(read, &corpus, &(Scan){.run = &(Run){0}}, &parts, &arena, &dataset, NULL));
        assert_int_equal(dataset.count, corpus.documents);
    }
    TRY(documents_fetch(read, &corpus, &STR("0"), 1, &arena, &found));
    assert_int_equal(found.sequence, 1);
    return STATUS_OK;
}

static Status keep_bundle(Fixture *fixture) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    Bundle bundle = {&arena}, loaded = {&arena};
    TRY(bundle_put_size(&bundle, "k", 7));
    TRY(bundles_stage(fixture->database, &(Run){0}, &bundle, &staged));
    TRY(transaction_write(fixture->database, &write));
    TRY(bundles_load(write, staged.id, "", &loaded));
    assert_non_null(bundle_find(&loaded, "k"));
    TRY(bundles_publish(write, &staged));
    return transaction_commit(&write);
}

TEST(a_failed_allocation_is_an_error_that_changes_and_leaks_nothing) {
    Status (*const operations[])(Fixture *) = {replace, read_all, keep_bundle, delete_some};
    long before = 0;
    /* The first round, with no failures, lets the libraries make what they keep for good. */
    for (int round = 0; round < 2; round++) {
        before = outstanding;
        FIXTURE(fixture);
        assert_ok(fixture_upload(&fixture, (uint32_t[]){0, 1, 2, 3}, 4, 1, 10, &(ChangeOutcome){0}));
        memcpy(versions, (int[]){1, 1, 1, 1}, sizeof versions);
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            for (long spared = 0, left = -1; left < 0; spared++) {
                countdown = round ? spared : LONG_MAX;
                Status status = operations[i](&fixture);
                left = countdown;
                countdown = -1;
                if (status != STATUS_NO_MEMORY)
                    assert_ok(status);
                assert_true(fixture_holds(&fixture, versions, COUNT_OF(versions)));
            }
    }
    assert_int_equal(outstanding, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_an_error_that_changes_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
