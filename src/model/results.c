#include "kindred/model/results.h"

#include "kindred/base/numbers.h"
#include "kindred/corpus/corpora.h"
#include "kindred/model/model.h"
#include "kindred/store/bundles.h"
#include "redaction/redaction.h"

#include <stdio.h>

enum { ID_SIZE = 24, LIST_BATCH = 256 };

void json_add_id(cJSON *parent, const char *key, int64_t id) {
    char text[ID_SIZE];
    snprintf(text, sizeof text, "%lld", (long long)id);
    json_add_text(parent, key, text);
}

void json_add_warnings(cJSON *parent, const Warnings *warnings) {
    cJSON *list = json_add_array(parent, "warnings");
    for (size_t i = 0; warnings && i < warnings->count; i++)
        json_add_text(list, NULL, warnings->items[i]);
}

Status service_save_result(Job *job, Result result, const cJSON *summary, const Bundle *bundle) {
    Service *service = job->host;
    Run run = run_stage(&job->run, "saving", 0.95, 1);
    Str text;
    TRY(json_print(job->arena, summary, &text));
    SCOPED(bundles_abandon) StagedBundle staged = {0};
    if (bundle)
        TRY(bundles_stage(service->database, &run, bundle, &staged));

    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    if (bundle)
        TRY(bundles_publish(write, &staged));
    result.corpus_id = job->record.corpus_id;
    result.bundle = staged.id;
    result.summary = text.data;
    TRY(results_add(write, &result));
    char id[ID_SIZE];
    snprintf(id, sizeof id, "%lld", (long long)result.id);
    return job_succeed(job, &write, id);
}

Status service_find_result(Transaction *read, const char *kind, Str id, Arena *arena, Result *result) {
    int64_t number;
    TRY(service_parse_id(kind, id, &number));
    TRY(results_get(read, kind, number, arena, result));
    return result->id ? STATUS_OK : service_not_found(kind, id);
}

/* A regression shows its model's labels as they are now. */
static Status relabel(Service *service, Transaction *read, const Result *regression, cJSON *summary) {
    SCOPED(model_close_within) Model model = {0};
    char id[ID_SIZE];
    Str *labels;
    snprintf(id, sizeof id, "%lld", (long long)regression->parent_id);
    TRY(model_open_within(service, read, str_from(id), &model));
    TRY(model_labels(&model, &labels));
    cJSON *item = cJSON_GetObjectItemCaseSensitive(summary, "coefficients")->child;
    for (size_t cluster = 0; item; item = item->next, cluster++) {

        json_add_str(item, "label", labels[cluster]);
        if (json_lost_a_child(item))
            return FAIL_NO_MEMORY();
    }
    return STATUS_OK;
}

static Status render(Service *service, Transaction *read, const Result *result, cJSON **reply) {
    SCOPED(json_free) cJSON *summary = NULL;
    TRY(json_parse(str_from(result->summary), &summary));
    if (strcmp(result->kind, "regression") == 0)
        TRY(relabel(service, read, result, summary));
    if (json_get(json_get(json_get(summary, "spec"), "features"), "fields")) {
        SCOPED(arena_free) Arena scratch = {0};
        Corpus corpus;
        TRY(corpora_get(read, result->corpus_id, &scratch, &corpus));
        TRY(redact_resource(&corpus, summary));
    }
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

Status service_list_results(Service *service, const char *kind, Str corpus_name, int64_t parent_id,
                            Listing *listing) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(service->database, &read));
    Corpus corpus = {0};
    if (corpus_name.data)
        TRY(service_find_corpus(read, corpus_name, &scratch, &corpus));
    ResultSelection selection = {.kind = kind,
                                 .from = (int64_t)listing_start(listing),
                                 .corpus_id = corpus.id,
                                 .parent_id = parent_id,
                                 .limit = min_size(listing_limit(listing), LIST_BATCH) + 1};
    do {
        TRY(list_batch(service, read, &selection, listing));
    } while (selection.from);
    return STATUS_OK;
}

Status service_get_result(Service *service, const char *kind, Str id, cJSON **reply) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    TRY(transaction_read(service->database, &read));
    Result result;
    TRY(service_find_result(read, kind, id, &scratch, &result));
    return render(service, read, &result, reply);
}

Status service_delete_result(Service *service, const char *kind, Str id) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(service->database, &write));
    Result result;
    TRY(service_find_result(write, kind, id, &scratch, &result));
    TRY(results_delete(write, result.id));
    TRY(transaction_commit(&write));
    cache_note_edit(service->cache);
    service_changed(service);
    return STATUS_OK;
}

Status service_submit_job(Service *service, const JobKind *kind, const Corpus *corpus, const cJSON *spec,
                          size_t memory, int64_t *job) {
    SCOPED(arena_free) Arena scratch = {0};
    Str text;
    TRY(json_print(&scratch, spec, &text));
    return jobs_submit(service->jobs, &(JobRequest){kind, corpus->id, corpus->name, text.data, memory}, job);
}
