/* Listing, reading and deleting what jobs make, whatever its kind. */
#include "../model_route.h"

static Status list_results(Request *request) {
    return service_list_results(request->service, request_route(request)->subject, request->path[0], (Str){0},
                                request->listing);
}

static Status get_result(Request *request) {
    cJSON *reply;
    TRY(service_get_result(request->service, request_route(request)->subject, request->path[0], &reply));
    return reply_json(request, 200, reply);
}

static Status delete_result(Request *request) {
    return service_delete_result(request->service, request_route(request)->subject, request->path[0]);
}

const Route results_routes[] = {
    {"GET", "/v1/models", list_results, ROUTE_LISTS, .subject = "model"},
    {"GET", "/v1/corpora/{name}/models", list_results, ROUTE_LISTS, .subject = "model"},
    {"GET", "/v1/models/{id}", get_result, .subject = "model", .version = model_version},
    {"DELETE", "/v1/models/{id}", delete_result, .subject = "model"},
    {"GET", "/v1/vectorizations", list_results, ROUTE_LISTS, .subject = "vectorization"},
    {"GET", "/v1/corpora/{name}/vectorizations", list_results, ROUTE_LISTS, .subject = "vectorization"},
    {"GET", "/v1/vectorizations/{id}", get_result, .subject = "vectorization"},
    {"DELETE", "/v1/vectorizations/{id}", delete_result, .subject = "vectorization"},
    {"GET", "/v1/regressions", list_results, ROUTE_LISTS, .subject = "regression"},
    {"GET", "/v1/regressions/{id}", get_result, .subject = "regression"},
    {"DELETE", "/v1/regressions/{id}", delete_result, .subject = "regression"},
    {0},
};
