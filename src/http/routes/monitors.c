/* Monitors, and what only they answer. The reads that they share with models are in clusterings.c. */
#include "kindred/monitor/monitors.h"
#include "../model_route.h"

typedef struct {
    int64_t since;
    int newest_first;
} EventsQuery;

static const Option events_query[] = {
    {"since", OPTION_INTEGER, offsetof(EventsQuery, since), "0", .max = 0x1p53},
    {"order", OPTION_CHOICE, offsetof(EventsQuery, newest_first), "oldest",
     .choices = CHOICES("oldest", "newest")},
    {0},
};

static Status put_monitor(Request *request) {
    bool created;
    SCOPED(json_free) cJSON *reply = NULL;
    TRY(service_put_monitor(request->service, request->path[0], request->body, &created, &reply));
    if (created)
        TRY(reply_location(request, "/v1/monitors/%s", request->path[0].data));
    return reply_json(request, created ? 201 : 200, json_take(&reply));
}

static Status get_monitor(Request *request) {
    cJSON *reply;
    TRY(service_get_monitor(request->service, request->path[0], &reply));
    return reply_json(request, 200, reply);
}

static Status list_monitors(Request *request) {
    return service_list_monitors(request->service, request->listing);
}

static Status delete_monitor(Request *request) {
    return service_delete_monitor(request->service, request->path[0]);
}

static Status post_refit(Request *request) {
    int64_t job;
    TRY(json_only_keys(request->body, (const char *const[]){NULL}));
    TRY(service_submit_refit(request->service, request->path[0], &job));
    return reply_job(request, job);
}

static Status list_events(Request *request) {
    const EventsQuery *query = request->query;
    return service_list_events(request->service, request->path[0], query->since, query->newest_first,
                               request->listing);
}

static Status list_event_documents(Request *request) {
    return service_list_event_documents(request->service, request->path[0], request->path[1],
                                        request->listing);
}

const Route monitors_routes[] = {
    {"GET", "/v1/monitors", list_monitors, ROUTE_LISTS},
    {"PUT", MONITOR, put_monitor, ROUTE_JSON | ROUTE_SLOW},
    {"GET", MONITOR, get_monitor},
    {"DELETE", MONITOR, delete_monitor, ROUTE_SLOW},
    {"POST", MONITOR "/refits", post_refit, ROUTE_JSON | ROUTE_WAITS | ROUTE_SLOW},
    {"GET", MONITOR "/events", list_events, ROUTE_LISTS, QUERY(events_query, EventsQuery),
     .version = monitor_version},
    {"GET", MONITOR "/events/{event}/documents", list_event_documents, ROUTE_LISTS},
    {0},
};
