/* Listing, reading and deleting results, of any kind. */
#include "kindred/base/numbers.h"
#include "kindred/model/given_themes.h"
#include "kindred/model/model_view.h"
#include "kindred/model/models.h"
#include "redaction/redaction.h"

/* A whole list is read in batches, so that its memory is bounded. */
enum { LIST_BATCH = 256 };

/* A regression shows its model's labels as they are now. */
static Status relabel(OpenResult *model, int64_t id, cJSON *summary) {
    Str *labels;
    TRY(results_get(model->at.read, "model", id, &model->at.arena, &model->result));
    TRY(model_labels(model, &labels));
    cJSON *item = cJSON_GetObjectItemCaseSensitive(summary, "coefficients")->child;
    for (size_t cluster = 0; item; item = item->next, cluster++) {
        json_add_str(item, "label", labels[cluster]);
        if (json_lost_a_child(item))
            return FAIL_NO_MEMORY();
    }
    return STATUS_OK;
}

/* Closes a result without ending its transaction, which is borrowed. */
static void close_borrowing(OpenResult *open) {
    open->at.read = NULL;
    result_close(open);
}

static Status render(Service *service, Transaction *read, const Result *result, cJSON **reply) {
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(json_parse(str_from(result->summary), &summary));
    SCOPED(close_borrowing) OpenResult parent = {{service, read}};
    const cJSON *spec = json_get(summary, "spec"), *themes = json_get(json_get(spec, "params"), "themes");
    if (result->parent_id || themes || json_get(json_get(spec, "features"), "fields"))
        TRY(corpora_get(read, result->corpus_id, &parent.at.arena, &parent.at.corpus));
    if (result->parent_id)
        TRY(relabel(&parent, result->parent_id, summary));
    TRY(redact_resource(&parent.at.corpus, summary));
    TRY(given_themes_redact(&parent.at, summary));
    resource_check_encoder(summary);
    *reply = json_object();
    json_add_id(*reply, "id", result->id);
    json_add_text(*reply, "corpus", result->corpus);
    json_add_time(*reply, "created_at", result->created_at);
    for (const cJSON *member = summary->child; member; member = member->next)
        json_add_copy(*reply, member->string, member);
    return STATUS_OK;
}

/* Leaves `selection->from` 0 when the list or the page has ended. */
static Status list_batch(Service *service, Transaction *read, ResultSelection *selection, Listing *listing) {
    SCOPED(arena_free) Arena scratch = {0};
    Result *results;
    size_t count;
    TRY(results_list(read, selection, &scratch, &results, &count));
    selection->from = 0;
    for (size_t i = 0; i < count; i++) {
        if (!listing_row(listing, (size_t)results[i].id))
            return STATUS_OK;
        cJSON *resource;
        TRY(render(service, read, &results[i], &resource));
        row_members(listing, resource);
    }
    if (count == selection->limit)
        selection->from = results[count - 1].id - 1;
    return STATUS_OK;
}

Status service_list_results(Service *service, const char *kind, Str corpus, Str model, Listing *listing) {
    SCOPED(result_close) OpenResult parent = {0};
    TRY(model.data    ? result_open(service, "model", model, &parent)
        : corpus.data ? snapshot_open_named(service, corpus, &parent.at)
                      : transaction_read(service->database, &parent.at.read));
    ResultSelection selection = {kind, (int64_t)listing_start(listing), parent.at.corpus.id, parent.result.id,
                                 min_size(listing_limit(listing), LIST_BATCH) + 1};
    do {
        TRY(list_batch(service, parent.at.read, &selection, listing));
    } while (selection.from);
    return STATUS_OK;
}

Status service_get_result(Service *service, const char *kind, Str id, cJSON **reply) {
    SCOPED(result_close) OpenResult open = {0};
    TRY(result_open(service, kind, id, &open));
    return render(service, open.at.read, &open.result, reply);
}

Status service_delete_result(Service *service, const char *kind, Str id) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    Result result;
    TRY(result_find(write, kind, id, &scratch, &result));
    TRY(results_delete(write, result.id));
    TRY(transaction_commit(&write));
    cache_note_edit(service->cache);
    service_changed(service);
    return STATUS_OK;
}
