/* The write-ahead log: when it is checkpointed, and the disk space that is kept in reserve for it. */
#include "connection.h"

#include "kindred/base/numbers.h"

#include <sys/statvfs.h>

enum {
    LOG_BYTES = 32 << 20,
    IDLE_LOG_BYTES = 1 << 20, /* a deletion must empty the file, which takes about a millisecond for this */
    CROWDED = 4,              /* times its limit, from where a checkpoint waits a little for readers */
    READER_WAIT_MS = 100,
    SCRUB_TRIES = 10,
    RESERVE_BYTES = 64 << 20,
};

static int note_log_size(void *context, UNUSED sqlite3 *handle, UNUSED const char *name, int pages) {
    Database *database = context;
    if ((size_t)pages < database->log_pages)
        database->checkpoint_at = database->log_limit;
    database->log_pages = (size_t)pages;
    database->log_extent = max_size(database->log_extent, database->log_pages);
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
    if (whole && mode == SQLITE_CHECKPOINT_TRUNCATE)
        database->log_extent = 0;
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
    bool is_long = database->log_extent > IDLE_LOG_BYTES / PAGE_BYTES;
    if (!database->written && (database->log_pages || is_long)) {
        checkpoint(database, is_long ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE, 0);
        writer_drop_filters(database);
    }
    database->written = false;
    writer_pass_turn(database);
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
