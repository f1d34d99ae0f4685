/* What follows a change: undoing it if it was cut short, and clearing away what it removed. */
#include "change.h"
#include "corpus_totals.h"
#include "kindred/document/versions.h"

enum { STALE_ENTRIES_ALLOWED = 4096 };

/* Runs a statement that deletes a few rows, given the corpus and a number, until it finds none. */
static Status delete_in_steps(Change *change, const char *sql, int64_t number) {
    for (;;) {
        TRY(EXECUTE(change->write, sql, INT(change->corpus.id), INT(number)));
        if (sql_changes(change->write) == 0)
            return STATUS_OK;
        TRY(change_step(change, STEP_BYTES / 2));
    }
}

Status change_undo_staging(Change *change) {
    TRY(delete_in_steps(change,
                        "DELETE FROM blocks WHERE id IN "
                        "(SELECT id FROM blocks WHERE corpus = ? AND last > ? LIMIT 32)",
                        change->corpus.sequence));
    TRY(delete_in_steps(change,
                        "DELETE FROM blocks WHERE id IN "
                        "(SELECT id FROM blocks WHERE corpus = ? AND edited AND edited > ? LIMIT 32)",
                        change->corpus.sequence));
    TRY(delete_in_steps(
        change,
        "DELETE FROM removals WHERE corpus = ?1 AND (change, sequence) IN "
        "(SELECT change, sequence FROM removals WHERE corpus = ?1 AND change > ?2 LIMIT 4096)",
        change->corpus.sequence));
    TRY(change_compact_index(change));
    atomic_store(&change->database->scrub_due, true);
    return EXECUTE(change->write, "UPDATE corpora SET staging = 0 WHERE id = ?", INT(change->corpus.id));
}

static Status rewrite_block(Change *change, Block *block, CorpusTotals *totals) {
    StoredDocument stored;
    for (size_t i = 0; i < BUFFER_COUNT(&block->dropped, Record); i++) {
        TRY(block_decode(block, &BUFFER_ITEMS(&block->dropped, Record)[i], true, &stored));
        TRY(totals_add(totals, &stored.document));
    }
    if (block->records.length == 0)
        return EXECUTE(change->write, "DELETE FROM blocks WHERE id = ?", INT(block->info.row));
    SCOPED(block_draft_free) BlockDraft kept = block_draft_of(block, totals->schema);
    TRY(block_draft_add_all(&kept, block));
    return block_draft_put(&kept, change->write, change->corpus.id);
}

static Status purge_old_versions(Change *change) {
    int64_t id = change->corpus.id, edited = change->corpus.purging;
    for (int64_t last = 0;;) {
        TRY(query_single(
            QUERY(change->write,
                  "SELECT min(last) FROM blocks WHERE corpus = ? AND edited AND edited = ? AND last > ?",
                  INT(id), INT(edited), INT(last)),
            &last));
        if (!last)
            return STATUS_OK;
        TRY(EXECUTE(change->write, "DELETE FROM blocks WHERE corpus = ? AND last = ? AND edited < ?", INT(id),
                    INT(last), INT(edited)));
        TRY(change_step(change, BLOCK_BYTES));
    }
}

static Status purge_vectors(Change *change) {
    int64_t id = change->corpus.id, any;
    TRY(query_single(QUERY(change->write, "SELECT 1 FROM document_vectors WHERE corpus = ?", INT(id)), &any));
    if (!any)
        return STATUS_OK;
    for (int64_t after = 0, last;; after = last) {
        TRY(query_single(QUERY(change->write,
                               "SELECT max(sequence) FROM (SELECT sequence FROM removals WHERE corpus = ? "
                               "AND change = ? AND sequence > ? ORDER BY sequence LIMIT 256)",
                               INT(id), INT(change->corpus.purging), INT(after)),
                         &last));
        if (!last)
            return STATUS_OK;
        TRY(EXECUTE(
            change->write,
            "DELETE FROM document_vectors WHERE corpus = ?1 AND sequence IN (SELECT sequence FROM removals "
            "WHERE corpus = ?1 AND change = ?2 AND sequence > ?3 AND sequence <= ?4 "
            "AND (NOT revised OR revised & ?5))",
            INT(id), INT(change->corpus.purging), INT(after), INT(last), INT(CONTENT_TEXT)));
        TRY(change_step(change, (sql_changes(change->write) + 1) * PAGE_BYTES / 2));
    }
}

/* One transaction's worth. Sets `*purged` to 0 when nothing is left. */
static Status purge_some(Change *change, const Schema *schema, int64_t *purged) {
    const Corpus *corpus = &change->corpus;
    SCOPED(totals_free) CorpusTotals totals = {.schema = schema};
    SCOPED(block_free) Block block = {.corpus = corpus};
    do {
        TRY(query_single(QUERY(change->write,
                               "SELECT min(sequence) FROM removals WHERE corpus = ? AND change = ? AND "
                               "sequence > ? AND NOT revised",
                               INT(corpus->id), INT(corpus->purging), INT(*purged)),
                         purged));
        if (*purged == 0)
            break;
        TRY(block_seek(&block, change->write, *purged));
        if (!block.info.row)
            return sql_status(change->write, SQLITE_CORRUPT);
        TRY(rewrite_block(change, &block, &totals));
        *purged = block.info.last;
        change->work += block.bytes.length + ROW_BYTES;
    } while (change->work < STEP_BYTES);
    TRY(totals_store(&totals, change->write, corpus->id, -1));
    return EXECUTE(change->write,
                   "UPDATE corpora SET purged = ?2, purging = iif(?2, purging, 0) WHERE id = ?1",
                   INT(corpus->id), INT(*purged));
}

Status change_purge(Change *change) {
    SCOPED(schema_free) Schema schema = {0};
    int64_t purged;
    TRY(purge_old_versions(change));
    TRY(purge_vectors(change));
    TRY(corpus_schema(&change->corpus, &schema));
    TRY(query_single(QUERY(change->write, "SELECT purged FROM corpora WHERE id = ?", INT(change->corpus.id)),
                     &purged));
    do {
        TRY(purge_some(change, &schema, &purged));
        TRY(change_step(change, 0));
    } while (purged);
    change->corpus.purging = 0;
    atomic_store(&change->database->scrub_due, true);
    return STATUS_OK;
}

static Status index_all(Change *change, int64_t sealed) {
    SCOPED(id_chunk_free) IdChunk chunk = {0};
    SCOPED(block_free) Block block = {.corpus = &change->corpus};
    for (int64_t after = 0, start = 0, earlier;; after = block.info.last) {
        TRY(change_next_block(change, &(Scan){.after = after}, &block));
        if (!block.info.row || id_chunk_is_full(&chunk) || block.info.last - start > UINT32_MAX) {
            TRY(id_chunk_store(&chunk, change, sealed));
            start = block.info.first;
        }
        if (!block.info.row)
            return STATUS_OK;
        for (size_t i = 0; i < BUFFER_COUNT(&block.records, Record); i++) {
            const Record *record = &BUFFER_ITEMS(&block.records, Record)[i];
            TRY(id_chunk_add(&chunk, record->id, block.info.first + (int64_t)record->ordinal, &earlier));
        }
        TRY(change_step(change, block.bytes.length));
    }
}

/* The new runs are added before the old ones go, so every document can be found throughout. */
Status change_compact_index(Change *change) {
    int64_t entries, sealed, id = change->corpus.id;
    TRY(query_single(QUERY(change->write, "SELECT sum(count) FROM id_runs WHERE corpus = ?", INT(id)),
                     &entries));
    if ((size_t)entries <= 2 * change->corpus.documents + STALE_ENTRIES_ALLOWED)
        return STATUS_OK;
    TRY(query_single(QUERY(change->write, "SELECT max(id) FROM id_runs WHERE corpus = ?", INT(id)), &sealed));
    TRY(index_all(change, sealed));
    return delete_in_steps(
        change,
        "DELETE FROM id_runs WHERE id IN (SELECT id FROM id_runs WHERE corpus = ? AND id <= ? LIMIT 1)",
        sealed);
}
