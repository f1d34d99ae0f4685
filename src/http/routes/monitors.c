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

static Status withdraw_theme(Request *request) {
    return service_withdraw_theme(request->service, request->path[0], request->path[1]);
}

static Status list_themes(Request *request) {
    return service_list_themes(request->service, request->path[0], request->listing);
}

static Status move_documents(Request *request) {
    cJSON *reply;
    TRY(service_move_documents(request->service, request->path[0], request->path[1], request->body, &reply));
    return reply_json(request, 200, reply);
}

static Status post_split(Request *request) {
    int64_t job;
    TRY(service_submit_split(request->service, request->path[0], request->path[1], request->body, &job));
    return reply_job(request, job);
}

static Status list_edits(Request *request) {
    return service_list_edits(request->service, request->path[0], request->listing);
}

static Status undo_edit(Request *request) {
    return service_undo_edit(request->service, request->path[0], request->path[1]);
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
    {"DELETE", MONITOR "/clusters/{c}", withdraw_theme, ROUTE_SLOW},
    {"POST", MONITOR "/clusters/{c}/documents", move_documents, ROUTE_JSON | ROUTE_SLOW},
    {"POST", MONITOR "/clusters/{c}/split", post_split, ROUTE_JSON | ROUTE_WAITS | ROUTE_SLOW},
    {"GET", MONITOR "/themes", list_themes, ROUTE_LISTS, .version = monitor_version, .page_size = 1000},
    {"GET", MONITOR "/edits", list_edits, ROUTE_LISTS, .version = monitor_version},
    {"DELETE", MONITOR "/edits/{id}", undo_edit, ROUTE_SLOW},
    {0},
};
