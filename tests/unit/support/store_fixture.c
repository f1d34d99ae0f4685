#include "store_fixture.h"

#include "store/connection.h"
#include "store/sql.h"

#include <stdio.h>
#include <unistd.h>

void fixture_open(Fixture *fixture) {
    snprintf(fixture->folder, sizeof fixture->folder, "/tmp/kindred-XXXXXX");
    assert_non_null(mkdtemp(fixture->folder));
    assert_ok(database_open(fixture->folder, &fixture->database));
}

void fixture_reopen(Fixture *fixture) {
    database_close(fixture->database);
    assert_ok(database_open(fixture->folder, &fixture->database));
}

void fixture_close(Fixture *fixture) {
    char path[96];
    database_close(fixture->database);
    snprintf(path, sizeof path, "%s/kindred.db", fixture->folder);
    unlink(path);
    assert_int_equal(rmdir(fixture->folder), 0);
}

int64_t fixture_sql(Fixture *fixture, const char *sql) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t value;
    assert_ok(transaction_write(fixture->database, &write));
    assert_ok(query_single(QUERY(write, sql), &value));
    assert_ok(transaction_commit(&write));
    return value;
}

Status fixture_upload(Fixture *fixture, const uint32_t *numbers, size_t count, int version, size_t padding,
                      ChangeOutcome *outcome) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(schema_free) Schema schema = {0};
    SCOPED(batch_free) Batch *batch = NULL;
    char *text, id[16];
    TRY(ALLOC(&scratch, text, padding + 32));
    TRY(schema_add_field(&schema, STR("version"), FIELD_NUMBER));
    TRY(batch_create(fixture->database, &schema, NULL, UPLOAD_REPLACE, &batch));
    for (size_t i = 0; i < count; i++) {
        memset(text, 0, 32);
        size_t length = (size_t)snprintf(text, 32, "<%u v%d>", numbers[i], version);
        snprintf(id, sizeof id, "%u", numbers[i]);
        Field field = {STR("version"), FIELD_NUMBER, version};
        TRY(batch_add(batch, &(Document){str_from(id), {text, length + padding}, numbers[i], &field, 1}));
    }
    return changes_add(fixture->database, "c", batch, NULL, outcome);
}

static Status note_version(void *versions, const StoredDocument *stored, __attribute__((unused)) bool *stop) {
    int *version = (int *)versions + stored->document.timestamp;
    assert_int_equal(*version, 0);
    *version = (int)stored->document.fields[0].number;
    return STATUS_OK;
}

bool fixture_holds(Fixture *fixture, const int *versions, size_t count) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    int *scanned;
    Str *ids;
    StoredDocument *found;
    assert_ok(ALLOC(&arena, scanned, count));
    assert_ok(ALLOC(&arena, ids, count));
    assert_ok(ALLOC(&arena, found, count));
    for (size_t i = 0; i < count; i++) {
        char id[24];
        assert_ok(str_copy(&arena, (Str){id, (size_t)snprintf(id, sizeof id, "%zu", i)}, &ids[i]));
    }
    assert_ok(transaction_read(fixture->database, &read));
    assert_ok(corpora_find(read, "c", &arena, &corpus));
    assert_ok(documents_scan(read, &corpus, &(Scan){0}, note_version, scanned));
    assert_ok(documents_fetch(read, &corpus, ids, count, &arena, found));
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        present += scanned[i] != 0;
        assert_int_equal(found[i].sequence ? (int)found[i].document.fields[0].number : 0, scanned[i]);
    }
    assert_int_equal(corpus.documents, present);
    if (!corpus.purging) {
        assert_int_equal(corpus.with_text, present);
        assert_int_equal(corpus.fields[0].count, present);
    }
    return memcmp(scanned, versions, count * sizeof *versions) == 0;
}

const uint32_t *first_numbers(Arena *arena, size_t count) {
    uint32_t *numbers;
    assert_ok(ALLOC(arena, numbers, count));
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

void assert_no_trace(Fixture *fixture, const int *versions) {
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

int refuse_commit_after(void *countdown) {
    return --*(int *)countdown < 0;
}

Status count_visit(void *count, __attribute__((unused)) const StoredDocument *stored,
                   __attribute__((unused)) bool *stop) {
    ++*(size_t *)count;
    return STATUS_OK;
}
