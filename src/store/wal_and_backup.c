/* The database as files: the write-background log, free space and backups. */
#include "connection.h"

#include "kindred/base/numbers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    LOG_BYTES = 32 << 20,
    CROWDED = 4, /* times its limit, from where a checkpoint waits a little for readers */
    READER_WAIT_MS = 100,
    SCRUB_TRIES = 10,
    SPARE_PAGES = 32, /* free pages not worth giving back */
    RESERVE_BYTES = 64 << 20,
};

static int note_log_size(void *context, __attribute__((unused)) sqlite3 *handle,
                         __attribute__((unused)) const char *name, int pages) {
    Database *database = context;
    if ((size_t)pages < database->log_pages)
        database->checkpoint_at = database->log_limit;
    database->log_pages = (size_t)pages;
    database->written = true;
    return SQLITE_OK;
}

static size_t reserve_of(const struct statvfs *disk) {
    return min_size(RESERVE_BYTES, disk->f_blocks * disk->f_frsize / 16);
}

void log_watch(Database *database) {
    /* The reserve must hold the log, and then its pages' copies in the database. */
    struct statvfs disk;
    bool known = fstatvfs(database->lock_file, &disk) == 0 && disk.f_blocks > 0;
    database->log_limit = (known ? min_size(LOG_BYTES, reserve_of(&disk) / 2) : LOG_BYTES) / PAGE_BYTES;
    database->checkpoint_at = database->log_limit;
    sqlite3_wal_hook(database->writer->handle, note_log_size, database);
}

/* True if the whole log reached the database. A failure loses nothing, and is tried again later. */
static bool checkpoint(Database *database, int mode, int wait_ms) {
    sqlite3 *handle = database->writer->handle;
    int pages, copied;
    sqlite3_busy_timeout(handle, wait_ms);
    bool whole =
        sqlite3_wal_checkpoint_v2(handle, NULL, mode, &pages, &copied) == SQLITE_OK && copied == pages;
    sqlite3_busy_timeout(handle, 5000);
    if (whole)
        database->log_pages = 0;
    database->checkpoint_at = max_size(database->log_limit, database->log_pages + database->log_limit / 4);
    return whole;
}

void log_keep_bounded(Database *database) {
    if (database->log_pages < database->checkpoint_at)
        return;
    if (database->log_pages < CROWDED * database->log_limit)
        checkpoint(database, SQLITE_CHECKPOINT_PASSIVE, 0);
    else
        checkpoint(database, SQLITE_CHECKPOINT_RESTART, READER_WAIT_MS);
}

static bool scrub(Database *database, int wait_ms) {
    writer_await_turn(database);
    bool done = checkpoint(database, SQLITE_CHECKPOINT_TRUNCATE, wait_ms);
    /* The cached pages have not been wiped, and would be logged again. */
    sqlite3_db_release_memory(database->writer->handle);
    atomic_store(&database->scrub_due, !done);
    writer_pass_turn(database);
    return done;
}

void database_scrub(Database *database) {
    for (int i = 0; i < SCRUB_TRIES && !scrub(database, READER_WAIT_MS / SCRUB_TRIES); i++) {
    }
}

void database_rest(Database *database) {
    if (atomic_load(&database->scrub_due) && scrub(database, READER_WAIT_MS / SCRUB_TRIES))
        return;
    writer_await_turn(database);
    if (!database->written && database->log_pages) {
        checkpoint(database, SQLITE_CHECKPOINT_PASSIVE, 0);
        writer_drop_filters(database);
    }
    database->written = false;
    writer_pass_turn(database);
}

Status database_shrink(Database *database, bool *more) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t free_pages, pages;
    TRY(transaction_stage(database, &write));
    TRY(query_single(QUERY(write, "PRAGMA freelist_count"), &free_pages));
    TRY(query_single(QUERY(write, "PRAGMA page_count"), &pages));
    /* Writes under way soon use a few free pages again. */
    *more = free_pages > SPARE_PAGES + pages / 64;
    if (!*more)
        return STATUS_OK;
    TRY(connection_script(write, "PRAGMA incremental_vacuum(256)"));
    atomic_store(&database->scrub_due, true);
    return transaction_commit(&write);
}

Status database_require_room(Database *database, size_t bytes) {
    struct statvfs disk;
    if (fstatvfs(database->lock_file, &disk) != 0 || disk.f_blocks == 0)
        return STATUS_OK;
    size_t available = disk.f_bavail * disk.f_frsize;
    size_t needed = bytes + min_size(bytes, database->log_limit * PAGE_BYTES) + reserve_of(&disk);
    if (available >= needed)
        return STATUS_OK;
    return FAIL(STATUS_NO_SPACE, "disk_full",
                "The data directory's disk has %.1f MB free and this needs %.1f MB, so nothing was stored. "
                "Free some space, or delete a corpus or model, and try again.",
                (double)available / 1e6, (double)needed / 1e6);
}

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
