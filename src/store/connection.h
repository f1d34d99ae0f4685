/* The insides of a Database. A Transaction is a connection while someone has it.
 *
 * SQLite before 3.51.3 can lose commits when one connection checkpoints while another writes, so the writer
 * does both, and only in its turn. */
#pragma once

#include "sql.h"

#include <pthread.h>
#include <stdatomic.h>

enum { PAGE_BYTES = 8192, MAX_PAGES = 200000000, VERSION_SLOTS = 1024, KEPT_FILTERS = 48 };

/* About as much as one transaction of a long write should touch. */
enum { STEP_BYTES = 2 << 20 };

struct Transaction {
    Database *database;
    sqlite3 *handle;
    Buffer statements; /* the cache */
    Transaction *next_idle;
};

typedef struct CorpusClaim {
    const char *name;
    struct CorpusClaim *next;
} CorpusClaim;

/* A large Bloom filter of id_index.c, which each upload would otherwise read again. */
typedef struct {
    int64_t run; /* 0 for none */
    uint64_t last_use;
    Buffer words;
} KeptFilter;

struct Database {
    Arena arena;
    const char *directory, *path;
    int lock_file;

    pthread_mutex_t lock; /* guards the members down to the blank line */
    pthread_cond_t released;
    uint64_t next_ticket, serving;
    Transaction *idle_readers;
    size_t idle_count;
    CorpusClaim *claims;

    Transaction *writer; /* this and the members down to the blank line belong to whoever has the turn */
    bool syncs;
    size_t log_pages;  /* in the write-ahead log and not yet checkpointed */
    size_t log_extent; /* the most pages that it has had since its file was emptied */
    size_t checkpoint_at;
    size_t log_limit; /* pages, from where a commit checkpoints; fixed at the start */
    bool written;     /* since the last database_rest() */
    KeptFilter filters[KEPT_FILTERS];
    uint64_t filter_uses;

    atomic_bool scrub_due;
    _Atomic uint64_t changes[VERSION_SLOTS], removals[VERSION_SLOTS];
};

/* Refuses a file that is not ours, or is of a later format. The format of a new one is 0. */
Status connection_check_format(Transaction *connection, const char *path, int64_t *format);

/* Sets SQLite up, the first time. */
const char *wiping_vfs_name(void);

Status connection_open(Database *database, int flags, Transaction **connection);
Status connection_open_file(const char *path, int flags, Transaction **connection); /* of no Database */
void connection_close(Transaction *connection);

/* Statements that are not worth keeping compiled. */
Status connection_script(Transaction *connection, const char *sql);

/* In the writer's turn. */
void writer_drop_filters(Database *database);

void writer_await_turn(Database *database);
void writer_pass_turn(Database *database);

/* Has the writer count the log's pages, in place of SQLite's own checkpoints. */
void log_watch(Database *database);

/* In the writer's turn, after a commit. */
void log_keep_bounded(Database *database);

/* Refuses to add `bytes` if that would leave the disk too full to delete anything. */
Status database_require_room(Database *database, size_t bytes);

/* The failure for `errno`; `action` finishes "Could not ...". */
Status file_failure(const char *action);
