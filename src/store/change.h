/* A change to one corpus goes through three phases, in one transaction if it is small and in many if not.
 *
 *  1. Staging writes blocks, new versions of blocks, and removals, all numbered above the corpus's
 *     `sequence`, where no reader looks.
 *  2. Publishing raises `sequence`, in a commit that is synced.
 *  3. Purging deletes the old versions and rewrites the blocks of the removed documents, both of which
 *     readers skip meanwhile, and takes those documents out of the description.
 *
 * Each change begins by settling what the last one left: undoing phase 1, or finishing phase 3. */
#pragma once

#include "connection.h"
#include "id_index.h"
#include "kindred/store/changes.h"

/* What a small row counts for towards STEP_BYTES. */
enum { ROW_BYTES = 256 };

/* Starts with the first three members set and the rest 0. */
typedef struct {
    Database *database;
    const char *name;
    const atomic_bool *stopping;

    CorpusClaim claim;
    Arena arena;
    Corpus corpus;        /* as last published */
    Transaction *write;   /* may be another after any call below */
    size_t work;          /* bytes touched in this transaction */
    size_t removed;       /* documents staged for removal */
    bool edited, revised; /* as in a Corpus */
    bool staged;          /* there are rows to undo */
    bool publishing;      /* this transaction publishes, or one before it did */
    bool durable;         /* that transaction is committed */
} Change;

static inline bool change_needs_purge(const Change *change) {
    return change->removed || change->edited;
}

/* Takes the corpus's turn; unless `wait`, only if nobody has it. */
bool change_claim(Change *change, bool wait);

/* Opens the first transaction, on a settled corpus. With `create`, a missing corpus is added, unseen. */
Status change_begin(Change *change, bool create);

/* Counts work done, and lets other writers in when there has been enough. */
Status change_step(Change *change, size_t bytes);

/* Ends the current transaction. */
Status change_commit(Change *change);

/* Loads the scan's first block. Without one, `info.row` is 0. */
Status change_next_block(Change *change, const Scan *scan, Block *block);

Status change_stage_removal(Change *change, int64_t sequence, bool replaced);

/* Logs that an edit changes these CONTENT_ parts of the document. */
Status change_stage_revision(Change *change, int64_t sequence, unsigned parts);

/* What the caller writes between these two is committed with the publication. */
Status change_publish(Change *change, int64_t sequence, size_t documents);
Status change_finish(Change *change);

/* Rolls back what is not committed and gives up the turn. */
void change_end(Change *change);

/* Calls `act` on each corpus that `sql` names, given `number`, and that nobody is changing. A failure does
 * not stop the rest. */
Status change_each_free(Database *database, const char *sql, int64_t number, const atomic_bool *stopping,
                        Status (*act)(Change *, void *context), void *context);

/* Merges some small blocks, if that is due. Nothing may be staged yet. */
Status change_merge_blocks(Change *change);

/* Makes kept replies about the corpus stale. */
void change_announce(const Change *change, bool removals);

/* In change_cleanup.c. */
Status change_undo_staging(Change *change);
Status change_purge(Change *change);
Status change_compact_index(Change *change);

/* Distinct ids on their way into the index. Starts as {0}. */
typedef struct {
    Interner ids;
    Buffer sequences; /* int64_t, by the id's number */
    size_t bytes;
} IdChunk;

/* `*earlier` is the sequence number that the id had in this chunk, or 0. */
Status id_chunk_add(IdChunk *chunk, Str id, int64_t sequence, int64_t *earlier);
bool id_chunk_is_full(const IdChunk *chunk);

/* Adds it to the index and empties it. `sealed` is as for id_index_add(). */
Status id_chunk_store(IdChunk *chunk, Change *change, int64_t sealed);
void id_chunk_free(IdChunk *chunk);
