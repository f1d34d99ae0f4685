/* What can be asked of a model, and of a monitor in the same words. */
#include "../model_route.h"
#include "../upload_body.h"
#include "kindred/document/calendar.h"

typedef struct {
    int rank, sort, as_category, over, format;
    int64_t top;
    const char *label_field, *against, *field;
} ModelQuery;

enum { FORMAT_JSON, FORMAT_NEWICK };

static const Option terms_query[] = {
    {"rank", OPTION_CHOICE, offsetof(ModelQuery, rank), "distinctive", .choices = term_rank_names},
    {0},
};

static const Option documents_query[] = {
    {"sort", OPTION_CHOICE, offsetof(ModelQuery, sort), "typical", .choices = CHOICES("typical", "time")},
    {0},
};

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

static Status list_clusters(Request *request, Model *model) {
    return model_list_clusters(model, request->filter, request->listing);
}

static Status get_or_patch_cluster(Request *request, Model *model) {
    size_t cluster;
    cJSON *reply;
    TRY(model_find_cluster(model, request->path[1], false, &cluster));
    if (request->body)
        TRY(model_set_label(model, cluster, request->body));
    TRY(model_get_cluster(model, cluster, request->filter, &reply));
    return reply_json(request, 200, reply);
}

static Status list_assignments(Request *request, Model *model) {
    return model_list_assignments(model, request->filter, request->listing);
}

static Status list_silhouettes(Request *request, Model *model) {
    return model_list_silhouettes(model, request->listing);
}

static Status list_selection(Request *request, Model *model) {
    return model_list_selection(model, request->listing);
}

static Status list_terms(Request *request, Model *model) {
    const ModelQuery *query = request->query;
    size_t cluster;
    TRY(model_find_cluster(model, request->path[1], false, &cluster));
    return model_list_terms(model, cluster, query->rank, request->listing);
}

static Status list_documents(Request *request, Model *model) {
    const ModelQuery *query = request->query;
    size_t cluster;
    TRY(model_find_cluster(model, request->path[1], true, &cluster));
    return model_list_documents(model, cluster, query->sort, request->filter, request->listing);
}

static Status get_metrics(Request *request, Model *model) {
    const ModelQuery *query = request->query;
    cJSON *reply;
    TRY(model_get_metrics(model, query->label_field, query->against, &reply));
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

static Status list_breakdown(Request *request, Model *model) {
    const ModelQuery *query = request->query;
    return model_list_breakdown(model, query->field, query->as_category, request->filter, request->listing);
}

static Status list_timeline(Request *request, Model *model) {
    return model_list_timeline(model, request->query, request->filter, request->listing);
}

static Status get_dendrogram(Request *request, Model *model) {
    const ModelQuery *query = request->query;
    if (query->format == FORMAT_NEWICK)
        return model_write_newick(model, query->over, query->top,
                                  &reply_stream(request, "text/plain; charset=utf-8")->buffer);
    cJSON *reply;
    TRY(model_get_dendrogram(model, query->over, query->top, &reply));
    return reply_json(request, 200, reply);
}

static Status list_projection(Request *request, Model *model) {
    return model_list_projection(model, request->query, request->listing);
}

static Status post_predict(Request *request, Model *model) {
    IngestBody body = request_upload_body(request);
    return model_predict(model, &body, request->query, request->listing);
}

/* What a read needs of a monitor. */
typedef enum { LAST_REFIT, MEMBERS, COUNTS } Need;

static Status read_model(Request *request, Status (*read)(Request *, Model *)) {
    SCOPED(model_close) Model model = {0};
    TRY(request_model(request, &model));
    return read(request, &model);
}

static Status read_monitor(Request *request, Status (*read)(Request *, Model *), Need need) {
    SCOPED(model_close) Model model = {0};
    TRY(request_monitor(request, &model));
    if (need == MEMBERS)
        TRY(monitor_take_members(&model, request->filter));
    if (need == LAST_REFIT)
        monitor_let_go(&model);
    return read(request, &model);
}

#define MODEL_HANDLER(read)                                                                                  \
    static Status read##_of_model(Request *request) {                                                        \
        return read_model(request, read);                                                                    \
    }
#define HANDLERS(read, need)                                                                                 \
    MODEL_HANDLER(read)                                                                                      \
    static Status read##_of_monitor(Request *request) {                                                      \
        return read_monitor(request, read, need);                                                            \
    }

MODEL_HANDLER(list_clusters)
MODEL_HANDLER(get_or_patch_cluster)
HANDLERS(list_terms, LAST_REFIT)
HANDLERS(list_documents, MEMBERS)
HANDLERS(list_assignments, MEMBERS)
HANDLERS(list_silhouettes, LAST_REFIT)
HANDLERS(list_selection, LAST_REFIT)
HANDLERS(get_metrics, MEMBERS)
HANDLERS(list_breakdown, MEMBERS)
HANDLERS(list_timeline, COUNTS)
HANDLERS(get_dendrogram, LAST_REFIT)
HANDLERS(list_projection, MEMBERS)
HANDLERS(post_predict, LAST_REFIT)

#define MODEL "/v1/models/{id}"
#define GET_BOTH(path, read, ...)                                                                            \
    {"GET", MODEL path, read##_of_model, __VA_ARGS__, .version = model_version}, {                           \
        "GET", MONITOR path, read##_of_monitor, __VA_ARGS__, .version = monitor_version                      \
    }

enum {
    FILTERED_LIST = ROUTE_LISTS | ROUTE_FILTERS,
    PREDICTS = ROUTE_UPLOAD | ROUTE_LISTS | ROUTE_STORES_NOTHING
};

const Route model_reads_routes[] = {
    {"GET", MODEL "/clusters", list_clusters_of_model, FILTERED_LIST, .version = model_version,
     .page_size = 1000},
    {"GET", MODEL "/clusters/{c}", get_or_patch_cluster_of_model, ROUTE_FILTERS, .version = model_version},
    {"PATCH", MODEL "/clusters/{c}", get_or_patch_cluster_of_model, ROUTE_JSON},
    GET_BOTH("/clusters/{c}/terms", list_terms, ROUTE_LISTS, QUERY(terms_query, ModelQuery)),
    GET_BOTH("/clusters/{c}/documents", list_documents, FILTERED_LIST, QUERY(documents_query, ModelQuery)),
    GET_BOTH("/assignments", list_assignments, FILTERED_LIST),
    GET_BOTH("/silhouettes", list_silhouettes, ROUTE_LISTS),
    GET_BOTH("/selection", list_selection, ROUTE_LISTS, .page_size = 1000),
    {"GET", MODEL "/metrics", get_metrics_of_model, 0, QUERY(metrics_query, ModelQuery),
     .version = metrics_version},
    {"GET", MONITOR "/metrics", get_metrics_of_monitor, 0, QUERY(metrics_query, ModelQuery)},
    GET_BOTH("/breakdown", list_breakdown, FILTERED_LIST, QUERY(breakdown_query, ModelQuery),
             .page_size = 1000),
    GET_BOTH("/timeline", list_timeline, FILTERED_LIST, QUERY(timeline_query, TimelineRequest),
             .page_size = 10000),
    GET_BOTH("/dendrogram", get_dendrogram, 0, QUERY(dendrogram_query, ModelQuery)),
    GET_BOTH("/projection", list_projection, ROUTE_LISTS | ROUTE_SLOW,
             QUERY(projection_query, ProjectionRequest), .page_size = LARGEST_MAP),
    {"POST", MODEL "/predict", post_predict_of_model, PREDICTS, QUERY(ingest_options, IngestOptions)},
    {"POST", MONITOR "/predict", post_predict_of_monitor, PREDICTS, QUERY(ingest_options, IngestOptions)},
    {0},
};
