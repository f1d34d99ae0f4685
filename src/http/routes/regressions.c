/* A model's regressions. */
#include "kindred/http/route.h"
#include "kindred/model/models.h"

static Status list_model_regressions(Request *request) {
    return service_list_results(request->service, "regression", (Str){0}, request->path[0], request->listing);
}

const Route regressions_routes[] = {
    {"POST", "/v1/models/{id}/regressions", submit_job, ROUTE_JSON | ROUTE_WAITS,
     .submit = service_submit_regression},
    {"GET", "/v1/models/{id}/regressions", list_model_regressions, ROUTE_LISTS},
    {0},
};
