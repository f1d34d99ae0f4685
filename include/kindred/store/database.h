/* The SQLite database: one connection that does every write and checkpoint, and a pool of readers.
 *
 * Documents are packed many to a row, in blocks, and are numbered in order of arrival by their *sequence*
 * (documents.h). They are added, edited and deleted by changes that readers see whole or not at all
 * (changes.h). What a job makes is a row (results.h) and a bundle of arrays (bundles.h). Jobs and monitors
 * are plain rows. docs/internals/storage.md gives the format.
 *
 *     SCOPED(transaction_end) Transaction *write = NULL;
 *     TRY(transaction_write(database, &write));
 *     ...
 *     return transaction_commit(&write);
 */
#pragma once

#include "kindred/base/run.h"
#include "kindred/base/spool.h"

typedef struct Database Database;
typedef struct Transaction Transaction;

/* Makes the directory if need be, private to this user, locks it against a second daemon and migrates. */
Status database_open(const char *directory, Database **database);
void database_close(Database *database);

/* A snapshot, fixed at its first read. Never waits for the writer. */
Status transaction_read(Database *database, Transaction **read);

/* Writers take turns in order of arrival, so keep it short, and never open one inside another. */
Status transaction_write(Database *database, Transaction **write);

/* The same, for work that need not outlive a power cut until a later transaction_write() commits. */
Status transaction_stage(Database *database, Transaction **write);

/* Ends the transaction, whether it succeeds or not. */
Status transaction_commit(Transaction **write);

/* Rolls back what was not committed. NULL is fine. */
void transaction_end(Transaction **transaction);

/* Makes an empty `copy` a consistent copy of the database, while reads and writes go on. */
Status database_backup(const Run *run, Database *database, Spool *copy);

/* Makes a consistent copy in an empty `directory`. `source` is a data directory, in use or not, or a backup.
 */
Status database_copy(const Run *run, const char *source, const char *directory);

/* Empties the write-ahead log, and with it the last copies of what was deleted. If readers are in the
 * way for long, it is left to database_rest(). */
void database_scrub(Database *database);

/* Call every second or so: checkpoints if the writer has been idle, and scrubs if that is due. */
void database_rest(Database *database);

/* Gives one step's worth of free pages back to the file system. */
Status database_shrink(Database *database, bool *more);
