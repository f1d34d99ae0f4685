/* Storing a batch. */
#include "batch.h"
#include "change.h"
#include "kindred/base/clock.h"
#include "kindred/base/numbers.h"

/* Looked for at once, so that finding what they replace does not keep the writer for long. */
enum { IDS_PER_SEARCH = 1 << 15 };

static Status check_schema(const Corpus *corpus, const Batch *batch) {
    const Schema *schema = batch->tally.schema;
    bool agrees =
        (!schema->date_order || !corpus->date_order || schema->date_order == corpus->date_order) &&
        (!schema->decimal_mark || !corpus->decimal_mark || schema->decimal_mark == corpus->decimal_mark);
    if (batch->tally.with_vector && corpus->dimensions)
        agrees = agrees && schema->dimensions == corpus->dimensions;
    for (size_t i = 0; agrees && i < corpus->field_count; i++) {
        uint32_t field = schema_find(schema, str_from(corpus->fields[i].name));
        agrees = field == INTERNER_ABSENT || schema_field_type(schema, field) == corpus->fields[i].type;
    }
    return agrees
               ? STATUS_OK
               : FAIL(STATUS_CONFLICT, "schema_changed",
                      "This upload disagrees with what corpus `%s` has settled: a field's type, the order of "
                      "dates, the decimal mark or the vectors' length.",
                      corpus->name);
}

static Status find_receipt(const Change *change, const Batch *batch, ChangeOutcome *outcome) {
    SCOPED(query_end)
    Query query = QUERY(
        change->write, "SELECT fingerprint, added, updated, total FROM receipts WHERE corpus = ? AND key = ?",
        INT(change->corpus.id), STRING(batch->key));
    if (!query_next(&query))
        return query.status;
    if (query_int(&query, 0) != (int64_t)batch->fingerprint)
        return FAIL_FIELD(STATUS_INVALID, "idempotency_key_reused", "Idempotency-Key",
                          "This Idempotency-Key was used for other documents. Give each upload its own.");
    *outcome = (ChangeOutcome){.added = (size_t)query_int(&query, 1),
                               .updated = (size_t)query_int(&query, 2),
                               .total = (size_t)query_int(&query, 3),
                               .replayed = true};
    return STATUS_OK;
}

typedef struct {
    Change *change;
    Corpus indexed; /* the corpus, with the staged documents that are in the index */
    IdChunk chunk;
    int64_t sequence; /* the last given out */
} Staging;

static Status stage_replacement(void *context, __attribute__((unused)) size_t index, Block *block,
                                const Record *record) {
    return change_stage_removal(context, block->info.first + (int64_t)record->ordinal, record->id, true);
}

static Status index_chunk(Staging *staging) {
    Change *change = staging->change;
    const Str *ids = BUFFER_ITEMS(&staging->chunk.ids.strings, Str);
    for (size_t done = 0, count = staging->chunk.ids.count; done < count; done += IDS_PER_SEARCH) {
        size_t some = min_size(count - done, IDS_PER_SEARCH);
        TRY(id_index_find(change->write, &staging->indexed, ids + done, some, stage_replacement, change));
        TRY(change_step(change, some * sizeof *ids));
    }
    staging->indexed.sequence = staging->sequence;
    return id_chunk_store(&staging->chunk, change, 0);
}

static Status stage_block(Staging *staging, BlockInfo *info, Str bytes) {
    SCOPED(block_reader_free) BlockReader reader = {0};
    info->first = staging->sequence + 1;
    info->last = staging->sequence + (int64_t)info->count;
    TRY(blocks_put(staging->change->write, staging->indexed.id, info, bytes));
    TRY(block_reader_open(&reader, bytes));
    for (Record record; block_reader_next(&reader, &record);) {
        int64_t earlier;
        TRY(id_chunk_add(&staging->chunk, record.id, ++staging->sequence, &earlier));
        if (earlier)
            TRY(change_stage_removal(staging->change, earlier, record.id, true));
    }
    return change_step(staging->change, bytes.length);
}

static void staging_free(Staging *staging) {
    id_chunk_free(&staging->chunk);
}

static Status stage_batch(Change *change, Batch *batch) {
    SCOPED(staging_free) Staging staging = {change, change->corpus, .sequence = change->corpus.sequence};
    change->staged = true;
    for (size_t offset = 0; offset < spool_length(&batch->spool);) {
        BlockInfo info;
        Str bytes;
        TRY(batch_read(batch, &offset, &info, &bytes));
        TRY(stage_block(&staging, &info, bytes));
        if (id_chunk_is_full(&staging.chunk))
            TRY(index_chunk(&staging));
    }
    return index_chunk(&staging);
}

static Status publish_batch(Change *change, const Batch *batch, const ChangeOutcome *outcome) {
    const Schema *schema = batch->tally.schema;
    int64_t id = change->corpus.id;
    TRY(change_publish(change, change->corpus.sequence + (int64_t)batch->count, outcome->total));
    TRY(tally_store(&batch->tally, change->write, id, 1));
    TRY(EXECUTE(change->write,
                "UPDATE corpora SET date_order = max(date_order, ?), decimal_mark = max(decimal_mark, ?) "
                "WHERE id = ?",
                INT(schema->date_order), INT(schema->decimal_mark), INT(id)));
    if (batch->key)
        TRY(EXECUTE(change->write, "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?)", INT(id),
                    STRING(batch->key), INT(batch->fingerprint), INT(outcome->added), INT(outcome->updated),
                    INT(outcome->total), INT(clock_now())));
    return change_finish(change);
}

Status changes_add(Database *database, const char *corpus, Batch *batch, const atomic_bool *stopping,
                   ChangeOutcome *outcome) {
    *outcome = (ChangeOutcome){0};
    TRY(batch_finish(batch));
    SCOPED(change_end) Change change = {database, corpus, stopping};
    change_claim(&change, true);
    TRY(change_begin(&change, true));
    if (batch->key)
        TRY(find_receipt(&change, batch, outcome));
    if (outcome->replayed)
        return STATUS_OK;
    TRY(check_schema(&change.corpus, batch));
    TRY(database_require_room(database, spool_length(&batch->spool)));
    TRY(stage_batch(&change, batch));
    outcome->updated = change.removed;
    outcome->added = batch->count - change.removed;
    outcome->total = change.corpus.documents + outcome->added;
    return publish_batch(&change, batch, outcome);
}
