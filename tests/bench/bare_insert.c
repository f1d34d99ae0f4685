/* The floor for durable ingest: rows already in memory go into SQLite in one synced transaction.
 *
 * Usage: bare_insert DATABASE < rows, each row being id, text and label with a NUL after each. Prints
 * seconds. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void require(int holds) {
    if (!holds)
        abort();
}

int main(int count, char **arguments) {
    struct stat input;
    require(count == 2 && fstat(0, &input) == 0);
    const char *rows = mmap(NULL, (size_t)input.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, 0, 0);
    require(rows != MAP_FAILED);
    sqlite3 *database;
    sqlite3_stmt *insert;
    require(sqlite3_open(arguments[1], &database) == SQLITE_OK);
    require(
        sqlite3_exec(
            database,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
            "PRAGMA wal_autocheckpoint = 0; CREATE TABLE documents (id TEXT UNIQUE, text TEXT, label TEXT)",
            NULL, NULL, NULL) == SQLITE_OK);
    require(sqlite3_prepare_v2(database, "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", -1, &insert,
                               NULL) == SQLITE_OK);

    double start = seconds();
    require(sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK);
    for (const char *at = rows; at < rows + input.st_size;) {
        for (int column = 1; column <= 3; column++) {
            size_t length = strlen(at);
            sqlite3_bind_text(insert, column, at, (int)length, SQLITE_STATIC);
            at += length + 1;
        }
        require(sqlite3_step(insert) == SQLITE_DONE);
        sqlite3_reset(insert);
    }
    require(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
    printf("%f\n", seconds() - start);
    sqlite3_finalize(insert);
    return sqlite3_close(database);
}
