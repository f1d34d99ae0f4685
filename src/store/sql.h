/* Statements, for the files of this module. Each is compiled once a connection and found again by the
 * address of its text, which must therefore be a literal or a static string.
 *
 *     SCOPED(query_end) Query query = QUERY(read, "SELECT name FROM corpora WHERE id > ?", INT(id));
 *     while (query_next(&query))
 *         use(query_str(&query, 0));
 *     return query.status;
 */
#pragma once

#include "kindred/store/database.h"

#include <sqlite3.h>

/* Text and blobs are borrowed until the query ends. An absent one is NULL. */
typedef struct {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    double real;
    Str bytes;
} Value;

#define INT(value) ((Value){SQLITE_INTEGER, .integer = (int64_t)(value)})
#define REAL(value) ((Value){SQLITE_FLOAT, .real = (value)})
#define TEXT(text) ((Value){SQLITE_TEXT, .bytes = (text)})
#define STRING(text) TEXT(str_from(text))
#define BLOB(data, size) ((Value){SQLITE_BLOB, .bytes = {(const char *)(data), (size)}})

typedef struct {
    Transaction *transaction;
    sqlite3_stmt *statement;
    size_t slot;   /* in the connection's cache */
    Status status; /* the first failure, in compiling, binding or stepping */
} Query;

/* Each takes the transaction, the SQL, and then a Value for each parameter; any more are left out. */
#define QUERY(transaction, ...) SQL_CALL(query_start, transaction, __VA_ARGS__, {0})
#define EXECUTE(transaction, ...) SQL_CALL(sql_execute, transaction, __VA_ARGS__, {0})
#define SQL_CALL(function, transaction, sql, ...) function((transaction), (sql), (const Value[]){__VA_ARGS__})

Query query_start(Transaction *transaction, const char *sql, const Value *values);
Status sql_execute(Transaction *transaction, const char *sql, const Value *values);

/* One statement in a transaction_stage() of its own. */
#define EXECUTE_ALONE(database, ...) SQL_CALL(sql_execute_alone, database, __VA_ARGS__, {0})
Status sql_execute_alone(Database *database, const char *sql, const Value *values);

/* False at the end and on failure, which `status` tells apart. */
bool query_next(Query *query);
void query_end(Query *query);

static inline int64_t query_int(const Query *query, int column) {
    return sqlite3_column_int64(query->statement, column);
}

static inline double query_real(const Query *query, int column) {
    return sqlite3_column_double(query->statement, column);
}

static inline bool query_is_null(const Query *query, int column) {
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

/* Text or a blob, good until the next row. Absent for NULL, and on a failure, which sets `status`. */
Str query_str(Query *query, int column);

/* A copy that ends in a NUL, or NULL for NULL. */
Status query_copy(Query *query, int column, Arena *arena, const char **text);

/* The first column of the first row, or 0 when there is none. Ends the query. */
Status query_single(Query query, int64_t *value);

/* Reads every row into an array, each by `reader`, and ends the query. NULL, with the error set, on failure.
 */
typedef Status (*RowReader)(Query *row, Arena *arena, void *item);
void *query_all(Query query, RowReader reader, size_t item_size, Arena *arena, size_t *count);
#define QUERY_ALL(query, reader, arena, items, count)                                                        \
    (((items) = query_all((query), (reader), sizeof *(items), (arena), (count))) ? STATUS_OK : error_status())

/* Of the last statement. */
int64_t sql_inserted_id(Transaction *write);
size_t sql_changes(Transaction *write);

/* Reads the first `size` bytes of a blob straight into `target`. */
Status sql_read_blob(Transaction *read, const char *table, const char *column, int64_t row, void *target,
                     size_t size);

/* For reading parts. `*blob` is NULL, or open on the same column, which is much quicker. The caller closes
 * it. */
Status sql_open_blob(Transaction *read, const char *table, const char *column, int64_t row,
                     sqlite3_blob **blob);
Status sql_read_blob_at(Transaction *read, sqlite3_blob *blob, size_t offset, void *target, size_t size);

/* The Status for an SQLite result code. A broken foreign key is STATUS_CONFLICT, "deleted_meanwhile". */
Status sql_status(Transaction *transaction, int code);
