/* Deleting documents and corpora, on request and with age. */
#include "change.h"
#include "kindred/base/clock.h"
#include "kindred/store/bundles.h"

/* The log of removals only spares monitors and cached reads a scan, and they look at it far oftener. */
enum { REMOVALS_KEPT = 10 * 60 * 1000, RECEIPTS_KEPT = 24 * 3600 * 1000 };

static Status publish_deletion(Change *change, ChangeOutcome *outcome) {
    *outcome =
        (ChangeOutcome){.deleted = change->removed, .total = change->corpus.documents - change->removed};
    if (!change->removed)
        return STATUS_OK;
    TRY(change_publish(change, change->corpus.sequence + 1, outcome->total));
    return change_finish(change);
}

static Status stage_found(void *context, UNUSED size_t index, Block *block, const Record *record) {
    return change_stage_removal(context, block->info.first + (int64_t)record->ordinal, false);
}

Status changes_delete_one(Database *database, const char *corpus, Str id, ChangeOutcome *outcome) {
    SCOPED(change_end) Change change = {database, corpus};
    change_claim(&change, true);
    TRY(change_begin(&change, false));
    TRY(id_index_find(change.write, &change.corpus, &id, 1, stage_found, &change));
    return publish_deletion(&change, outcome);
}

static Status stage_visited(void *context, const StoredDocument *stored, UNUSED bool *stop) {
    return change_stage_removal(context, stored->sequence, false);
}

static Status delete_scanned(Change *change, Scan scan, ChangeOutcome *outcome) {
    SCOPED(block_free) Block block = {.corpus = &change->corpus};
    for (;;) {
        TRY(change_next_block(change, &scan, &block));
        if (!block.info.row)
            return publish_deletion(change, outcome);
        TRY(block_visit(&block, &scan, false, stage_visited, change, &(bool){false}));
        scan.after = block.info.last;
        TRY(change_step(change, block.bytes.length + ROW_BYTES));
    }
}

Status changes_delete_matching(Database *database, const char *corpus, const Filter *filter,
                               const atomic_bool *stopping, ChangeOutcome *outcome) {
    SCOPED(change_end) Change change = {database, corpus, stopping};
    change_claim(&change, true);
    TRY(change_begin(&change, false));
    return delete_scanned(&change, (Scan){.filter = filter}, outcome);
}

static Status expire(Change *change, ChangeOutcome *outcome) {
    TRY(change_begin(change, false));
    if (!change->corpus.retain)
        return publish_deletion(change, outcome);
    Filter old = FILTER_ALL;
    old.to = clock_now() - change->corpus.retain;
    return delete_scanned(change, (Scan){.filter = &old, .date_by_arrival = true}, outcome);
}

Status changes_expire(Database *database, const char *corpus, const atomic_bool *stopping,
                      ChangeOutcome *outcome) {
    SCOPED(change_end) Change change = {database, corpus, stopping};
    change_claim(&change, true);
    return expire(&change, outcome);
}

Status changes_delete_corpus(Database *database, const char *corpus, int64_t *id) {
    SCOPED(change_end) Change change = {database, corpus};
    change_claim(&change, true);
    TRY(transaction_write(database, &change.write));
    TRY(corpora_find(change.write, corpus, &change.arena, &change.corpus));
    *id = change.corpus.id;
    TRY(EXECUTE(change.write, "DELETE FROM corpora WHERE id = ?", INT(*id)));
    TRY(transaction_commit(&change.write));
    change_announce(&change, true);
    return STATUS_OK;
}

static Status settle(Change *change, UNUSED void *context) {
    TRY(transaction_stage(change->database, &change->write));
    TRY(EXECUTE(change->write, "DELETE FROM corpora WHERE name = ? AND NOT visible", STRING(change->name)));
    TRY(transaction_commit(&change->write));
    TRY(change_begin(change, false));
    return change_commit(change);
}

Status changes_recover(Database *database, const atomic_bool *stopping) {
    return change_each_free(database, "SELECT name FROM corpora WHERE (staging OR purging) AND id > ?", 0,
                            stopping, settle, NULL);
}

/* Oldest first, and never the removals that are yet to be purged or published. */
static Status forget_removals(Change *change, UNUSED void *context) {
    TRY(change_begin(change, false));
    for (int64_t id = change->corpus.id, oldest;;) {
        TRY(query_single(QUERY(change->write,
                               "SELECT change FROM (SELECT change, removed_at FROM removals WHERE corpus = ? "
                               "ORDER BY change, sequence LIMIT 1) WHERE removed_at < ?",
                               INT(id), INT(clock_now() - REMOVALS_KEPT)),
                         &oldest));
        if (!oldest)
            return change_commit(change);
        TRY(EXECUTE(change->write, "UPDATE corpora SET forgotten = ? WHERE id = ?", INT(oldest), INT(id)));
        TRY(EXECUTE(change->write,
                    "DELETE FROM removals WHERE corpus = ?1 AND change = ?2 AND sequence IN "
                    "(SELECT sequence FROM removals WHERE corpus = ?1 AND change = ?2 LIMIT 4096)",
                    INT(id), INT(oldest)));
        TRY(change_step(change, sql_changes(change->write) * ROW_BYTES));
    }
}

static Status forget_receipts(Database *database) {
    return EXECUTE_ALONE(database,
                         "DELETE FROM receipts WHERE (corpus, key) IN "
                         "(SELECT corpus, key FROM receipts WHERE created_at < ? LIMIT 20000)",
                         INT(clock_now() - RECEIPTS_KEPT));
}

static Status expire_and_count(Change *change, void *deleted) {
    ChangeOutcome outcome = {0};
    Status status = expire(change, &outcome);
    *(size_t *)deleted += outcome.deleted;
    return status;
}

Status changes_age(Database *database, const atomic_bool *stopping, size_t *deleted) {
    *deleted = 0;
    TRY(change_each_free(database, "SELECT name FROM corpora WHERE retain > ?", 0, stopping, expire_and_count,
                         deleted));
    TRY(change_each_free(
        database,
        "SELECT name FROM corpora WHERE (SELECT removed_at FROM removals WHERE corpus = corpora.id "
        "ORDER BY change, sequence LIMIT 1) < ?",
        clock_now() - REMOVALS_KEPT, stopping, forget_removals, NULL));
    return forget_receipts(database);
}

Status changes_sweep(Database *database, size_t steps, bool *more) {
    static Status (*const sweeps[])(Database *, bool *) = {corpora_sweep, bundles_sweep, database_shrink};
    *more = true;
    for (size_t i = 0; i < COUNT_OF(sweeps) && steps > 0; steps--) {
        TRY(sweeps[i](database, more));
        i += !*more;
    }
    *more = *more || steps == 0;
    return STATUS_OK;
}
