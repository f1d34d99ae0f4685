/* Reading and deleting the jobs' rows, which outlast their entries. */
#include "queue.h"

#include "kindred/base/clock.h"

/* An ended job is kept for a week, while it is among the latest. */
static const int64_t KEPT_MILLISECONDS = INT64_C(7) * 24 * 60 * 60 * 1000;
enum { KEPT_JOBS = 10000 };

static JobView view_of(JobQueue *queue, const JobRecord *job) {
    const JobKind *kind = queue_find_kind(queue, job->kind);
    JobView view = {*job, kind ? kind->result_key : "result", NULL, job->state == JOB_SUCCEEDED};
    if (job_state_ended(job->state))
        return view;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    Entry *entry = *queue_link_of(queue, job->id);
    if (entry && entry->id == job->id && entry->state == ENTRY_UNSAVED) {
        view.record.state = entry->outcome;
        view.record.error = entry->error;
    } else if (job->state == JOB_RUNNING) {
        /* Without an entry, it has ended since the record was read. */
        bool found = entry && entry->id == job->id;
        view.stage = found ? atomic_load(&entry->control.stage) : "ending";
        view.stage = view.stage ? view.stage : "starting";
        view.progress = found ? atomic_load(&entry->control.progress) : 1;
    }
    return view;
}

Status jobs_get(JobQueue *queue, int64_t id, Arena *arena, JobView *view) {
    SCOPED(transaction_end) Transaction *read = NULL;
    JobRecord job;
    TRY(transaction_read(queue->setup.database, &read));
    TRY(job_records_get(read, id, arena, &job));
    *view = view_of(queue, &job);
    return STATUS_OK;
}

Status jobs_list(JobQueue *queue, const JobSelection *selection, Arena *arena, JobView **views,
                 size_t *count) {
    SCOPED(transaction_end) Transaction *read = NULL;
    JobRecord *jobs;
    TRY(transaction_read(queue->setup.database, &read));
    TRY(job_records_list(read, selection, arena, &jobs, count));
    TRY(ALLOC(arena, *views, *count));
    for (size_t i = 0; i < *count; i++)
        (*views)[i] = view_of(queue, &jobs[i]);
    return STATUS_OK;
}

Status jobs_delete(JobQueue *queue, int64_t id) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *write = NULL;
    JobRecord job;
    TRY(transaction_write(queue->setup.database, &write));
    TRY(job_records_get(write, id, &scratch, &job));
    if (!job_state_ended(job.state))
        return FAIL(STATUS_CONFLICT, "job_not_ended", "Job %ld is %s. Cancel it first, or let it end.",
                    (long)id, job_state_names[job.state]);
    TRY(job_records_delete(write, id));
    return transaction_commit(&write);
}

Status jobs_prune(JobQueue *queue) {
    return job_records_prune(queue->setup.database, clock_now() - KEPT_MILLISECONDS, KEPT_JOBS);
}
