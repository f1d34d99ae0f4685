/* The loaded encoders, and the vectors that they make. */
#include "kindred/http/route.h"
#include "kindred/service/embeddings.h"

static Status list_encoders(Request *request) {
    return service_list_encoders(request->listing);
}

static Status post_embeddings(Request *request) {
    return service_embed(request->service, request->body, reply_stream(request, "application/json"));
}

const Route encoders_routes[] = {
    {"GET", "/v1/encoders", list_encoders, ROUTE_LISTS, .version = version_constant},
    {"POST", "/v1/embeddings", post_embeddings, ROUTE_JSON | ROUTE_STORES_NOTHING | ROUTE_SLOW},
    {0},
};
