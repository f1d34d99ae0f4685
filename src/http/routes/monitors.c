/* Monitors, and what only they answer. The reads that they share with models are in model_reads.c. */
#include "kindred/monitor/monitors.h"
#include "../job_reply.h"
#include "../model_route.h"

static const Option clusters_query[] = {
    {"state", OPTION_CHOICE, offsetof(ClusterRequest, state), "live", .choices = shown_state_names},
    {"period", OPTION_TEXT, offsetof(ClusterRequest, period)},
    {0},
};

static const Option cluster_query[] = {
    {"period", OPTION_TEXT, offsetof(ClusterRequest, period)},
    {0},
};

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

static Status reply_monitor(Request *request, unsigned status) {
    cJSON *reply;
    TRY(service_get_monitor(request->service, request->path[0], &reply));
    return reply_json(request, status, reply);
}

static Status put_monitor(Request *request) {
    bool created;
    TRY(service_put_monitor(request->service, request->path[0], request->body, &created));
    if (created)
        TRY(reply_location(request, "/v1/monitors/%s", request->path[0].data));
    return reply_monitor(request, created ? 201 : 200);
}

static Status get_monitor(Request *request) {
    return reply_monitor(request, 200);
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

static Status list_clusters(Request *request) {
    SCOPED(model_close) Model model = {0};
    TRY(request_monitor(request, &model));
    return monitor_list_clusters(&model, request->query, request->filter, request->listing);
}

static Status reply_cluster(Request *request, const char *period) {
    SCOPED(model_close) Model model = {0};
    cJSON *reply;
    TRY(request_monitor(request, &model));
    TRY(monitor_get_cluster(&model, request->path[1], period, request->filter, &reply));
    return reply_json(request, 200, reply);
}

static Status get_cluster(Request *request) {
    return reply_cluster(request, ((const ClusterRequest *)request->query)->period);
}

static Status patch_cluster(Request *request) {
    TRY(service_edit_cluster(request->service, request->path[0], request->path[1], request->body));
    return reply_cluster(request, NULL);
}

static Status post_merge(Request *request) {
    TRY(service_merge_cluster(request->service, request->path[0], request->path[1], request->body));
    return reply_cluster(request, NULL);
}

static Status list_events(Request *request) {
    const EventsQuery *query = request->query;
    SCOPED(model_close) Model model = {0};
    TRY(request_monitor(request, &model));
    return monitor_list_events(&model, query->since, query->newest_first, request->listing);
}

const Route monitors_routes[] = {
    {"GET", "/v1/monitors", list_monitors, ROUTE_LISTS},
    {"PUT", MONITOR, put_monitor, ROUTE_JSON | ROUTE_SLOW},
    {"GET", MONITOR, get_monitor},
    {"DELETE", MONITOR, delete_monitor, ROUTE_SLOW},
    {"POST", MONITOR "/refits", post_refit, ROUTE_JSON | ROUTE_WAITS | ROUTE_SLOW},
    {"GET", MONITOR "/clusters", list_clusters, ROUTE_LISTS | ROUTE_FILTERS,
     QUERY(clusters_query, ClusterRequest), .version = monitor_version, .page_size = 1000},
    {"GET", MONITOR "/clusters/{c}", get_cluster, ROUTE_FILTERS, QUERY(cluster_query, ClusterRequest),
     .version = monitor_version},
    {"PATCH", MONITOR "/clusters/{c}", patch_cluster, ROUTE_JSON | ROUTE_SLOW},
    {"POST", MONITOR "/clusters/{c}/merge", post_merge, ROUTE_JSON | ROUTE_SLOW},
    {"GET", MONITOR "/events", list_events, ROUTE_LISTS, QUERY(events_query, EventsQuery),
     .version = monitor_version},
    {0},
};
