#include "kindred/corpus/documents.h"
#include "kindred/base/caller.h"
#include "kindred/base/numbers.h"
#include "kindred/base/print.h"
#include "kindred/corpus/filters.h"
#include "kindred/corpus/sentiments.h"
#include "kindred/store/changes.h"

/* An export has the sentiments of so many sequence numbers worked out at once. */
enum { JUDGED_AHEAD = 1 << 16 };

static void add_derived(Listing *listing, Sentiment sentiment) {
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

void document_add_judged_to_row(Listing *listing, const Document *document, Sentiment sentiment) {
    row_str(listing, "id", document->id);
    row_str(listing, "text", document->text);
    row_time(listing, "timestamp", document->timestamp);
    document_add_fields_to_row(listing, document);
    if (document->text.data || !listing_is_table(listing))
        add_derived(listing, sentiment);
    if (!document->counts)
        return;
    row_open_object(listing, "counts");
    for (const TermCount *entry = document->counts; entry < document->counts + document->term_count; entry++)
        row_field(listing, &(Field){entry->term, FIELD_NUMBER, float_as_written(entry->count)});
    row_close_object(listing);
}

void document_add_to_row(Listing *listing, const Document *document) {
    Sentiment sentiment = {0};
    listing_note_status(listing, sentiment_judge(document->text, &sentiment));
    document_add_judged_to_row(listing, document, sentiment);
}

typedef struct {
    Listing *listing;
    const Snapshot *at;
    SequenceList ahead;    /* consecutive numbers */
    Sentiment *sentiments; /* theirs, or NULL if each document is judged as it is met */
} Lister;

static Status find_sentiment(Lister *lister, const StoredDocument *stored, Sentiment *sentiment) {
    SequenceList *ahead = &lister->ahead;
    if (!lister->sentiments)
        return sentiment_judge(stored->document.text, sentiment);
    if (!ahead->count || stored->sequence > ahead->items[ahead->count - 1]) {
        ahead->count = min_size(JUDGED_AHEAD, (size_t)(lister->at->corpus.sequence - stored->sequence) + 1);
        for (size_t i = 0; i < ahead->count; i++)
            ahead->items[i] = stored->sequence + (int64_t)i;
        TRY(sentiments_of_stored(lister->at, *ahead, lister->sentiments));
    }
    *sentiment = lister->sentiments[stored->sequence - ahead->items[0]];
    return STATUS_OK;
}

static Status list_document(void *context, const StoredDocument *stored, bool *stop) {
    Lister *lister = context;
    const Document *document = &stored->document;
    Sentiment sentiment;
    *stop = !listing_row(lister->listing, (size_t)stored->sequence);
    if (*stop)
        return STATUS_OK;
    TRY(find_sentiment(lister, stored, &sentiment));
    document_add_judged_to_row(lister->listing, document, sentiment);
    if (document->vector)
        row_floats(lister->listing, "vector", document->vector, document->dimensions);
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
    Lister lister = {listing, &at};
    /* When all are wanted, all threads can judge them, and what a model's reads have judged is not judged
     * again. */
    if (listing_limit(listing) == SIZE_MAX && filter_is_empty(&filter)) {
        size_t most = min_size(JUDGED_AHEAD, (size_t)at.corpus.sequence);
        TRY(ALLOC(&at.arena, lister.ahead.items, most));
        TRY(ALLOC(&at.arena, lister.sentiments, most));
    }
    return documents_scan(at.read, &at.corpus, &scan, list_document, &lister);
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
    TRY(list_document(&(Lister){line}, &stored, &(bool){false}));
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
