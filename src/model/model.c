#include "../monitor/monitor_view.h"
#include "kindred/corpus/filters.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"
#include "redaction/redaction.h"

#include <stdlib.h>

const void *model_part(Model *model, ModelPart part) {
    if (!model->result.id)
        return arena_alloc(&model->arena, 1, model_part_kinds[part].size);
    const PartKind *kind = &model_part_kinds[part];
    CachedPart **cached = &model->parts[part];
    bool is_shown = part == PART_SUMMARY || part == PART_DESCRIPTION ||
                    (part == PART_PREDICTOR && model->lends_predictor);
    Status status = *cached ? STATUS_OK
                    : is_shown
                        ? redacted_part(model->live, kind, cached)
                        : cache_acquire(model->service->cache, model->read, &model->result, kind, cached);
    return status == STATUS_OK ? cached_value(*cached) : NULL;
}

static Status begin(Service *service, Transaction *read, Model *model) {
    LiveMembers live = {service, &model->read, &model->corpus, &model->result};
    model->service = service;
    model->read = read;
    return COPY(&model->arena, model->live, &live, 1);
}

Status model_open(Service *service, Str id, Model *model) {
    TRY(transaction_read(service->database, &model->read));
    return model_open_within(service, model->read, id, model);
}

Status model_open_within(Service *service, Transaction *read, Str id, Model *model) {
    TRY(begin(service, read, model));
    TRY(service_find_result(model->read, "model", id, &model->arena, &model->result));
    TRY(corpora_get(model->read, model->result.corpus_id, &model->arena, &model->corpus));
    cache_note_corpus(service->cache, model->result.id, model->result.corpus_id);
    const SummaryPart *summary;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    model->k = summary->k;
    return STATUS_OK;
}

Status model_open_refit(Service *service, int64_t corpus_id, int64_t refit, Model *model) {
    TRY(transaction_read(service->database, &model->read));
    TRY(begin(service, model->read, model));
    TRY(corpora_get(model->read, corpus_id, &model->arena, &model->corpus));
    if (refit)
        TRY(results_get(model->read, "refit", refit, &model->arena, &model->result));
    if (!model->result.id)
        model->result.summary = "{}";
    return STATUS_OK;
}

void model_close(Model *model) {
    if (model->monitor)
        view_close(model->monitor);
    model->monitor = NULL;
    for (size_t part = 0; part < MODEL_PARTS; part++)
        cache_give_back(&model->parts[part]);
    for (size_t i = 0; i < BUFFER_COUNT(&model->derived, CachedPart *); i++)
        cache_give_back(&BUFFER_ITEMS(&model->derived, CachedPart *)[i]);
    buffer_free(&model->derived);
    if (model->live)
        live_members_end(model->live);
    model->live = NULL;
    transaction_end(&model->read);
    arena_free(&model->arena);
}

void model_close_within(Model *model) {
    model->read = NULL;
    model_close(model);
}

size_t model_cluster_count(const Model *model) {
    return model->monitor ? model->monitor->cluster_count : model->k;
}

int32_t model_cluster_id(const Model *model, int32_t fitted) {
    const MonitorView *view = model->monitor;
    return view && fitted >= 0 ? cluster_heir(view->clusters, view->tracks->cluster_ids[fitted]) : fitted;
}

size_t model_fitted_cluster(const Model *model, size_t id) {
    if (!model->monitor)
        return id;
    size_t fitted = 0;
    while (fitted < model->k && model->monitor->tracks->cluster_ids[fitted] != (int32_t)id)
        fitted++;
    return fitted;
}

bool model_cluster_is_live(const Model *model, size_t id) {
    return !model->monitor || model->monitor->clusters[id].state == CLUSTER_LIVE;
}

bool model_is_waiting(const Model *model) {
    return model->monitor && model->monitor->waiting;
}

Status model_read_filter(Model *model, const cJSON *json, Filter *filter) {
    return filter_from_json(&model->arena, json, model_is_waiting(model) ? NULL : &model->corpus, filter);
}

Status model_members(Model *model, const Members **members) {
    if (model->monitor) {
        *members = &model->monitor->members;
        return STATUS_OK;
    }
    const MembersPart *part;
    TRY(MODEL_PART(model, PART_MEMBERS, part));
    *members = &part->members;
    return STATUS_OK;
}

Status model_predictor(Model *model, const Predictor **predictor) {
    return MODEL_PART(model, PART_PREDICTOR, *predictor);
}

static Status fetch_numbered(Model *model, const Members *all, const uint32_t *members, size_t count,
                             Arena *arena, StoredDocument *found) {
    int64_t *sequences;
    TRY(ALLOC(arena, sequences, count));
    for (size_t i = 0; i < count; i++)
        sequences[i] = all->sequences[members[i]];
    TRY(documents_fetch_numbered(model->read, &model->corpus, sequences, count, arena, found));
    for (size_t i = 0; i < count; i++)
        found[i].document.timestamp = model->monitor->entries.items[members[i]].time;
    return STATUS_OK;
}

Status model_fetch(Model *model, const Members *all, const uint32_t *members, size_t count, Arena *arena,
                   StoredDocument **found) {
    Str *ids;
    TRY(ALLOC(arena, *found, count));
    if (all->sequences)
        return fetch_numbered(model, all, members, count, arena, *found);
    TRY(ALLOC(arena, ids, count));
    for (size_t i = 0; i < count; i++)
        ids[i] = all->ids[members[i]];
    return documents_fetch(model->read, &model->corpus, ids, count, arena, *found);
}

Status model_features(Model *model, const Run *run, const ColumnRequest *extra, Arena *arena,
                      Dataset *dataset, Features *features, uint32_t **members) {
    const Predictor *predictor;
    TRY(model_predictor(model, &predictor));
    DatasetParts parts = vectorizer_parts(predictor->vectorizer);
    ColumnRequest *columns;
    TRY(ALLOC(arena, columns, parts.column_count + 1));
    for (size_t i = 0; i < parts.column_count; i++)
        columns[i] = parts.columns[i];
    if (extra)
        columns[parts.column_count++] = *extra;
    parts.columns = columns;
    parts.texts |= model->corpus.with_text > 0;
    TRY(model_join(model, run, NULL, &parts, arena, dataset, members));
    Dataset inputs = *dataset;
    inputs.column_count -= extra != NULL;
    return vectorizer_transform(run, arena, predictor->vectorizer, &inputs, features);
}

Status predictor_assign(const Run *run, Arena *arena, const Predictor *predictor, const Dataset *dataset,
                        Members *assigned) {
    SCOPED(arena_free) Arena scratch = {0};
    Features features;
    Assignments by_row = {0};
    TRY(vectorizer_transform(run, &scratch, predictor->vectorizer, dataset, &features));
    if (features.rows)
        TRY(clustering_predict(run, &scratch, predictor->algorithm, predictor->params, &predictor->state,
                               &features, &by_row));
    if (features.rows && predictor->folds)
        TRY(assignments_fold(&scratch, predictor->folds, predictor->fitted_k, predictor->k, features.rows,
                             &by_row));
    TRY(members_from_rows(arena, &features, &by_row, predictor->k, assigned));
    assigned->ids = dataset->ids;
    return STATUS_OK;
}

uint64_t service_model_version(Service *service, Str id) {
    int64_t corpus_id = cache_corpus_of(service->cache, strtoll(id.data, NULL, 10));
    return corpus_id ? 1 + corpora_version(service->database, corpus_id).changes + cache_edits(service->cache)
                     : 0;
}
