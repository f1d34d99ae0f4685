/* What can be asked of a model. */
#include "../model_route.h"
#include "../upload_body.h"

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

static Status list_with(Request *request, Status (*list)(Model *, Listing *)) {
    SCOPED(model_close) Model model = {0};
    TRY(request_model(request, &model));
    return list(&model, request->listing);
}

static Status list_clusters(Request *request) {
    return list_with(request, model_list_clusters);
}

static Status list_assignments(Request *request) {
    return list_with(request, model_list_assignments);
}

static Status list_silhouettes(Request *request) {
    return list_with(request, model_list_silhouettes);
}

static Status list_selection(Request *request) {
    return list_with(request, model_list_selection);
}

static Status open_cluster(const Request *request, bool or_unassigned, Model *model, size_t *cluster) {
    TRY(request_model(request, model));
    return model_find_cluster(model, request->path[1], or_unassigned, cluster);
}

static Status get_or_patch_cluster(Request *request) {
    SCOPED(model_close) Model model = {0};
    size_t cluster;
    cJSON *reply;
    TRY(open_cluster(request, false, &model, &cluster));
    if (request->body)
        TRY(model_set_label(&model, cluster, request->body));
    TRY(model_get_cluster(&model, cluster, &reply));
    return reply_json(request, 200, reply);
}

static Status list_terms(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    size_t cluster;
    TRY(open_cluster(request, false, &model, &cluster));
    return model_list_terms(&model, cluster, query->rank, request->listing);
}

static Status list_documents(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    size_t cluster;
    TRY(open_cluster(request, true, &model, &cluster));
    return model_list_documents(&model, cluster, query->sort, request->filter, request->listing);
}

static Status get_metrics(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    cJSON *reply;
    TRY(request_model(request, &model));
    TRY(model_get_metrics(&model, query->label_field, query->against, &reply));
    return reply_json(request, 200, reply);
}

static Status list_breakdown(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    TRY(request_model(request, &model));
    return model_list_breakdown(&model, query->field, query->as_category, request->filter, request->listing);
}

static Status get_dendrogram(Request *request) {
    const ModelQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    TRY(request_model(request, &model));
    if (query->format == FORMAT_NEWICK)
        return model_write_newick(&model, query->over, query->top,
                                  &reply_stream(request, "text/plain; charset=utf-8")->buffer);
    cJSON *reply;
    TRY(model_get_dendrogram(&model, query->over, query->top, &reply));
    return reply_json(request, 200, reply);
}

static Status list_projection(Request *request) {
    SCOPED(model_close) Model model = {0};
    TRY(request_model(request, &model));
    return model_list_projection(&model, request->query, request->listing);
}

static Status post_predict(Request *request) {
    SCOPED(model_close) Model model = {0};
    IngestBody body = request_upload_body(request);
    TRY(request_model(request, &model));
    return model_predict(&model, &body, request->query, request->listing);
}

#define MODEL "/v1/models/{id}"
#define READ(options) QUERY(options, ModelQuery), .version = model_version

const Route model_reads_routes[] = {
    {"GET", MODEL "/clusters", list_clusters, ROUTE_LISTS, .version = model_version, .page_size = 1000},
    {"GET", MODEL "/clusters/{c}", get_or_patch_cluster, .version = model_version},
    {"PATCH", MODEL "/clusters/{c}", get_or_patch_cluster, ROUTE_JSON},
    {"GET", MODEL "/clusters/{c}/terms", list_terms, ROUTE_LISTS, READ(terms_query)},
    {"GET", MODEL "/clusters/{c}/documents", list_documents, ROUTE_LISTS | ROUTE_FILTERS,
     READ(documents_query)},
    {"GET", MODEL "/assignments", list_assignments, ROUTE_LISTS, .version = model_version},
    {"GET", MODEL "/silhouettes", list_silhouettes, ROUTE_LISTS, .version = model_version},
    {"GET", MODEL "/selection", list_selection, ROUTE_LISTS, .version = model_version, .page_size = 1000},
    {"GET", MODEL "/metrics", get_metrics, 0, READ(metrics_query)},
    {"GET", MODEL "/breakdown", list_breakdown, ROUTE_LISTS | ROUTE_FILTERS, READ(breakdown_query),
     .page_size = 1000},
    {"GET", MODEL "/dendrogram", get_dendrogram, 0, READ(dendrogram_query)},
    {"GET", MODEL "/projection", list_projection, ROUTE_LISTS | ROUTE_SLOW,
     QUERY(projection_query, ProjectionRequest), .version = model_version, .page_size = LARGEST_MAP},
    {"POST", MODEL "/predict", post_predict, ROUTE_UPLOAD | ROUTE_LISTS | ROUTE_STORES_NOTHING,
     QUERY(ingest_options, IngestOptions)},
    {0},
};
