/* Making models, and the algorithms that do it. */
#include "kindred/model/models.h"
#include "../upload_body.h"
#include "kindred/model/one_call.h"

static Status list_algorithms(Request *request) {
    return service_list_algorithms(request->listing);
}

static Status get_algorithm(Request *request) {
    cJSON *reply;
    TRY(service_get_algorithm(request->path[0], &reply));
    return reply_json(request, 200, reply);
}

static Status post_cluster(Request *request) {
    IngestBody body;
    TRY(request_upload_body(request, &body));
    SCOPED(json_free) cJSON *summary = NULL;
    ClusterOptions options = *(const ClusterOptions *)request->query;
    options.keys_may_be_in_body = true;
    const char *type = options.format == CLUSTER_AS_CSV ? "text/csv; charset=utf-8" : "application/json";
    return service_cluster(request->service, &body, &options, reply_stream(request, type), &summary);
}

const Route models_routes[] = {
    {"GET", "/v1/algorithms", list_algorithms, ROUTE_LISTS, .version = version_constant},
    {"GET", "/v1/algorithms/{name}", get_algorithm, .version = version_constant},
    {"POST", "/v1/cluster", post_cluster, ROUTE_UPLOAD | ROUTE_STORES_NOTHING | ROUTE_SLOW,
     QUERY(cluster_options, ClusterOptions), .read_dotted = cluster_options_add_inner},
    {"POST", "/v1/corpora/{name}/models", submit_job, ROUTE_JSON | ROUTE_WAITS,
     .submit = service_submit_model},
    {"POST", "/v1/models/{id}/cuts", submit_job, ROUTE_JSON | ROUTE_WAITS, .submit = service_submit_cut},
    {0},
};
