/* Making a vectorization, and reading its parts. */
#include "kindred/http/route.h"
#include "kindred/model/models.h"

static Status list_vocabulary(Request *request) {
    return service_list_vocabulary(request->service, request->path[0], request->listing);
}

static Status list_rows(Request *request) {
    return service_list_rows(request->service, request->path[0], request->listing);
}

static Status get_matrix(Request *request) {
    return service_write_matrix(request->service, request->path[0],
                                reply_stream(request, "text/plain; charset=utf-8"));
}

const Route vectorizations_routes[] = {
    {"POST", "/v1/corpora/{name}/vectorizations", submit_job, ROUTE_JSON | ROUTE_WAITS,
     .submit = service_submit_vectorization},
    {"GET", "/v1/vectorizations/{id}/vocabulary", list_vocabulary, ROUTE_LISTS},
    {"GET", "/v1/vectorizations/{id}/rows", list_rows, ROUTE_LISTS},
    {"GET", "/v1/vectorizations/{id}/matrix", get_matrix, ROUTE_SLOW},
    {0},
};
