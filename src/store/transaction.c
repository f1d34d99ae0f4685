#include "connection.h"

enum { IDLE_READERS = 12 };

static Status begin_writing(Database *database, bool syncs) {
    Transaction *writer = database->writer;
    if (database->syncs != syncs)
        TRY(connection_script(writer, syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    database->syncs = syncs;
    return EXECUTE(writer, "BEGIN IMMEDIATE");
}

static Status take_writer(Database *database, bool syncs, Transaction **write) {
    writer_await_turn(database);
    *write = database->writer;
    Status status = begin_writing(database, syncs);
    if (status != STATUS_OK)
        transaction_end(write);
    return status;
}

Status transaction_write(Database *database, Transaction **write) {
    return take_writer(database, true, write);
}

Status transaction_stage(Database *database, Transaction **write) {
    return take_writer(database, false, write);
}

Status transaction_read(Database *database, Transaction **read) {
    pthread_mutex_lock(&database->lock);
    *read = database->idle_readers;
    if (*read) {
        database->idle_readers = (*read)->next_idle;
        database->idle_count--;
    }
    pthread_mutex_unlock(&database->lock);
    if (!*read)
        TRY(connection_open(database, SQLITE_OPEN_READONLY, read));
    Status status = EXECUTE(*read, "BEGIN");
    if (status != STATUS_OK)
        transaction_end(read);
    return status;
}

Status transaction_commit(Transaction **write) {
    Status status = EXECUTE(*write, "COMMIT");
    /* A full log on a full disk can be reused once it is checkpointed. */
    if (status == STATUS_NO_SPACE)
        atomic_store(&(*write)->database->scrub_due, true);
    if (status == STATUS_OK)
        log_keep_bounded((*write)->database);
    transaction_end(write);
    return status;
}

static void return_reader(Transaction *reader) {
    Database *database = reader->database;
    pthread_mutex_lock(&database->lock);
    bool kept = database->idle_count < IDLE_READERS && sqlite3_get_autocommit(reader->handle);
    if (kept) {
        reader->next_idle = database->idle_readers;
        database->idle_readers = reader;
        database->idle_count++;
    }
    pthread_mutex_unlock(&database->lock);
    if (!kept)
        connection_close(reader);
}

Status sql_execute_alone(Database *database, const char *sql, const Value *values) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_stage(database, &write));
    TRY(sql_execute(write, sql, values));
    return transaction_commit(&write);
}

void transaction_end(Transaction **transaction) {
    Transaction *connection = *transaction;
    if (!connection)
        return;
    *transaction = NULL;
    if (!sqlite3_get_autocommit(connection->handle)) {
        Error cause = *error_last();
        (void)EXECUTE(connection, "ROLLBACK");
        *error_last() = cause;
    }
    if (connection == connection->database->writer)
        writer_pass_turn(connection->database);
    else
        return_reader(connection);
}
