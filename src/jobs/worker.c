/* Which job runs next, and running it.
 *
 * Jobs start in order of submission, except that small ones pass a large one that has to wait. A large job
 * waits for room in the memory limit, and leaves one worker to the small ones.
 *
 * A job counts the crashes of the daemon during which it ran, and is given up after too many. Jobs that have
 * seen two run one at a time, so that only the one that causes the crashes goes on counting. */
#include "queue.h"

#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "kindred/base/parallel.h"
#include "kindred/store/corpora.h"

#include <stdlib.h>

enum { SUSPECT_FROM = 2, INTERRUPTION_LIMIT = 8 };

typedef struct {
    Job job; /* first, so that job_succeed() can cast a Job to this */
    bool succeeded;
} Attempt;

static Entry *choose(const JobQueue *queue) {
    size_t large = 0, memory = queue->lent;
    bool suspect_running = false, large_may_start = true;
    for (const Entry *entry = queue->entries; entry; entry = entry->next) {
        if (!entry->running)
            continue;
        large += !queue_is_small(queue, entry->memory);
        memory += entry->memory;
        suspect_running |= entry->interruptions >= SUSPECT_FROM;
    }
    for (Entry *entry = queue->entries; entry; entry = entry->next) {
        if (entry->state != ENTRY_WAITING || (suspect_running && entry->interruptions >= SUSPECT_FROM))
            continue;
        if (queue_is_small(queue, entry->memory))
            return entry;
        bool fits = large + 1 < queue->setup.workers && memory + entry->memory <= queue->setup.memory_limit;
        if (large_may_start && ((large == 0 && queue->lent == 0) || fits))
            return entry;
        large_may_start = false;
    }
    return NULL;
}

Status job_succeed(Job *job, Transaction **write, const char *result_id) {
    TRY(run_check(&job->run));
    TRY(job_records_move(*write, job->record.id, JOB_SUCCEEDED, result_id, NULL));
    TRY(transaction_commit(write));
    ((Attempt *)job)->succeeded = true;
    return STATUS_OK;
}

/* Not synced: it outlives the process, which is all that counting interruptions needs. */
static Status mark_running(const JobQueue *queue, const Entry *entry, Job *job) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_stage(queue->setup.database, &write));
    TRY(job_records_get(write, entry->id, job->arena, &job->record));
    TRY(job_records_move(write, entry->id, JOB_RUNNING, NULL, NULL));
    return transaction_commit(&write);
}

static Status run_job(const JobQueue *queue, const Entry *entry, Attempt *attempt) {
    Job *job = &attempt->job;
    if (entry->interruptions >= INTERRUPTION_LIMIT)
        return FAIL(
            STATUS_INTERNAL, "job_keeps_crashing",
            "The daemon died %ld times while this job ran, so it is not tried again. If the machine ran "
            "out of memory, lower max-job-memory-bytes or use fewer documents.",
            (long)entry->interruptions);
    TRY(mark_running(queue, entry, job));
    const JobKind *kind = queue_find_kind(queue, job->record.kind);
    if (!kind)
        return FAIL(STATUS_INTERNAL, "unknown_job_kind", "This version has no job of kind `%s`.",
                    job->record.kind);
    TRY(kind->run(job));
    return attempt->succeeded ? STATUS_OK
                              : FAIL(STATUS_INTERNAL, "internal", "The job ended without a result.");
}

static bool is_corpus_gone(const JobQueue *queue, const Entry *entry, Arena *arena) {
    SCOPED(transaction_end) Transaction *read = NULL;
    Corpus corpus;
    return transaction_read(queue->setup.database, &read) == STATUS_OK &&
           corpora_get(read, entry->corpus_id, arena, &corpus) == STATUS_NOT_FOUND;
}

static void work_on(JobQueue *queue, Entry *entry) {
    const JobQueueSetup *setup = &queue->setup;
    Arena arena = {0};
    double start = clock_seconds();
    Warnings warnings = {0};
    Run run = {.pool = setup->pool,
               .control = &entry->control,
               .warnings = &warnings,
               .memory_budget = setup->memory_limit,
               .deadline = setup->time_limit > 0 ? start + setup->time_limit : 0,
               .progress_span = 1};
    Attempt attempt = {{.host = setup->host, .run = run, .arena = &arena}};
    Status status = run_job(queue, entry, &attempt);
    Error error = *error_last();
    /* Deleting a corpus cancels its jobs, but one may notice the loss first. */
    bool corpus_gone = status == STATUS_NOT_FOUND && is_corpus_gone(queue, entry, &arena);

    pthread_mutex_lock(&queue->lock);
    if (attempt.succeeded)
        entry->outcome = JOB_SUCCEEDED;
    else if (entry->cancelled || corpus_gone)
        entry->outcome = JOB_CANCELLED;
    else
        entry->outcome = status == STATUS_CANCELLED && queue->stopping ? JOB_QUEUED : JOB_FAILED;
    if (entry->outcome == JOB_FAILED)
        entry->error = error;
    pthread_mutex_unlock(&queue->lock);

    LOG(entry->outcome == JOB_FAILED ? LOG_WARNING : LOG_INFO, "job_ended", LOG_NUMBER("job", entry->id),
        LOG_TEXT("kind", attempt.job.record.kind), LOG_TEXT("state", job_state_names[entry->outcome]),
        LOG_TEXT("code", entry->outcome == JOB_FAILED ? entry->error.code : NULL),
        LOG_NUMBER("seconds", clock_seconds() - start));
    arena_free(&arena); /* before the next job is given its room */
    queue_finish(queue, entry, attempt.succeeded);
}

static void *worker_main(void *argument) {
    JobQueue *queue = argument;
    thread_lower_priority();
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        Entry *entry = choose(queue);
        if (!entry) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        entry->state = ENTRY_TAKEN;
        entry->running = true;
        pthread_mutex_unlock(&queue->lock);
        work_on(queue, entry);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

Status jobs_open(const JobQueueSetup *setup, JobQueue **opened) {
    JobQueue *queue = *opened = calloc(1, sizeof *queue + setup->workers * sizeof(pthread_t));
    if (!queue)
        return FAIL_NO_MEMORY();
    queue->setup = *setup;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    Status status = queue_restore(queue);
    while (status == STATUS_OK && queue->started < setup->workers) {
        if (pthread_create(&queue->workers[queue->started], NULL, worker_main, queue) == 0)
            queue->started++;
        else
            status = FAIL(STATUS_NO_MEMORY, "out_of_threads", "Could not start %zu workers.", setup->workers);
    }
    if (status != STATUS_OK) {
        jobs_close(queue);
        *opened = NULL;
    }
    return status;
}

void jobs_close(JobQueue *queue) {
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    for (Entry *entry = queue->entries; entry; entry = entry->next)
        atomic_store(&entry->control.cancelled, true);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->started; i++)
        pthread_join(queue->workers[i], NULL);
    for (Entry *entry = queue->entries, *next; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}
