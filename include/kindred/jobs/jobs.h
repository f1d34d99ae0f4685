/* The job queue and its workers.
 *
 * A job is a row in the database, written before its submission is answered, and an entry in memory until it
 * ends (queue.c). A worker takes the next that fits the memory limit and calls its kind's function
 * (worker.c), which commits the result and the job's success together. So a job that a crash interrupts has
 * left nothing, and runs again after the restart. */
#pragma once

#include "kindred/base/run.h"
#include "kindred/store/jobs.h"

typedef struct JobQueue JobQueue;

/* By JobState; ends with NULL. */
extern const char *const job_state_names[];

/* What a job's function is given. */
typedef struct {
    void *host; /* the Service */
    JobRecord record;
    Run run;      /* with the pool, cancel flag, progress, warnings, memory budget and deadline */
    Arena *arena; /* freed when the job ends */
} Job;

/* A file job_kinds/NAME.c, in any module, defines `const JobKind job_kind_NAME`. */
typedef struct {
    const char *name;
    const char *result_key; /* under which a job that succeeded names its result, such as "model" */
    /* Ends with job_succeed(), or fails. It may be run again after a crash. */
    Status (*run)(Job *job);
    bool gives_way; /* it may take hours and calls job_give_way() often; such jobs run one at a time */
} JobKind;

/* Runs, on this thread, the jobs that are waiting only for a worker. No transaction may be open. */
void job_give_way(Job *job);

/* Commits `write`, which holds the result, together with the job's success. */
Status job_succeed(Job *job, Transaction **write, const char *result_id);

typedef struct {
    Database *database;
    Pool *pool;
    const JobKind *const *kinds; /* ends with NULL */
    size_t workers;
    size_t queue_limit;
    size_t memory_limit; /* bytes, for all running jobs together */
    double time_limit;   /* seconds for each; 0 is none */
    void *host;
    void (*ended)(void *host, int64_t id); /* after a job's end can be read; on any thread */
} JobQueueSetup;

/* `*queue` is set before any job runs. */
Status jobs_open(const JobQueueSetup *setup, JobQueue **queue);

/* Interrupts the running jobs, which stay queued for the next start. */
void jobs_close(JobQueue *queue);

typedef struct {
    const JobKind *kind;
    int64_t corpus_id;
    const char *corpus;
    const char *spec;
    size_t memory; /* the estimated peak, in bytes; it waits until there is room for that */
} JobRequest;

/* Durable on return. Refuses when the queue is full or the job could never fit in memory. */
Status jobs_submit(JobQueue *queue, const JobRequest *request, int64_t *id);

/* A part of the jobs' memory limit, held by work done within a request. Starts as {0}. */
typedef struct {
    JobQueue *queue;
    size_t bytes;
} MemoryLoan;

/* A request cannot wait for room as a job does, so a large one that does not fit now is refused as busy. */
Status jobs_borrow_memory(JobQueue *queue, size_t bytes, MemoryLoan *loan);
void jobs_return_memory(MemoryLoan *loan);

/* Refuses work that could never fit. */
Status jobs_check_memory(size_t memory, size_t limit);

typedef struct {
    JobRecord record;
    const char *result_key;
    const char *stage; /* NULL unless running */
    double progress;
} JobView;

Status jobs_get(JobQueue *queue, int64_t id, Arena *arena, JobView *view);
Status jobs_list(JobQueue *queue, const JobSelection *selection, Arena *arena, JobView **views,
                 size_t *count);

/* A queued job ends at once, a running one as soon as it notices. One that has ended is left as it is. */
void jobs_cancel(JobQueue *queue, int64_t id);
void jobs_cancel_corpus(JobQueue *queue, int64_t corpus_id);

/* Refuses one that has not ended. Its result stays. */
Status jobs_delete(JobQueue *queue, int64_t id);

typedef struct {
    size_t queued, running;
    size_t succeeded, failed, cancelled; /* since the start */
    size_t memory;                       /* estimated bytes of those running, and of loans */
} JobCounts;

JobCounts jobs_count(JobQueue *queue);

/* For one thread to call now and then. The first records the ends that a full disk left unsaved. */
void jobs_save_outcomes(JobQueue *queue);
Status jobs_prune(JobQueue *queue);
