#include "kindred/http/route.h"
#include "kindred/model/models.h"

static Status start_regression(Request *request) {
    int64_t job;
    TRY(service_submit_regression(request->service, request->path[0], request->body, &job));
    return reply_job(request, job);
}

static Status list_model_regressions(Request *request) {
    return service_list_results(request->service, "regression", (Str){0}, request->path[0], request->listing);
}

const Route regressions_routes[] = {
    {"POST", "/v1/models/{id}/regressions", start_regression, ROUTE_JSON | ROUTE_WAITS},
    {"GET", "/v1/models/{id}/regressions", list_model_regressions, ROUTE_LISTS},
    {0},
};
