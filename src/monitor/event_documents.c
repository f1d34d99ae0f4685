#include "event_documents.h"

#include "kindred/base/numbers.h"
#include "kindred/corpus/documents.h"
#include "kindred/view/examples.h"
#include "monitor_view.h"

enum { EXAMPLES = 3, FETCHED_AT_ONCE = 16 };

Status event_documents_rank(Arena *arena, const MonitorEntry *entries, size_t count,
                            SequenceList *documents) {
    SCOPED(arena_free) Arena scratch = {0};
    float *scores;
    uint32_t *order;
    TRY(ALLOC(&scratch, scores, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t i = 0; i < count; i++)
        scores[i] = entries[i].score;
    TRY(sort_descending(scores, count, order));
    TRY(ALLOC(arena, documents->items, documents->count = min_size(count, MOST_EVENT_DOCUMENTS)));
    for (size_t i = 0; i < documents->count; i++)
        documents->items[i] = entries[order[i]].sequence;
    return STATUS_OK;
}

/* Visits those that remain, from `place` on, for as long as `visit` returns true. */
static Status visit_documents(const Snapshot *at, SequenceList documents, size_t place,
                              bool (*visit)(void *context, size_t place, const StoredDocument *stored),
                              void *context) {
    while (place < documents.count) {
        SCOPED(arena_free) Arena scratch = {0};
        StoredDocument found[FETCHED_AT_ONCE];
        size_t count = min_size(FETCHED_AT_ONCE, documents.count - place);
        TRY(documents_fetch_numbered(at->read, &at->corpus, documents.items + place, count, &scratch, found));
        for (size_t i = 0; i < count; i++, place++)
            if (found[i].sequence && !visit(context, place, &found[i]))
                return STATUS_OK;
    }
    return STATUS_OK;
}

typedef struct {
    cJSON *array;
    uint64_t text_hashes[EXAMPLES];
    size_t count;
} Quotes;

static bool quote(void *context, UNUSED size_t place, const StoredDocument *stored) {
    Quotes *quotes = context;
    const Document *document = &stored->document;
    uint64_t hash = str_hash(document->text.length ? document->text : document->id, 0);
    for (size_t i = 0; i < quotes->count; i++)
        if (quotes->text_hashes[i] == hash)
            return true;
    cJSON *example = json_add_object(quotes->array, NULL);
    json_add_str(example, "id", document->id);
    example_add_excerpt(example, document->text);
    json_add_time(example, "timestamp", stored_time(stored));
    quotes->text_hashes[quotes->count++] = hash;
    return quotes->count < EXAMPLES;
}

Status event_add_examples(const Snapshot *at, int64_t monitor, int64_t event, cJSON *object) {
    SCOPED(arena_free) Arena scratch = {0};
    SequenceList documents;
    TRY(monitor_events_get_documents(at->read, monitor, event, &scratch, &documents));
    return visit_documents(at, documents, 0, quote, &(Quotes){json_add_array(object, "examples")});
}

static bool add_row(void *listing, size_t place, const StoredDocument *stored) {
    if (!listing_row(listing, place))
        return false;
    document_add_to_row(listing, &stored->document);
    return true;
}

static bool note_found(void *found, UNUSED const MonitorEvent *event) {
    return *(bool *)found = true;
}

Status service_list_event_documents(Service *service, Str name, Str event, Listing *listing) {
    SCOPED(view_close) View *view = NULL;
    SequenceList documents;
    int64_t id = 0;
    bool found = false;
    TRY(monitor_open_view(service, name, &view));
    view_release(view);
    int64_t monitor = ((MonitorView *)view)->monitor->record.id;
    TRY(service_parse_id("event", event, &id));
    TRY(monitor_events_visit(view->at->read, monitor, &(EventSelection){id, id}, note_found, &found));
    if (!found)
        return service_not_found("event", event);
    TRY(monitor_events_get_documents(view->at->read, monitor, id, &view->at->arena, &documents));
    listing_columns(listing, CHOICES("id", "text", "timestamp"));
    return visit_documents(view->at, documents, listing_start(listing), add_row, listing);
}
