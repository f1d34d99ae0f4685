#include "connection.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Status copy_into(const Run *run, Database *database, Transaction *target) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(connection_script(target, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
    TRY(transaction_read(database, &read));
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

    Transaction target = {0};
    Status status = sql_status(
        &target, sqlite3_open_v2(path.data, &target.handle, SQLITE_OPEN_READWRITE, wiping_vfs_name()));
    /* With no journal SQLite needs the name no longer, and a crash then leaves nothing behind. */
    unlink(path.data);
    if (status == STATUS_OK)
        status = copy_into(run, database, &target);
    sqlite3_close(target.handle);
    TRY(status);
    if (fstat(copy->file, &info) != 0)
        return file_failure("measure the backup");
    copy->file_length = (size_t)info.st_size;
    return STATUS_OK;
}
