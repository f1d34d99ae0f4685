/* A webhook's deliveries, and its test. The webhooks themselves are among a monitor's settings. */
#include "../model_route.h"
#include "kindred/notify/notify.h"

#define WEBHOOK MONITOR "/webhooks/{id}"

static Status list_deliveries(Request *request) {
    return service_list_deliveries(request->service, request->path[0], request->path[1], request->listing);
}

static Status answer_test(Request *request) {
    cJSON *reply;
    bool pending;
    TRY(service_get_delivery(request->service, *(const int64_t *)request->state, &pending, &reply));
    if (pending)
        reply_again_on_change(request, answer_test);
    return reply_json(request, pending ? 202 : 200, reply);
}

static Status post_test(Request *request) {
    int64_t *delivery;
    TRY(json_only_keys(request->body, (const char *const[]){NULL}));
    TRY(ALLOC(request->arena, delivery, 1));
    TRY(service_submit_test(request->service, request->path[0], request->path[1], delivery));
    request->state = delivery;
    return answer_test(request);
}

const Route webhooks_routes[] = {
    {"GET", WEBHOOK "/deliveries", list_deliveries, ROUTE_LISTS},
    {"POST", WEBHOOK "/test", post_test, ROUTE_JSON | ROUTE_WAITS},
    {0},
};
