/* Storing a batch. */
#include "kindred/base/clock.h"
#include "update_documents.h"

static Status check_schema(const Corpus *corpus, const Batch *batch, ChangeOutcome *outcome) {
    const Schema *schema = batch->totals.schema;
    bool agrees =
        (!schema->date_order || !corpus->date_order || schema->date_order == corpus->date_order) &&
        (!schema->decimal_mark || !corpus->decimal_mark || schema->decimal_mark == corpus->decimal_mark);
    if (batch->totals.with_vector && corpus->dimensions)
        agrees = agrees && schema->dimensions == corpus->dimensions;
    for (size_t i = 0; agrees && i < corpus->field_count; i++) {
        uint32_t field = schema_find(schema, str_from(corpus->fields[i].name));
        agrees = field == INTERNER_ABSENT || schema_field_type(schema, field) == corpus->fields[i].type;
    }
    outcome->schema_changed = !agrees;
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

static Status publish_batch(Change *change, const Batch *batch, const Updates *updates,
                            const ChangeOutcome *outcome) {
    const Schema *schema = batch->totals.schema;
    int64_t id = change->corpus.id;
    const Batch *appended = updates->rest ? updates->rest : batch;
    TRY(change_publish(change, change->corpus.sequence + (int64_t)appended->count + change->edited,
                       outcome->total));
    TRY(totals_store(&appended->totals, change->write, id, 1));
    if (change->edited)
        TRY(totals_store(&updates->replaced, change->write, id, -1));
    TRY(EXECUTE(change->write,
                "UPDATE corpora SET date_order = max(date_order, ?), decimal_mark = max(decimal_mark, ?) "
                "WHERE id = ?",
                INT(schema->date_order), INT(schema->decimal_mark), INT(id)));
    TRY(corpora_keep_choices(change->write, id, schema));
    if (batch->key)
        TRY(EXECUTE(change->write, "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?)", INT(id),
                    STRING(batch->key), INT(batch->fingerprint), INT(outcome->added), INT(outcome->updated),
                    INT(outcome->total), INT(clock_now())));
    return change_finish(change);
}

static Status add_batch(Batch *batch, ChangeOutcome *outcome) {
    Staging *staging = &batch->staging;
    Change *change = &staging->change;
    TRY(staging_open(staging));
    if (batch->key)
        TRY(find_receipt(change, batch, outcome));
    if (outcome->replayed)
        return STATUS_OK;
    TRY(check_schema(&change->corpus, batch, outcome));
    TRY(database_require_room(change->database, spool_length(&batch->spool) - staging->offset));
    SCOPED(updates_free) Updates updates = {0};
    TRY(updates_stage(change, batch, &updates));
    const Batch *appended = updates.rest ? updates.rest : batch;
    staging->all_new = !updates.any_stored;
    TRY(staging_add(staging, &appended->spool));
    TRY(staging_index(staging));
    outcome->updated = change->removed + updates.edits;
    outcome->added = appended->count - change->removed;
    outcome->total = change->corpus.documents + outcome->added;
    outcome->refusal = updates.refusal;
    return publish_batch(change, batch, &updates, outcome);
}

Status changes_add(Database *database, const char *corpus, Batch *batch, const atomic_bool *stopping,
                   ChangeOutcome *outcome) {
    *outcome = (ChangeOutcome){0};
    TRY(background_writer_end(&batch->background));
    TRY(batch_finish(batch));
    if (!batch->staging.change.claim.name) {
        batch->staging.change = (Change){database, corpus, stopping};
        change_claim(&batch->staging.change, true);
    }
    Status status = add_batch(batch, outcome);
    staging_end(&batch->staging);
    return status;
}
