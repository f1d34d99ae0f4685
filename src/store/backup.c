#include "connection.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_file(Transaction **connection) {
    connection_close(*connection);
}

static Status copy_pages(const Run *run, Transaction *read, Transaction *target) {
    TRY(connection_script(target, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
    /* This takes the snapshot. Without one, the copy would start again after every write. */
    TRY(connection_script(read, "PRAGMA schema_version"));
    sqlite3_backup *backup = sqlite3_backup_init(target->handle, "main", read->handle, "main");
    if (!backup)
        return sql_status(target, sqlite3_extended_errcode(target->handle));
    int code = SQLITE_OK;
    while (code == SQLITE_OK && run_check(run) == STATUS_OK)
        code = sqlite3_backup_step(backup, (1 << 20) / PAGE_BYTES);
    sqlite3_backup_finish(backup);
    TRY(run_check(run));
    return sql_status(target, code);
}

Status database_backup(const Run *run, Database *database, Spool *copy) {
    struct stat info;
    if (stat(database->path, &info) != 0)
        return file_failure("measure the database");
    TRY(database_require_room(database, (size_t)info.st_size));
    SCOPED(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s-copy-XXXXXX", database->path);
    TRY(buffer_status(&path));
    copy->file = mkostemp(path.data, O_CLOEXEC);
    copy->has_file = copy->file >= 0;
    if (!copy->has_file)
        return file_failure("create the backup's file");

    SCOPED(close_file) Transaction *target = NULL;
    SCOPED(transaction_end) Transaction *read = NULL;
    Status status = connection_open_file(path.data, SQLITE_OPEN_READWRITE, &target);
    /* With no journal SQLite needs the name no longer, and a crash then leaves nothing behind. */
    unlink(path.data);
    TRY(status);
    TRY(transaction_read(database, &read));
    TRY(copy_pages(run, read, target));
    if (fstat(copy->file, &info) != 0)
        return file_failure("measure the backup");
    copy->file_length = (size_t)info.st_size;
    return STATUS_OK;
}

/* To read a database, SQLite makes files beside it, unless it is told that nobody can be writing. That is so
 * of a backup, and of a data directory that has no log and cannot be given one. */
static Status open_source(const char *source, Transaction **read) {
    char path[PATH_MAX], log[PATH_MAX + 8];
    struct stat info;
    bool is_folder = stat(source, &info) == 0 && S_ISDIR(info.st_mode);
    snprintf(path, sizeof path, "%s%s", source, is_folder ? "/kindred.db" : "");
    snprintf(log, sizeof log, "%s-wal", path);
    if (access(path, R_OK) != 0)
        return FAIL(STATUS_INVALID, "bad_data_dir", "Could not read `%s`: %m.", path);
    SCOPED(buffer_free) Buffer uri = {0};
    buffer_append_str(&uri, STR("file:"));
    for (const char *byte = path; *byte; byte++)
        buffer_printf(&uri, "%%%02X", (unsigned char)*byte);
    buffer_printf(&uri, "?immutable=%d%c",
                  access(log, F_OK) != 0 && (!is_folder || access(source, W_OK) != 0), 0);
    TRY(buffer_status(&uri));
    TRY(connection_open_file(uri.data, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, read));
    TRY(connection_script(*read, "BEGIN"));
    int64_t format;
    TRY(connection_check_format(*read, path, &format));
    return format ? STATUS_OK : FAIL(STATUS_DAMAGED, "foreign_database", "`%s` is empty.", path);
}

Status database_copy(const Run *run, const char *source, const char *directory) {
    char path[PATH_MAX];
    SCOPED(close_file) Transaction *read = NULL;
    SCOPED(close_file) Transaction *target = NULL;
    snprintf(path, sizeof path, "%s/kindred.db", directory);
    TRY(open_source(source, &read));
    TRY(connection_open_file(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &target));
    return copy_pages(run, read, target);
}
