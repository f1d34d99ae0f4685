#include "kindred/service/job_reads.h"

#include "kindred/base/numbers.h"

/* A whole list is read in batches, so that its memory is bounded. */
enum { JOBS_AT_ONCE = 256 };

static cJSON *job_json(const JobView *view) {
    const JobRecord *job = &view->record;
    cJSON *object = json_object();
    json_add_id(object, "id", job->id);
    json_add_text(object, "kind", job->kind);
    json_add_text(object, "corpus", job->corpus);
    json_add_text(object, "state", job_state_names[job->state]);
    json_add_text(object, "stage", view->stage);
    json_add_number(object, "progress", (double)(int)(view->progress * 1000) / 1000);
    json_add_text(object, view->result_key, job->result);
    if (job->state == JOB_FAILED)
        json_add(object, "error", json_problem(&job->error));
    else
        json_add_null(object, "error");
    json_add_integer(object, "estimated_memory", (int64_t)job->memory);
    json_add_time(object, "created_at", job->created_at);
    json_add_time(object, "started_at", job->started_at ? job->started_at : TIME_NONE);
    json_add_time(object, "ended_at", job->ended_at ? job->ended_at : TIME_NONE);
    return object;
}

Status service_get_job(Service *service, int64_t id, cJSON **reply, bool *ended) {
    SCOPED(arena_free) Arena scratch = {0};
    JobView view;
    TRY(jobs_get(service->jobs, id, &scratch, &view));
    *reply = job_json(&view);
    *ended = job_state_ended(view.record.state);
    return STATUS_OK;
}

Status service_list_jobs(Service *service, int state, const char *corpus, Listing *listing) {
    /* A row's position is its id plus one, since `before` is exclusive. */
    JobSelection selection = {(int64_t)listing_start(listing), state, corpus,
                              min_size(listing_limit(listing), JOBS_AT_ONCE) + 1};
    for (size_t count = selection.limit; count == selection.limit;) {
        SCOPED(arena_free) Arena scratch = {0};
        JobView *views;
        TRY(jobs_list(service->jobs, &selection, &scratch, &views, &count));
        for (size_t i = 0; i < count; i++) {
            selection.before = views[i].record.id;
            if (!listing_row(listing, (size_t)selection.before + 1))
                return STATUS_OK;
            row_members(listing, job_json(&views[i]));
        }
    }
    return STATUS_OK;
}
