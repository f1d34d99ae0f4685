/* Reading and cancelling jobs, and the reply of every route that starts one. */
#include "kindred/service/job_reads.h"

#include "kindred/http/route.h"

static Status answer(Request *request, int64_t id, unsigned status_until_ended, Handler again) {
    cJSON *reply;
    bool ended;
    TRY(service_get_job(request->service, id, &reply, &ended));
    if (!ended)
        reply_again_on_change(request, again);
    return reply_json(request, ended ? 200 : status_until_ended, reply);
}

static Status answer_accepted(Request *request) {
    int64_t id = *(const int64_t *)request->state;
    TRY(reply_location(request, "/v1/jobs/%ld", (long)id));
    return answer(request, id, 202, answer_accepted);
}

Status reply_job(Request *request, int64_t id) {
    request->state = arena_copy(request->arena, &id, 1, sizeof id);
    return request->state ? answer_accepted(request) : STATUS_NO_MEMORY;
}

Status submit_job(Request *request) {
    int64_t id;
    TRY(request_route(request)->submit(request->service, request->path[0], request->body, &id));
    return reply_job(request, id);
}

static Status get_job(Request *request) {
    int64_t id;
    TRY(service_parse_id("job", request->path[0], &id));
    return answer(request, id, 200, get_job);
}

static Status cancel_job(Request *request) {
    int64_t id;
    TRY(service_parse_id("job", request->path[0], &id));
    jobs_cancel(request->service->jobs, id);
    return reply_job(request, id);
}

static Status delete_job(Request *request) {
    int64_t id;
    TRY(service_parse_id("job", request->path[0], &id));
    TRY(jobs_delete(request->service->jobs, id));
    service_changed(request->service);
    return STATUS_OK;
}

typedef struct {
    int state;
    const char *corpus;
} JobsQuery;

static const Option jobs_options[] = {
    {"state", OPTION_CHOICE, offsetof(JobsQuery, state), .choices = job_state_names},
    {"corpus", OPTION_TEXT, offsetof(JobsQuery, corpus)},
    {0},
};

static Status list_jobs(Request *request) {
    const JobsQuery *query = request->query;
    return service_list_jobs(request->service, query->state, query->corpus, request->listing);
}

const Route jobs_routes[] = {
    {"GET", "/v1/jobs", list_jobs, ROUTE_LISTS, QUERY(jobs_options, JobsQuery)},
    {"GET", "/v1/jobs/{id}", get_job},
    {"DELETE", "/v1/jobs/{id}", delete_job},
    {"POST", "/v1/jobs/{id}/cancel", cancel_job, ROUTE_WAITS},
    {0},
};
