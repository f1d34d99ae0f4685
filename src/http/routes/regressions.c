#include "kindred/service/regressions.h"

#include "../job_reply.h"
#include "kindred/service/results.h"

static Status start_regression(Request *request) {
    int64_t job;
    TRY(service_start_regression(request->service, request->path[0], request->body, &job));
    return reply_job(request, job);
}

static Status list_model_regressions(Request *request) {
    return service_list_model_regressions(request->service, request->path[0], request->listing);
}

static Status list_regressions(Request *request) {
    return service_list_results(request->service, "regression", (Str){0}, 0, request->listing);
}

static Status get_regression(Request *request) {
    cJSON *reply;
    TRY(service_get_result(request->service, "regression", request->path[0], &reply));
    return reply_json(request, 200, reply);
}

static Status delete_regression(Request *request) {
    return service_delete_result(request->service, "regression", request->path[0]);
}

const Route regressions_routes[] = {
    {"POST", "/v1/models/{id}/regressions", start_regression, ROUTE_JSON | ROUTE_WAITS},
    {"GET", "/v1/models/{id}/regressions", list_model_regressions, ROUTE_LISTS},
    {"GET", "/v1/regressions", list_regressions, ROUTE_LISTS},
    {"GET", "/v1/regressions/{id}", get_regression},
    {"DELETE", "/v1/regressions/{id}", delete_regression},
    {0},
};
