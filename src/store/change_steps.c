/* What a change does between its beginning and its end. */
#include "change.h"

#include "kindred/base/clock.h"

enum { ID_CHUNK_BYTES = 4 << 20 };

void change_announce(const Change *change, bool removals) {
    size_t slot = (size_t)change->corpus.id % VERSION_SLOTS;
    atomic_fetch_add(&change->database->removals[slot], removals);
    atomic_fetch_add(&change->database->changes[slot], 1);
}

Status change_commit(Change *change) {
    if (change->staged && !change->publishing)
        TRY(EXECUTE(change->write, "UPDATE corpora SET staging = 1 WHERE id = ?", INT(change->corpus.id)));
    TRY(transaction_commit(&change->write));
    if (change->publishing)
        change_announce(change, change_needs_purge(change) && !change->durable);
    change->durable = change->publishing;
    change->work = 0;
    return STATUS_OK;
}

Status change_step(Change *change, size_t bytes) {
    change->work += bytes;
    if (change->work < STEP_BYTES)
        return STATUS_OK;
    TRY(change_commit(change));
    if (change->stopping && atomic_load(change->stopping))
        return FAIL(STATUS_CANCELLED, "stopping",
                    "The daemon is stopping, so nothing was changed. Try again.");
    return transaction_stage(change->database, &change->write);
}

Status change_next_block(Change *change, const Scan *scan, Block *block) {
    SCOPED(query_end) Query blocks = blocks_select(change->write, &change->corpus, scan);
    BlockInfo info;
    block->info.row = 0;
    if (!blocks_next(&blocks, &info))
        return blocks.status;
    TRY(block_read(block, change->write, &info));
    return block_parse(block);
}

static Status log_removal(Change *change, Removal removal) {
    change->staged = true;
    change->work += ROW_BYTES;
    return EXECUTE(change->write, "INSERT INTO removals VALUES (?, ?, ?, ?, ?, ?)", INT(change->corpus.id),
                   INT(change->corpus.sequence + 1), INT(removal.sequence), INT(removal.replaced),
                   INT(removal.revised), INT(clock_now()));
}

Status change_stage_removal(Change *change, int64_t sequence, bool replaced) {
    change->removed++;
    return log_removal(change, (Removal){sequence, replaced});
}

Status change_stage_revision(Change *change, int64_t sequence, unsigned parts) {
    change->revised = true;
    return log_removal(change, (Removal){sequence, true, parts});
}

Status change_publish(Change *change, int64_t sequence, size_t documents) {
    if (!change->database->syncs) {
        TRY(change_commit(change));
        TRY(transaction_write(change->database, &change->write));
    }
    change->publishing = true;
    return EXECUTE(
        change->write,
        "UPDATE corpora SET visible = 1, staging = 0, sequence = ?1, documents = ?2, updated_at = ?3, "
        "purging = ?4, purged = 0, erased_at = iif(?4, ?3, erased_at), edited = iif(?5, ?4, edited), "
        "revised = iif(?6, ?4, revised), erased = iif(?6 OR ?7, ?4, erased) WHERE id = ?8",
        INT(sequence), INT(documents), INT(clock_now()),
        INT(change_needs_purge(change) ? change->corpus.sequence + 1 : 0), INT(change->edited),
        INT(change->revised), INT(change->removed), INT(change->corpus.id));
}

Status id_chunk_add(IdChunk *chunk, Str id, int64_t sequence, int64_t *earlier) {
    uint32_t number;
    TRY(interner_add(&chunk->ids, id, &number));
    if (number == BUFFER_COUNT(&chunk->sequences, int64_t))
        BUFFER_PUSH(&chunk->sequences, int64_t, 0);
    TRY(buffer_status(&chunk->sequences));
    *earlier = BUFFER_ITEMS(&chunk->sequences, int64_t)[number];
    BUFFER_ITEMS(&chunk->sequences, int64_t)[number] = sequence;
    chunk->bytes += id.length + 1;
    return STATUS_OK;
}

bool id_chunk_is_full(const IdChunk *chunk) {
    return chunk->ids.count >= ID_CHUNK || chunk->bytes >= ID_CHUNK_BYTES;
}

Status id_chunk_store(IdChunk *chunk, Change *change, int64_t sealed) {
    size_t count = chunk->ids.count;
    TRY(id_index_add(change->write, &change->corpus, BUFFER_ITEMS(&chunk->ids.strings, Str),
                     BUFFER_ITEMS(&chunk->sequences, int64_t), count, sealed));
    id_chunk_free(chunk);
    return change_step(change, count * 2 * sizeof(uint64_t));
}

void id_chunk_free(IdChunk *chunk) {
    interner_free(&chunk->ids);
    buffer_free(&chunk->sequences);
    *chunk = (IdChunk){0};
}
