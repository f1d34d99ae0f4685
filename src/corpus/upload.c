/* An upload is read into a Batch with no lock held, so only storing it takes the corpus's turn. A new
 * corpus has no other writers to keep waiting, so it is written while the body is being read. */
#include "kindred/corpus/corpora.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/store/changes.h"

enum { KEY_LIMIT = 255, ATTEMPTS = 3, REPEATING_ONE_IN = 4 };

IngestLimits service_ingest_limits(const Service *service) {
    const Settings *settings = service->settings;
    return (IngestLimits){(uint64_t)settings->max_body_bytes, (size_t)settings->max_document_bytes,
                          (size_t)settings->max_nesting, (size_t)settings->max_fields};
}

typedef struct {
    Service *service;
    const Upload *upload;
    bool is_new;     /* the corpus */
    Batch *batch;    /* NULL in a dry run */
    Snapshot stored; /* opened for the first id that is to be checked */
} Receiver;

static Status receive(void *context, const Document *document) {
    Receiver *receiver = context;
    const Upload *upload = receiver->upload;
    if (upload->updates && !document->id.data)
        return FAIL_FIELD(STATUS_INVALID, "missing_id", "id_field",
                          "With `mode=update` each record needs the id of a document. If a column holds it, "
                          "name that with `id_field=`.");
    if (upload->stopping && atomic_load_explicit(upload->stopping, memory_order_relaxed))
        return FAIL(STATUS_CANCELLED, "stopping",
                    "The daemon is stopping, so nothing was stored. Try again.");
    if (!receiver->batch)
        return STATUS_OK;
    TRY(batch_add(receiver->batch, document));
    if (receiver->is_new)
        changes_add_in_background(receiver->service->database, upload->corpus.data, receiver->batch,
                                  upload->stopping);
    return STATUS_OK;
}

static Status check_id(void *context, const Document *document, bool *clashes) {
    Receiver *receiver = context;
    Snapshot *at = &receiver->stored;
    if (!at->read)
        TRY(snapshot_open_named(receiver->service, receiver->upload->corpus, at));
    SCOPED(arena_free) Arena scratch = {0};
    StoredDocument found;
    TRY(documents_fetch(at->read, &at->corpus, &document->id, 1, &scratch, &found));
    *clashes = found.sequence && (!str_equal(found.document.text, document->text) ||
                                  found.document.timestamp != document->timestamp);
    return STATUS_OK;
}

static Status note_id(void *choice, const StoredDocument *oldest, bool *stop) {
    if (batch_generated_id(oldest->document.id))
        *(ColumnChoice *)choice = (ColumnChoice){CHOICE_GIVEN, .name = "none"};
    *stop = true;
    return STATUS_OK;
}

/* `corpus` stays as it is when there is none yet. */
static Status read_schema(Service *service, const char *name, Arena *arena, Corpus *corpus, Schema *schema) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(service->database, &read));
    Status status = corpora_find(read, name, arena, corpus);
    if (status != STATUS_OK)
        return status == STATUS_NOT_FOUND ? STATUS_OK : status;
    TRY(corpus_schema(corpus, schema));
    /* Whether its ids came from a column at all, the oldest document shows. */
    ColumnChoice *ids = &schema->choices[CHOICE_ID];
    return ids->source == CHOICE_UNRECORDED ? documents_scan(read, corpus, &(Scan){0}, note_id, ids)
                                            : STATUS_OK;
}

static cJSON *upload_json(const Upload *upload, const IngestReport *report, const ChangeOutcome *outcome) {
    cJSON *object = json_object();
    json_add_str(object, "corpus", upload->corpus);
    json_add_integer(object, "received", (int64_t)(report->accepted + report->skipped));
    json_add_integer(object, "added", (int64_t)outcome->added);
    json_add_integer(object, "updated", (int64_t)outcome->updated);
    json_add_integer(object, "total", (int64_t)outcome->total);
    size_t left_out = upload->dry_run ? 0 : report->accepted - outcome->added - outcome->updated;
    json_add_integer(object, "skipped", (int64_t)(report->skipped + left_out));
    cJSON *errors = json_add_array(object, "errors");
    for (size_t i = 0; i < report->error_count; i++)
        json_add(errors, NULL, json_problem(&report->errors[i]));
    if (outcome->refusal.status != STATUS_OK)
        json_add(errors, NULL, json_problem(&outcome->refusal));
    json_add_bool(object, "dry_run", upload->dry_run);
    json_add_text(object, "input", report->input);
    json_add_text(object, "layout", report->layout);
    json_add_text(object, "id_field", report->id_field);
    json_add_text(object, "text_field", report->text_field);
    json_add_text(object, "time_field", report->time_field);
    json_add_text(object, "records_field", report->records_field);
    json_add_text(object, "sheet", report->sheet);
    json_add_integer(object, "files", (int64_t)report->files);
    cJSON *fields = json_add_array(object, "fields");
    for (size_t i = 0; i < report->field_count; i++) {
        cJSON *field = json_add_object(fields, NULL);
        json_add_text(field, "name", report->fields[i].name);
        json_add_text(field, "type", field_type_name(report->fields[i].type));
    }
    json_add_warnings(object, &report->warnings);
    return object;
}

/* A column named `id` may hold something else, and so have made the upload's documents replace each other. */
static void warn_of_repeats(const Corpus *corpus, const Schema *schema, const ChangeOutcome *outcome,
                            IngestReport *report) {
    const ColumnChoice *ids = &schema->choices[CHOICE_ID];
    if (!report->id_field || (ids->source == CHOICE_GIVEN && strcmp(ids->name, report->id_field) == 0) ||
        outcome->updated < corpus->documents + 2)
        return;
    size_t repeats = outcome->updated - corpus->documents;
    /* Each of an archive's files may number its rows from 1. */
    if (repeats * REPEATING_ONE_IN >= report->accepted || report->files > 1)
        run_warn(
            &(Run){.warnings = &report->warnings},
            "At least %zu of these documents replaced an earlier one of this upload with the same `%.80s`. "
            "If that is not their id, name the column that is with `id_field=`, or say `id_field=none`.",
            repeats, report->id_field);
}

static Status attempt_upload(Service *service, const Upload *upload, ChangeOutcome *outcome, cJSON **reply) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(schema_free) Schema schema = {0};
    SCOPED(batch_free) Batch *batch = NULL;
    Corpus corpus = {0};
    IngestReport report;
    TRY(read_schema(service, upload->corpus.data, &scratch, &corpus, &schema));
    outcome->total = corpus.documents;
    UploadMode mode = upload->updates                              ? UPLOAD_UPDATE
                      : upload->options->on_error == ON_ERROR_SKIP ? UPLOAD_SKIPPING
                                                                   : UPLOAD_REPLACE;
    if (upload->updates && !corpus.id)
        return service_not_found("corpus", upload->corpus);
    if (!upload->dry_run)
        TRY(batch_create(service->database, &schema, upload->idempotency_key, mode, &batch));
    Receiver receiver = {service, upload, !corpus.id, batch};
    IngestRequest request = {.body = upload->body,
                             .options = upload->options,
                             .limits = service_ingest_limits(service),
                             .spool_folder = service->settings->data_dir,
                             .schema = &schema,
                             .sink = receive,
                             .context = &receiver,
                             .updates = upload->updates,
                             .check_id = corpus.documents ? check_id : NULL};
    Status status = ingest_read(&scratch, &request, &report);
    snapshot_close(&receiver.stored);
    TRY(status);
    if (batch) {
        TRY(changes_add(service->database, upload->corpus.data, batch, upload->stopping, outcome));
        service_corpus_changed(service, upload->corpus.data);
        if (!upload->options->id_field)
            warn_of_repeats(&corpus, &schema, outcome, &report);
    }
    *reply = upload_json(upload, &report, outcome);
    return STATUS_OK;
}

Status service_upload(Service *service, const Upload *upload, cJSON **reply) {
    TRY(check_name("corpus", upload->corpus));
    const char *key = upload->idempotency_key;
    if (key && (!key[0] || strlen(key) > KEY_LIMIT))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "Idempotency-Key",
                          "An Idempotency-Key must have 1 to %d characters.", KEY_LIMIT);
    for (int attempt = 1;; attempt++) {
        ChangeOutcome outcome = {0};
        Status status = attempt_upload(service, upload, &outcome, reply);
        /* Another upload settled the schema first, so this one is read again in its light. */
        if (!outcome.schema_changed || attempt == ATTEMPTS)
            return status;
    }
}
