#include "kindred/corpus/documents.h"
#include "kindred/base/caller.h"
#include "kindred/base/print.h"
#include "kindred/corpus/filters.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/document/derived.h"
#include "kindred/store/changes.h"

static void add_derived(Listing *listing, const Document *document) {
    Sentiment sentiment;
    listing_note_status(listing, sentiment_judge(document->text, &sentiment));
    row_open_object(listing, DERIVED_KEY);
    for (Derived derived = 0; derived < DERIVED_COUNT; derived++) {
        Field scratch;
        const Field *field = derived_field(derived, sentiment, &scratch);
        if (field)
            row_field(listing, field);
        else
            row_null(listing, derived_name(derived));
    }
    row_close_object(listing);
}

void document_add_fields_to_row(Listing *listing, const Document *document) {
    row_open_object(listing, "fields");
    for (size_t f = 0; f < document->field_count; f++)
        row_field(listing, &document->fields[f]);
    row_close_object(listing);
}

void document_add_to_row(Listing *listing, const Document *document) {
    row_str(listing, "id", document->id);
    row_str(listing, "text", document->text);
    row_time(listing, "timestamp", document->timestamp);
    document_add_fields_to_row(listing, document);
    if (document->text.data || !listing_is_table(listing))
        add_derived(listing, document);
    if (!document->counts)
        return;
    row_open_object(listing, "counts");
    for (const TermCount *entry = document->counts; entry < document->counts + document->term_count; entry++)
        row_field(listing, &(Field){entry->term, FIELD_NUMBER, float_as_written(entry->count)});
    row_close_object(listing);
}

static Status list_document(void *listing, const StoredDocument *stored, bool *stop) {
    const Document *document = &stored->document;
    *stop = !listing_row(listing, (size_t)stored->sequence);
    if (*stop)
        return STATUS_OK;
    document_add_to_row(listing, document);
    if (document->vector)
        row_floats(listing, "vector", document->vector, document->dimensions);
    return STATUS_OK;
}

Status service_list_documents(Service *service, Str name, const cJSON *filter_json, Listing *listing) {
    SCOPED(snapshot_close) Snapshot at = {0};
    Filter filter;
    TRY(snapshot_open_named(service, name, &at));
    TRY(filter_from_json(&at.arena, filter_json, &at.corpus, &filter));
    listing_columns(listing, CHOICES("id", "text", "timestamp"));
    size_t start = listing_start(listing);
    Run run = caller_run();
    Scan scan = {.filter = &filter, .after = start ? (int64_t)(start - 1) : 0, .run = &run};
    return documents_scan(at.read, &at.corpus, &scan, list_document, listing);
}

Status service_write_document(Service *service, Str name, Str id, Spool *output) {
    SCOPED(snapshot_close) Snapshot at = {0};
    StoredDocument stored;
    TRY(snapshot_open_named(service, name, &at));
    TRY(documents_fetch(at.read, &at.corpus, &id, 1, &at.arena, &stored));
    if (!stored.sequence)
        return service_not_found("document", id);
    SCOPED(listing_close) Listing *line = NULL;
    TRY(listing_open(LISTING_NDJSON, 1, NULL, output, &line));
    TRY(list_document(line, &stored, &(bool){false}));
    return listing_finish(line);
}

static void after_deletion(Service *service, Str corpus) {
    service_corpus_changed(service, corpus.data);
    database_scrub(service->database);
}

Status service_delete_document(Service *service, Str name, Str id) {
    ChangeOutcome outcome;
    TRY(check_name("corpus", name));
    TRY(changes_delete_one(service->database, name.data, id, &outcome));
    if (!outcome.deleted)
        return service_not_found("document", id);
    after_deletion(service, name);
    return STATUS_OK;
}

Status service_delete_documents(Service *service, Str name, const cJSON *filter_json,
                                const atomic_bool *stopping, cJSON **reply) {
    SCOPED(snapshot_close) Snapshot at = {0};
    Filter filter;
    ChangeOutcome outcome;
    TRY(snapshot_open_named(service, name, &at));
    transaction_end(&at.read);
    TRY(filter_from_json(&at.arena, filter_json, &at.corpus, &filter));
    if (filter_is_empty(&filter))
        return FAIL(
            STATUS_INVALID, "empty_filter",
            "Say which documents to delete, with `from`, `to`, `q` or `where.FIELD`. To delete them all, "
            "delete the corpus.");
    TRY(changes_delete_matching(service->database, name.data, &filter, stopping, &outcome));
    if (outcome.deleted)
        after_deletion(service, name);
    *reply = json_object();
    json_add_str(*reply, "corpus", name);
    json_add_integer(*reply, "deleted", (int64_t)outcome.deleted);
    json_add_integer(*reply, "total", (int64_t)outcome.total);
    return STATUS_OK;
}
