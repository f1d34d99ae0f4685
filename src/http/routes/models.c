/* Making models, and the algorithms that do it. */
#include "kindred/model/models.h"
#include "../upload_body.h"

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
    return service_cluster(request->service, &body, request->query,
                           reply_stream(request, "application/json"));
}

const Route models_routes[] = {
    {"GET", "/v1/algorithms", list_algorithms, ROUTE_LISTS, .version = version_constant},
    {"GET", "/v1/algorithms/{name}", get_algorithm, .version = version_constant},
    {"POST", "/v1/cluster", post_cluster, ROUTE_UPLOAD | ROUTE_STORES_NOTHING | ROUTE_SLOW,
     QUERY(ingest_options, IngestOptions)},
    {"POST", "/v1/corpora/{name}/models", submit_job, ROUTE_JSON | ROUTE_WAITS,
     .submit = service_submit_model},
    {"POST", "/v1/models/{id}/cuts", submit_job, ROUTE_JSON | ROUTE_WAITS, .submit = service_submit_cut},
    {0},
};
