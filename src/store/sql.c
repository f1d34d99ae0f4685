#include "connection.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
    bool in_use;
} Cached;

static bool means_full(int number) {
    return number == ENOSPC || number == EDQUOT || number == EFBIG;
}

static Status fail_full(void) {
    return FAIL(STATUS_NO_SPACE, "disk_full",
                "The data directory's disk is full, so nothing was stored. Free some space and try again.");
}

Status file_failure(const char *action) {
    if (means_full(errno))
        return fail_full();
    return FAIL(STATUS_INTERNAL, "storage_failure", "Could not %s: %m.", action);
}

Status sql_status(Transaction *transaction, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return STATUS_OK;
    /* SQLite does not record errno for every failure, a commit's among them. */
    int number = errno, primary = code & 0xff;
    const char *message = sqlite3_errmsg(transaction->handle);
    if (primary == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return FAIL_NO_MEMORY();
    if (primary == SQLITE_FULL ||
        ((primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN) && means_full(number)))
        return fail_full();
    if (primary == SQLITE_CORRUPT || primary == SQLITE_NOTADB)
        return FAIL(STATUS_DAMAGED, "damaged", "The database is damaged (%s). Restore it from a backup.",
                    message);
    if (code == SQLITE_CONSTRAINT_FOREIGNKEY)
        return FAIL(STATUS_CONFLICT, "deleted_meanwhile",
                    "What this belongs to was deleted in the meantime.");
    if (code == SQLITE_CONSTRAINT_TRIGGER)
        return FAIL(STATUS_CONFLICT, "in_use", "%s", message);
    return FAIL(STATUS_INTERNAL, "storage_failure", "The database failed: %s.", message);
}

Status connection_open_file(const char *path, int flags, Transaction **opened) {
    Transaction *connection = calloc(1, sizeof *connection);
    if (!connection)
        return FAIL_NO_MEMORY();
    flags |= SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
    Status status =
        sql_status(connection, sqlite3_open_v2(path, &connection->handle, flags, wiping_vfs_name()));
    if (status == STATUS_OK)
        status = connection_script(connection, "PRAGMA busy_timeout = 5000; PRAGMA temp_store = MEMORY;"
                                               "PRAGMA cache_size = -512");
    if (status == STATUS_OK)
        *opened = connection;
    else
        connection_close(connection);
    return status;
}

Status connection_open(Database *database, int flags, Transaction **opened) {
    TRY(connection_open_file(database->path, flags, opened));
    (*opened)->database = database;
    return STATUS_OK;
}

void connection_close(Transaction *connection) {
    if (!connection)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(&connection->statements, Cached); i++)
        sqlite3_finalize(BUFFER_ITEMS(&connection->statements, Cached)[i].statement);
    buffer_free(&connection->statements);
    sqlite3_close(connection->handle);
    free(connection);
}

Status connection_script(Transaction *connection, const char *sql) {
    return sql_status(connection, sqlite3_exec(connection->handle, sql, NULL, NULL, NULL));
}

static Status take_statement(Query *query, const char *sql) {
    Transaction *connection = query->transaction;
    Buffer *cache = &connection->statements;
    size_t count = BUFFER_COUNT(cache, Cached), slot = 0;
    Cached *cached = BUFFER_ITEMS(cache, Cached);
    while (slot < count && (cached[slot].sql != sql || cached[slot].in_use))
        slot++;
    if (slot == count) {
        sqlite3_stmt *statement;
        cache->failed = false;
        TRY(buffer_reserve(cache, sizeof(Cached)));
        TRY(sql_status(connection, sqlite3_prepare_v3(connection->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                      &statement, NULL)));
        BUFFER_PUSH(cache, Cached, ((Cached){sql, statement}));
        cached = BUFFER_ITEMS(cache, Cached);
    }
    cached[slot].in_use = true;
    query->statement = cached[slot].statement;
    query->slot = slot;
    return STATUS_OK;
}

static int bind(sqlite3_stmt *statement, int index, const Value *value) {
    Str bytes = value->bytes;
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, bytes.data, bytes.length, SQLITE_STATIC, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, bytes.data, bytes.length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

Query query_start(Transaction *transaction, const char *sql, const Value *values) {
    Query query = {.transaction = transaction};
    query.status = take_statement(&query, sql);
    for (int i = 0;
         query.status == STATUS_OK && values[i].type && i < sqlite3_bind_parameter_count(query.statement);
         i++)
        query.status = sql_status(transaction, bind(query.statement, i + 1, &values[i]));
    return query;
}

bool query_next(Query *query) {
    if (query->status != STATUS_OK)
        return false;
    errno = 0;
    int code = sqlite3_step(query->statement);
    query->status = sql_status(query->transaction, code);
    return code == SQLITE_ROW;
}

void query_end(Query *query) {
    if (!query->statement)
        return;
    sqlite3_reset(query->statement);
    sqlite3_clear_bindings(query->statement);
    BUFFER_ITEMS(&query->transaction->statements, Cached)[query->slot].in_use = false;
    query->statement = NULL;
}

Status sql_execute(Transaction *transaction, const char *sql, const Value *values) {
    SCOPED(query_end) Query query = query_start(transaction, sql, values);
    while (query_next(&query)) {
    }
    return query.status;
}

Status query_single(Query query, int64_t *value) {
    *value = query_next(&query) ? query_int(&query, 0) : 0;
    query_end(&query);
    return query.status;
}

void *query_all(Query query, RowReader reader, size_t item_size, Arena *arena, size_t *count) {
    SCOPED(buffer_free) Buffer items = {0};
    while (query_next(&query)) {
        void *item = buffer_extend(&items, item_size);
        Status status = item ? reader(&query, arena, item) : STATUS_NO_MEMORY;
        if (status != STATUS_OK)
            query.status = status;
    }
    query_end(&query);
    *count = items.length / item_size;
    return query.status == STATUS_OK ? buffer_finish(&items, arena) : NULL;
}

Str query_str(Query *query, int column) {
    if (query_is_null(query, column))
        return (Str){0};
    const char *data = sqlite3_column_blob(query->statement, column);
    if (data)
        return (Str){data, (size_t)sqlite3_column_bytes(query->statement, column)};
    if (sqlite3_errcode(query->transaction->handle) != SQLITE_NOMEM)
        return STR("");
    query->status = FAIL_NO_MEMORY();
    return (Str){0};
}

Status query_copy(Query *query, int column, Arena *arena, const char **text) {
    Str copy = query_str(query, column);
    TRY(query->status);
    TRY(str_copy(arena, copy, &copy));
    *text = copy.data;
    return STATUS_OK;
}

int64_t sql_inserted_id(Transaction *write) {
    return sqlite3_last_insert_rowid(write->handle);
}

size_t sql_changes(Transaction *write) {
    return (size_t)sqlite3_changes64(write->handle);
}

/* A plain error means that the row is missing or too short. */
static Status blob_status(Transaction *read, int code) {
    return sql_status(read, code == SQLITE_ERROR ? SQLITE_CORRUPT : code);
}

Status sql_open_blob(Transaction *read, const char *table, const char *column, int64_t row,
                     sqlite3_blob **blob) {
    return blob_status(read, *blob ? sqlite3_blob_reopen(*blob, row)
                                   : sqlite3_blob_open(read->handle, "main", table, column, row, 0, blob));
}

Status sql_read_blob_at(Transaction *read, sqlite3_blob *blob, size_t offset, void *target, size_t size) {
    return blob_status(read, sqlite3_blob_read(blob, target, (int)size, (int)offset));
}

Status sql_read_blob(Transaction *read, const char *table, const char *column, int64_t row, void *target,
                     size_t size) {
    sqlite3_blob *blob = NULL;
    Status status = sql_open_blob(read, table, column, row, &blob);
    if (status == STATUS_OK)
        status = sql_read_blob_at(read, blob, 0, target, size);
    sqlite3_blob_close(blob);
    return status;
}
