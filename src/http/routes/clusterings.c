/* Reading a model or a monitor, and editing its clusters. */
#include "../model_route.h"
#include "../upload_body.h"
#include "kindred/document/calendar.h"
#include "kindred/view/reads.h"

#include <stdio.h>

typedef struct {
    int rank, sort, as_category, over, format;
    int64_t top;
    const char *label_field, *against, *field, *subtheme;
} ModelQuery;

enum { FORMAT_JSON, FORMAT_NEWICK };

static const Option terms_query[] = {
    {"rank", OPTION_CHOICE, offsetof(ModelQuery, rank), "distinctive", .choices = term_rank_names},
    {0},
};

static const Option documents_query[] = {
    {"sort", OPTION_CHOICE, offsetof(ModelQuery, sort), "typical", .choices = CHOICES("typical", "time")},
    {"subtheme", OPTION_TEXT, offsetof(ModelQuery, subtheme)},
    {0},
};

static const Option assignments_query[] = {{"include", OPTION_LIST}, {0}};

static const Option metrics_query[] = {
    {"label_field", OPTION_TEXT, offsetof(ModelQuery, label_field)},
    {"against", OPTION_TEXT, offsetof(ModelQuery, against)},
    {0},
};

static const Option breakdown_query[] = {
    {"field", OPTION_TEXT, offsetof(ModelQuery, field)},
    {"categorical", OPTION_BOOLEAN, offsetof(ModelQuery, as_category), "false"},
    {0},
};

static const Option dendrogram_query[] = {
    {"over", OPTION_CHOICE, offsetof(ModelQuery, over), .choices = tree_choice_names},
    {"top", OPTION_INTEGER, offsetof(ModelQuery, top), .min = 1, .max = INT32_MAX},
    {"format", OPTION_CHOICE, offsetof(ModelQuery, format), "json", .choices = CHOICES("json", "newick")},
    {0},
};

enum { LARGEST_MAP = 10000 };

static const Option projection_query[] = {
    {"x", OPTION_TEXT, offsetof(ProjectionRequest, x)},
    {"y", OPTION_TEXT, offsetof(ProjectionRequest, y)},
    {"sample", OPTION_INTEGER, offsetof(ProjectionRequest, sample), "3000", .min = 1, .max = LARGEST_MAP},
    {"documents", OPTION_BOOLEAN, offsetof(ProjectionRequest, with_documents), "false"},
    {0},
};

static const Option timeline_query[] = {
    {"muted", OPTION_BOOLEAN, offsetof(TimelineRequest, with_muted), "true"},
    {"interval", OPTION_CHOICE, offsetof(TimelineRequest, interval), .choices = interval_names},
    {"tz", OPTION_TEXT, offsetof(TimelineRequest, tz), "UTC"},
    {"layout", OPTION_CHOICE, offsetof(TimelineRequest, wide), "long", .choices = CHOICES("long", "wide")},
    {0},
};

static const Option clusters_query[] = {
    {"state", OPTION_CHOICE, offsetof(ClusterQuery, state), "live", .choices = shown_state_names},
    {"period", OPTION_TEXT, offsetof(ClusterQuery, period)},
    {0},
};

static const Option cluster_query[] = {
    {"period", OPTION_TEXT, offsetof(ClusterQuery, period)},
    {0},
};

static Status list_clusters(Request *request) {
    return view_list_clusters(request->view, request->query, request->filter, request->listing);
}

static Status read_cluster(Request *request, Str cluster, cJSON **reply) {
    SCOPED(view_close) View *view = NULL;
    TRY(request_view(request, &view));
    return view_get_cluster(view, cluster,
                            request_route(request)->query_size ? request->query : &(ClusterQuery){0},
                            request->filter, reply);
}

static Status get_cluster(Request *request) {
    cJSON *reply;
    TRY(read_cluster(request, request->path[1], &reply));
    return reply_json(request, 200, reply);
}

static Status label_cluster(Request *request) {
    TRY(service_label_cluster(request->service, request->path[0], request->path[1], request->body));
    return get_cluster(request);
}

static Status edit_cluster(Request *request) {
    TRY(service_edit_cluster(request->service, request->path[0], request->path[1], request->body));
    return get_cluster(request);
}

static Status merge_cluster(Request *request) {
    int64_t edit;
    cJSON *reply;
    TRY(service_merge_cluster(request->service, request->path[0], request->path[1], request->body, &edit));
    TRY(read_cluster(request, request->path[1], &reply));
    if (edit)
        json_add_id(reply, "edit", edit);
    return reply_json(request, 200, reply);
}

static Status give_theme(Request *request) {
    int32_t id;
    char cluster[16];
    cJSON *reply;
    TRY(service_give_theme(request->service, request->path[0], request->body, &id));
    snprintf(cluster, sizeof cluster, "%d", id);
    TRY(reply_location(request, "/v1/monitors/%s/clusters/%s", request->path[0].data, cluster));
    TRY(read_cluster(request, str_from(cluster), &reply));
    return reply_json(request, 201, reply);
}

static Status list_assignments(Request *request) {
    return view_list_assignments(request->view, request->query, request->filter, request->listing);
}

static Status list_silhouettes(Request *request) {
    return view_list_silhouettes(request->view, request->listing);
}

static Status list_selection(Request *request) {
    return view_list_selection(request->view, request->listing);
}

static Status list_terms(Request *request) {
    const ModelQuery *query = request->query;
    return view_list_terms(request->view, request->path[1], query->rank, request->listing);
}

static Status list_subthemes(Request *request) {
    return view_list_subthemes(request->view, request->path[1], request->filter, request->listing);
}

static bool names_subtheme(const Request *request) {
    return ((const ModelQuery *)request->query)->subtheme;
}

static Status list_documents(Request *request) {
    const ModelQuery *query = request->query;
    if (query->subtheme)
        return view_list_subtheme_documents(request->view, request->path[1], str_from(query->subtheme),
                                            query->sort, request->filter, request->listing);
    return view_list_documents(request->view, request->path[1], query->sort, request->filter,
                               request->listing);
}

static Status open_other(const Request *request, View **other) {
    const ModelQuery *query = request->query;
    if (query->label_field)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "against",
                          "Give `label_field` or `against`, not both.");
    Status status = model_open_view(request->service, str_from(query->against), other);
    return status == STATUS_NOT_FOUND
               ? FAIL_FIELD(STATUS_INVALID, "model_not_found", "against", "%s", error_last()->detail)
               : status;
}

static Status get_metrics(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(view_close) View *other = NULL;
    cJSON *reply;
    if (query->against && (!request->view->waiting || query->label_field))
        TRY(open_other(request, &other));
    TRY(view_get_metrics(request->view, query->label_field, other, &reply));
    return reply_json(request, 200, reply);
}

/* The other model's labels are shown, and it may be of another corpus. */
static uint64_t metrics_version(const Request *request) {
    const ModelQuery *query = request->query;
    uint64_t own = model_version(request);
    if (!own || !query->against)
        return own;
    uint64_t other = service_model_version(request->service, str_from(query->against));
    return other ? own + other : 0;
}

static Status list_breakdown(Request *request) {
    const ModelQuery *query = request->query;
    return view_list_breakdown(request->view, query->field, query->as_category, request->filter,
                               request->listing);
}

static Status list_timeline(Request *request) {
    return view_list_timeline(request->view, request->query, request->filter, request->listing);
}

static Status get_dendrogram(Request *request) {
    const ModelQuery *query = request->query;
    cJSON *reply;
    if (query->format == FORMAT_NEWICK)
        return view_write_newick(request->view, query->over, query->top,
                                 &reply_stream(request, "text/plain; charset=utf-8")->buffer);
    TRY(view_get_dendrogram(request->view, query->over, query->top, &reply));
    return reply_json(request, 200, reply);
}

static Status list_projection(Request *request) {
    return view_list_projection(request->view, request->query, request->listing);
}

static Status post_predict(Request *request) {
    IngestBody body;
    TRY(request_upload_body(request, &body));
    SCOPED(view_close) View *view = NULL;
    TRY(request_view(request, &view));
    return view_predict(view, &body, request->query, request->listing);
}

#define GET_BOTH(path, read, ...)                                                                            \
    {"GET", MODEL path, read, ROUTE_VIEWS | __VA_ARGS__, .version = model_version}, {                        \
        "GET", MONITOR path, read, ROUTE_VIEWS | __VA_ARGS__, .version = monitor_version                     \
    }

enum {
    FILTERED_LIST = ROUTE_LISTS | ROUTE_FILTERS,
    PREDICTS = ROUTE_UPLOAD | ROUTE_LISTS | ROUTE_STORES_NOTHING
};

const Route clusterings_routes[] = {
    {"GET", MODEL "/clusters", list_clusters, ROUTE_VIEWS | FILTERED_LIST, .version = model_version,
     .page_size = 1000},
    {"GET", MONITOR "/clusters", list_clusters, ROUTE_VIEWS | FILTERED_LIST,
     QUERY(clusters_query, ClusterQuery), .version = monitor_version, .page_size = 1000},
    {"GET", MODEL "/clusters/{c}", get_cluster, ROUTE_FILTERS, .version = model_version},
    {"GET", MONITOR "/clusters/{c}", get_cluster, ROUTE_FILTERS, QUERY(cluster_query, ClusterQuery),
     .version = monitor_version},
    {"PATCH", MODEL "/clusters/{c}", label_cluster, ROUTE_JSON},
    {"PATCH", MONITOR "/clusters/{c}", edit_cluster, ROUTE_JSON | ROUTE_SLOW},
    {"POST", MONITOR "/clusters", give_theme, ROUTE_JSON | ROUTE_SLOW},
    {"POST", MONITOR "/clusters/{c}/merge", merge_cluster, ROUTE_JSON | ROUTE_SLOW},
    GET_BOTH("/clusters/{c}/terms", list_terms, ROUTE_LISTS, QUERY(terms_query, ModelQuery)),
    GET_BOTH("/clusters/{c}/documents", list_documents, FILTERED_LIST, QUERY(documents_query, ModelQuery),
             .is_slow = names_subtheme),
    GET_BOTH("/clusters/{c}/subthemes", list_subthemes, FILTERED_LIST | ROUTE_SLOW),
    GET_BOTH("/assignments", list_assignments, FILTERED_LIST, QUERY(assignments_query, TextList)),
    GET_BOTH("/silhouettes", list_silhouettes, ROUTE_LISTS),
    GET_BOTH("/selection", list_selection, ROUTE_LISTS, .page_size = 1000),
    {"GET", MODEL "/metrics", get_metrics, ROUTE_VIEWS, QUERY(metrics_query, ModelQuery),
     .version = metrics_version},
    {"GET", MONITOR "/metrics", get_metrics, ROUTE_VIEWS, QUERY(metrics_query, ModelQuery)},
    GET_BOTH("/breakdown", list_breakdown, FILTERED_LIST, QUERY(breakdown_query, ModelQuery),
             .page_size = 1000),
    GET_BOTH("/timeline", list_timeline, FILTERED_LIST, QUERY(timeline_query, TimelineRequest),
             .page_size = 10000),
    GET_BOTH("/dendrogram", get_dendrogram, 0, QUERY(dendrogram_query, ModelQuery)),
    GET_BOTH("/projection", list_projection, ROUTE_LISTS | ROUTE_SLOW,
             QUERY(projection_query, ProjectionRequest), .page_size = LARGEST_MAP),
    {"POST", MODEL "/predict", post_predict, PREDICTS, QUERY(ingest_options, IngestOptions)},
    {"POST", MONITOR "/predict", post_predict, PREDICTS, QUERY(ingest_options, IngestOptions)},
    {0},
};
