/* Opening the data directory and bringing its database up to date. */
#include "connection.h"

#include "kindred/base/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x4b6e6472 }; /* "Kndr" */

static Status fail_directory(const char *action, const char *path) {
    return FAIL_FIELD(STATUS_INVALID, "bad_data_dir", "data-dir", "Could not %s `%s`: %m.", action, path);
}

static Status make_directories(Arena *arena, const char *directory) {
    char *path;
    size_t length = strlen(directory);
    TRY(COPY(arena, path, directory, length + 1));
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        path[end] = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            return fail_directory("create", path);
        path[end] = directory[end];
    }
    return STATUS_OK;
}

static Status claim_directory(Database *database) {
    const char *directory = database->directory;
    TRY(make_directories(&database->arena, directory));
    database->lock_file = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (database->lock_file < 0)
        return fail_directory("open", directory);
    if (flock(database->lock_file, LOCK_EX | LOCK_NB) != 0)
        return errno != EWOULDBLOCK
                   ? fail_directory("lock", directory)
                   : FAIL_FIELD(STATUS_CONFLICT, "data_dir_in_use", "data-dir",
                                "Another daemon is using `%s`. Stop it, or choose another data-dir.",
                                directory);
    /* A directory that was there keeps its mode, as it may be shared. SQLite gives the log this file's. */
    int file = open(database->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_directory("open", database->path);
    (void)fchmod(file, 0600);
    close(file);
    return STATUS_OK;
}

/* The number in "migrations/001_corpora.sql", or 0 for any other file. */
static int64_t migration_number(const EmbeddedFile *file) {
    static const char folder[] = "migrations/";
    return strncmp(file->path, folder, strlen(folder)) == 0 ? strtol(file->path + strlen(folder), NULL, 10)
                                                            : 0;
}

Status connection_check_format(Transaction *connection, const char *path, int64_t *format) {
    int64_t application, tables, newest = 0;
    TRY(query_single(QUERY(connection, "PRAGMA application_id"), &application));
    TRY(query_single(QUERY(connection, "SELECT count(*) FROM sqlite_schema"), &tables));
    TRY(query_single(QUERY(connection, "PRAGMA user_version"), format));
    if (tables > 0 && application != APPLICATION_ID)
        return FAIL(STATUS_DAMAGED, "foreign_database", "`%s` is not a Kindred database.", path);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (migration_number(file) > newest)
            newest = migration_number(file);
    if (*format > newest)
        return FAIL(STATUS_CONFLICT, "newer_database",
                    "`%s` was written by a newer version of Kindred (format %ld; this one reads up to %ld). "
                    "Upgrade, or restore an older backup.",
                    path, (long)*format, (long)newest);
    return STATUS_OK;
}

static Status migrate(Database *database, int64_t version) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(database, &write));
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (migration_number(file) <= version)
            continue;
        char mark[96];
        snprintf(mark, sizeof mark, "PRAGMA user_version = %ld; PRAGMA application_id = %d",
                 (long)migration_number(file), APPLICATION_ID);
        TRY(connection_script(write, file->data));
        TRY(connection_script(write, mark));
    }
    return transaction_commit(&write);
}

static Status discard_staged_bundles(Database *database) {
    Status status = EXECUTE(database->writer, "UPDATE bundles SET state = 'discarded' "
                                              "WHERE state <> 'published' AND state = 'staged'");
    return status == STATUS_NO_SPACE ? STATUS_OK : status;
}

static void text_hash(sqlite3_context *context, UNUSED int count, sqlite3_value **values) {
    Str text = {sqlite3_value_blob(values[0]), (size_t)sqlite3_value_bytes(values[0])};
    sqlite3_result_int64(context, (int64_t)str_hash(text, 0));
}

static Status start(Database *database, const char *directory) {
    SCOPED(buffer_free) Buffer path = {0};
    /* SQLite may take a name that starts with "file:" for a URI. */
    buffer_printf(&path, "%s%s/kindred.db%c", directory[0] == '/' ? "" : "./", directory, '\0');
    TRY(BUFFER_FINISH(&path, &database->arena, database->path));
    TRY(COPY(&database->arena, database->directory, directory, strlen(directory) + 1));
    TRY(claim_directory(database));
    TRY(connection_open(database, SQLITE_OPEN_READWRITE, &database->writer));
    int64_t version;
    TRY(connection_check_format(database->writer, database->path, &version));
    _Static_assert(PAGE_BYTES == 8192 && MAX_PAGES == 200000000, "as set below");
    if (version == 0)
        TRY(connection_script(database->writer, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL"));
    TRY(connection_script(database->writer,
                          "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;"
                          "PRAGMA secure_delete = ON; PRAGMA cache_size = -8192;"
                          "PRAGMA journal_size_limit = 67108864; PRAGMA max_page_count = 200000000"));
    TRY(sql_status(database->writer, sqlite3_create_function(database->writer->handle, "text_hash", 1,
                                                             SQLITE_UTF8, NULL, text_hash, NULL, NULL)));
    log_watch(database);
    TRY(migrate(database, version));
    return discard_staged_bundles(database);
}

Status database_open(const char *directory, Database **opened) {
    Database *database = calloc(1, sizeof *database);
    if (!database)
        return FAIL_NO_MEMORY();
    database->lock_file = -1;
    atomic_init(&database->scrub_due, true);
    pthread_mutex_init(&database->lock, NULL);
    pthread_cond_init(&database->released, NULL);
    Status status = start(database, directory);
    if (status == STATUS_OK)
        *opened = database;
    else
        database_close(database);
    return status;
}

void database_close(Database *database) {
    if (!database)
        return;
    for (Transaction *reader = database->idle_readers, *next; reader; reader = next) {
        next = reader->next_idle;
        connection_close(reader);
    }
    connection_close(database->writer);
    writer_drop_filters(database);
    if (database->lock_file >= 0)
        close(database->lock_file);
    pthread_cond_destroy(&database->released);
    pthread_mutex_destroy(&database->lock);
    arena_free(&database->arena);
    free(database);
}
