#include "kindred/model/model_view.h"

#include "kindred/model/models.h"
#include "kindred/view/members.h"
#include "kindred/view/reads.h"
#include "kindred/view/sentiments.h"
#include "live_members.h"
#include "redaction/redaction.h"

#include <stdlib.h>

Status result_view_create(size_t size, const ViewFunctions *functions, View **view) {
    if (!(*view = calloc(1, size)))
        return FAIL_NO_MEMORY();
    **view = (View){functions, &view_result(*view)->at, &view_result(*view)->result.id};
    return STATUS_OK;
}

void result_view_close(View *view) {
    result_close(view_result(view));
    free(view);
}

static Status unpack_vectorizer(const Result *result, Bundle *bundle, void *state) {
    *(Bundle *)state = (Bundle){.arena = bundle->arena};
    return bundle_part(bundle, vectorizer_prefix(result), state);
}

const void *result_view_part(View *view, FitPart part) {
    static const PartKind vectorizer_kind = {"predictor.vectorizer.", sizeof(Bundle), unpack_vectorizer};
    if (part == FIT_VECTORIZER)
        return redacted_part(view_result(view), &vectorizer_kind);
    bool has_words = part == FIT_SUMMARY || part == FIT_DESCRIPTION;
    return (has_words ? redacted_part : result_part)(view_result(view), &fit_part_kinds[part]);
}

Status result_view_locations(View *view, const MemberLocations **locations) {
    bool in_doubt;
    *locations = NULL;
    TRY(live_members_in_doubt(view_result(view), &in_doubt));
    return in_doubt ? live_members_locate(view_result(view), locations) : STATUS_OK;
}

Status result_view_vectorizer(View *view, const Vectorizer **vectorizer) {
    const Predictor *predictor;
    TRY(OBTAIN(predictor, result_part(view_result(view), &predictor_kind)));
    *vectorizer = predictor->vectorizer;
    return STATUS_OK;
}

static Status assign(View *view, const Run *run, const Dataset *dataset, Members *assigned) {
    SCOPED(arena_free) Arena scratch = {0};
    const Predictor *predictor;
    Features features;
    Assignments by_row = {0};
    TRY(OBTAIN(predictor, result_part(view_result(view), &predictor_kind)));
    TRY(vectorizer_transform(run, &scratch, predictor->vectorizer, dataset, &features));
    if (features.rows)
        TRY(clustering_predict(run, &scratch, predictor->algorithm, predictor->params, &predictor->state,
                               &features, &by_row));
    if (features.rows && predictor->folds)
        TRY(assignments_fold(&scratch, predictor->folds, predictor->fitted_k, view->k, features.rows,
                             &by_row));
    return members_from_rows(&view->at->arena, &features, &by_row, view->k, assigned);
}

Status model_labels(OpenResult *model, Str **labels) {
    const FitSummary *summary;
    TRY(OBTAIN(summary, redacted_part(model, &fit_part_kinds[FIT_SUMMARY])));
    TRY(COPY(&model->at.arena, *labels, summary->labels, summary->k));
    return results_get_labels(model->at.read, model->result.id, &model->at.arena, summary->k, *labels);
}

static Status get_labels(View *view, Str **labels) {
    return model_labels(view_result(view), labels);
}

static TimeSpan span_of(UNUSED const View *view, const Filter *filter) {
    return (TimeSpan){filter->from, filter->to == TIME_NONE ? INT64_MAX : filter->to};
}

static Status take_members(View *view, UNUSED TimeSpan span) {
    const FitMembers *fitted;
    TRY(VIEW_PART(view, FIT_MEMBERS, fitted));
    view->members = &fitted->members;
    return STATUS_OK;
}

static Status count_by_time(View *view, const Filter *filter, TimeSpan span, const TimeIndex **by_time) {
    TRY(take_members(view, span));
    return view_count_passing(view, filter, by_time);
}

static Status count_clusters(View *view, UNUSED const ClusterQuery *query, const Filter *filter,
                             ClusterCounts *counts, cJSON *extras) {
    Passing passing = {0};
    SentimentCounts *sentiment;
    TRY(take_members(view, ALL_TIME));
    if (!filter_is_empty(filter) || view->at->corpus.with_text)
        TRY(view_find_passing(view, filter, &passing));
    TRY(view_count_sentiments(view, &passing, ALL_TIME, &sentiment));
    counts->own = sentiment;
    if (filter_is_empty(filter)) {
        SCOPED(json_free) cJSON *resource = NULL;
        TRY(json_parse(str_from(view->resource), &resource));
        json_add_copy(extras, "documents", json_get(resource, "documents"));
        json_add_copy(extras, "unassigned", json_get(resource, "unassigned"));
        return STATUS_OK;
    }
    TRY(view_group_passing(view, &passing, ALL_TIME, counts));
    json_add_integer(extras, "documents", (int64_t)passing.count);
    json_add_integer(extras, "unassigned", (int64_t)(passing.count - counts->groups.starts[view->k]));
    return STATUS_OK;
}

static void add_counts(UNUSED const View *view, const ClusterCounts *counts, size_t id, cJSON *cluster) {
    json_add_sentiment_counts(cluster, "sentiment", (const SentimentCounts *)counts->own + id);
    if (!counts->passing.locations)
        return;
    size_t size = group_size(&counts->groups, id);
    json_add_integer(cluster, "size", (int64_t)size);
    json_add_number(cluster, "share", size ? (double)size / (double)counts->passing.count : 0);
}

static void release(UNUSED View *view) {}

static Status locate(View *view, const MemberLocations **locations) {
    return live_members_locate(view_result(view), locations);
}

static Status cache_key(View *view, bool reads_corpus, CacheRequest *wanted) {
    wanted->bundle = view_result(view)->result.bundle;
    return reads_corpus ? live_members_edition(view_result(view), &wanted->edition) : STATUS_OK;
}

static const ViewFunctions model_functions = {
    .fit_part = result_view_part,
    .fit_locations = result_view_locations,
    .vectorizer = result_view_vectorizer,
    .assign = assign,
    .labels = get_labels,
    .span = span_of,
    .take_members = take_members,
    .count_by_time = count_by_time,
    .count_clusters = count_clusters,
    .release = release,
    .add_counts = add_counts,
    .locations = locate,
    .cache_key = cache_key,
    .close = result_view_close,
};

Status model_open_view(Service *service, Str id, View **opened) {
    TRY(result_view_create(sizeof(ResultView), &model_functions, opened));
    View *view = *opened;
    const FitSummary *summary;
    TRY(result_open(service, "model", id, view_result(view)));
    TRY(OBTAIN(summary, result_part(view_result(view), &fit_part_kinds[FIT_SUMMARY])));
    view->resource = view_result(view)->result.summary;
    view->k = view->cluster_count = summary->k;
    TRY(ALLOC(&view->at->arena, view->ids, view->k));
    TRY(ALLOC(&view->at->arena, view->clusters, view->k));
    for (size_t cluster = 0; cluster < view->k; cluster++) {
        view->ids[cluster] = (int32_t)cluster;
        view->clusters[cluster] = (ViewCluster){cluster, .live = true};
    }
    return STATUS_OK;
}

uint64_t service_model_version(Service *service, Str id) {
    int64_t corpus_id = cache_corpus_of(service->cache, strtoll(id.data, NULL, 10));
    return corpus_id ? 1 + corpora_version(service->database, corpus_id).changes + cache_edits(service->cache)
                     : 0;
}

Status service_label_cluster(Service *service, Str model, Str cluster, const cJSON *body) {
    SCOPED(view_close) View *view = NULL;
    SCOPED(transaction_end) Transaction *write = NULL;
    size_t id;
    Str label;
    TRY(model_open_view(service, model, &view));
    TRY(cluster_parse_id(cluster, view->k, &id));
    TRY(json_only_keys(body, CHOICES("label")));
    if (!body->child)
        return STATUS_OK;
    TRY(cluster_read_label(&view->at->arena, body, &label));
    transaction_end(&view->at->read);
    TRY(transaction_write(service->database, &write));
    TRY(results_set_label(write, view_result(view)->result.id, id, label));
    TRY(transaction_commit(&write));
    cache_note_edit(service->cache);
    service_changed(service);
    return STATUS_OK;
}
