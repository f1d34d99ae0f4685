#include "kindred/corpus/corpora.h"
#include "kindred/document/time.h"
#include "kindred/store/changes.h"

enum { CORPORA_AT_ONCE = 64 };

/* A deletion waits for this much of its space to be freed, about 64 MB; the upkeep thread frees the rest. */
enum { SWEEP_STEPS_AWAITED = 64 };

static cJSON *corpus_json(const Corpus *corpus) {
    cJSON *object = json_object();
    json_add_text(object, "name", corpus->name);
    json_add_integer(object, "documents", (int64_t)corpus->documents);
    json_add_integer(object, "with_text", (int64_t)corpus->with_text);
    json_add_integer(object, "with_timestamp", (int64_t)corpus->with_timestamp);
    json_add_integer(object, "with_counts", (int64_t)corpus->with_counts);
    json_add_integer(object, "with_vector", (int64_t)corpus->with_vector);
    if (corpus->dimensions)
        json_add_integer(object, "dimensions", (int64_t)corpus->dimensions);
    else
        json_add_null(object, "dimensions");
    json_add_integer(object, "text_bytes", (int64_t)corpus->text_bytes);
    cJSON *fields = json_add_array(object, "fields");
    for (size_t i = 0; i < corpus->field_count; i++) {
        if (!corpus->fields[i].count)
            continue;
        cJSON *field = json_add_object(fields, NULL);
        json_add_text(field, "name", corpus->fields[i].name);
        json_add_text(field, "type", field_type_name(corpus->fields[i].type));
        json_add_integer(field, "documents", (int64_t)corpus->fields[i].count);
    }
    char retain[DURATION_TEXT_SIZE];
    json_add_str(object, "retain", corpus->retain ? duration_format(corpus->retain, retain) : (Str){0});
    json_add_time(object, "created_at", corpus->created_at);
    json_add_time(object, "updated_at", corpus->updated_at);
    return object;
}

Status service_list_corpora(Service *service, Listing *listing) {
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(service->database, &read));
    int64_t from = (int64_t)listing_start(listing);
    for (size_t count = CORPORA_AT_ONCE; count == CORPORA_AT_ONCE;) {
        SCOPED(arena_free) Arena scratch = {0};
        Corpus *corpora;
        TRY(corpora_list(read, from, CORPORA_AT_ONCE, &scratch, &corpora, &count));
        for (size_t i = 0; i < count; i++) {
            if (!listing_row(listing, (size_t)corpora[i].id))
                return STATUS_OK;
            row_members(listing, corpus_json(&corpora[i]));
            from = corpora[i].id + 1;
        }
    }
    return STATUS_OK;
}

Status service_get_corpus(Service *service, Str name, cJSON **reply) {
    SCOPED(snapshot_close) Snapshot at = {0};
    TRY(snapshot_open_named(service, name, &at));
    *reply = corpus_json(&at.corpus);
    return STATUS_OK;
}

static Status set_retain(Service *service, Str name, const cJSON *value) {
    int64_t retain = 0;
    if (cJSON_IsString(value))
        TRY(duration_parse("retain", str_from(value->valuestring), &retain));
    else if (!cJSON_IsNull(value))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "retain",
                          "`retain` must be a duration such as \"90d\", or null to keep documents for ever.");
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    Corpus corpus;
    TRY(check_name("corpus", name));
    TRY(transaction_write(service->database, &write));
    TRY(corpora_find(write, name.data, &scratch, &corpus));
    TRY(corpora_set_retain(write, corpus.id, retain));
    return transaction_commit(&write);
}

Status service_update_corpus(Service *service, Str name, const cJSON *changes, const atomic_bool *stopping,
                             cJSON **reply) {
    TRY(json_only_keys(changes, CHOICES("retain")));
    const cJSON *retain = cJSON_GetObjectItemCaseSensitive(changes, "retain");
    if (retain) {
        ChangeOutcome outcome;
        TRY(set_retain(service, name, retain));
        TRY(changes_expire(service->database, name.data, stopping, &outcome));
        service_corpus_changed(service, name.data);
    }
    return service_get_corpus(service, name, reply);
}

Status service_delete_corpus(Service *service, Str name) {
    int64_t id;
    TRY(check_name("corpus", name));
    TRY(changes_delete_corpus(service->database, name.data, &id));
    jobs_cancel_corpus(service->jobs, id);
    cache_forget(service->vector_cache, -id); /* its sentiments */
    service_changed(service);
    (void)changes_sweep(service->database, SWEEP_STEPS_AWAITED, &(bool){false});
    database_scrub(service->database);
    return STATUS_OK;
}
