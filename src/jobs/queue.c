#include "queue.h"

#include "kindred/base/clock.h"
#include "kindred/base/numbers.h"

#include <stdlib.h>

enum { SMALL_BYTES = 64 << 20, KEPT_DAYS = 7, KEPT_JOBS = 10000 };

const char *const job_state_names[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

bool queue_is_small(const JobQueue *queue, size_t memory) {
    return memory <= min_size(SMALL_BYTES, queue->setup.memory_limit / (4 * queue->setup.workers));
}

const JobKind *queue_find_kind(const JobQueue *queue, const char *name) {
    const JobKind *const *kind = queue->setup.kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

/* Under the lock. The link at which the job's entry is, or would be. */
static Entry **link_of(JobQueue *queue, int64_t id) {
    Entry **link = &queue->entries;
    while (*link && (*link)->id < id)
        link = &(*link)->next;
    return link;
}

/* Under the lock. */
static void enqueue(JobQueue *queue, Entry *entry, const JobRecord *job) {
    Entry **link = link_of(queue, job->id);
    const JobKind *kind = queue_find_kind(queue, job->kind);
    *entry =
        (Entry){*link, job->id, job->corpus_id, job->interruptions, job->memory, kind && kind->gives_way};
    *link = entry;
    pthread_cond_signal(&queue->changed);
}

static Status save_outcome(const JobQueue *queue, const Entry *entry) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(queue->setup.database, &write));
    TRY(job_records_move(write, entry->id, entry->outcome, NULL, &entry->error));
    return transaction_commit(&write);
}

void queue_finish(JobQueue *queue, Entry *entry, bool saved) {
    int64_t id = entry->id;
    saved = saved || save_outcome(queue, entry) == STATUS_OK;
    pthread_mutex_lock(&queue->lock);
    entry->running = false;
    entry->state = ENTRY_UNSAVED;
    if (saved) {
        queue->ended.succeeded += entry->outcome == JOB_SUCCEEDED;
        queue->ended.failed += entry->outcome == JOB_FAILED;
        queue->ended.cancelled += entry->outcome == JOB_CANCELLED;
        *link_of(queue, id) = entry->next;
        free(entry);
    }
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    queue->setup.ended(queue->setup.host, id);
}

static Status count_interruptions(Database *database) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(database, &write));
    TRY(job_records_recover(write));
    return transaction_commit(&write);
}

Status queue_restore(JobQueue *queue) {
    /* A full disk must not keep the daemon from starting and serving reads. */
    Status counted = count_interruptions(queue->setup.database);
    if (counted != STATUS_NO_SPACE)
        TRY(counted);
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    JobRecord *jobs;
    size_t count;
    TRY(transaction_read(queue->setup.database, &read));
    TRY(job_records_open(read, &scratch, &jobs, &count));
    while (count-- > 0) {
        Entry *entry = malloc(sizeof *entry);
        if (!entry)
            return FAIL_NO_MEMORY();
        enqueue(queue, entry, &jobs[count]);
    }
    return STATUS_OK;
}

/* Under the lock. */
static JobCounts count_jobs(const JobQueue *queue) {
    JobCounts counts = queue->ended;
    counts.memory = queue->lent;
    for (const Entry *entry = queue->entries; entry; entry = entry->next) {
        counts.queued += entry->state == ENTRY_WAITING;
        counts.running += entry->running;
        counts.memory += entry->running ? entry->memory : 0;
    }
    return counts;
}

JobCounts jobs_count(JobQueue *queue) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    return count_jobs(queue);
}

static Status hold_place(JobQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool full = count_jobs(queue).queued + queue->submitting >= queue->setup.queue_limit;
    queue->submitting += !full;
    pthread_mutex_unlock(&queue->lock);
    return full ? FAIL(STATUS_BUSY, "queue_full",
                       "%zu jobs are waiting, which is max-queued-jobs. Try again later, or cancel some.",
                       queue->setup.queue_limit)
                : STATUS_OK;
}

static Status add_record(Database *database, JobRecord *job) {
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(database, &write));
    TRY(job_records_add(write, job));
    return transaction_commit(&write);
}

Status jobs_check_memory(size_t memory, size_t limit) {
    if (memory > limit)
        return FAIL(
            STATUS_TOO_LARGE, "memory_limit",
            "This job needs about %.0f MB, but max-job-memory-bytes allows %.0f MB. Use fewer documents, "
            "features or clusters, or raise that setting.",
            (double)memory / 1e6, (double)limit / 1e6);
    return STATUS_OK;
}

Status jobs_borrow_memory(JobQueue *queue, size_t bytes, MemoryLoan *loan) {
    TRY(jobs_check_memory(bytes, queue->setup.memory_limit));
    if (queue_is_small(queue, bytes))
        return STATUS_OK;
    pthread_mutex_lock(&queue->lock);
    bool fits = count_jobs(queue).memory + bytes <= queue->setup.memory_limit;
    queue->lent += fits ? bytes : 0;
    pthread_mutex_unlock(&queue->lock);
    if (!fits)
        return FAIL(
            STATUS_BUSY, "memory_busy",
            "This call needs about %.0f MB, and other work holds too much of max-job-memory-bytes. Try "
            "again later, or upload a corpus, whose jobs wait for room.",
            (double)bytes / 1e6);
    *loan = (MemoryLoan){queue, bytes};
    return STATUS_OK;
}

void jobs_return_memory(MemoryLoan *loan) {
    if (!loan->queue)
        return;
    pthread_mutex_lock(&loan->queue->lock);
    loan->queue->lent -= loan->bytes;
    pthread_cond_broadcast(&loan->queue->changed);
    pthread_mutex_unlock(&loan->queue->lock);
    *loan = (MemoryLoan){0};
}

Status jobs_submit(JobQueue *queue, const JobRequest *request, int64_t *id) {
    TRY(jobs_check_memory(request->memory, queue->setup.memory_limit));
    TRY(hold_place(queue));
    JobRecord job = {.kind = request->kind->name,
                     .corpus_id = request->corpus_id,
                     .corpus = request->corpus,
                     .spec = request->spec,
                     .memory = request->memory};
    Entry *entry = malloc(sizeof *entry);
    Status status = entry ? add_record(queue->setup.database, &job) : FAIL_NO_MEMORY();
    pthread_mutex_lock(&queue->lock);
    queue->submitting--;
    if (status == STATUS_OK)
        enqueue(queue, entry, &job);
    else
        free(entry);
    pthread_mutex_unlock(&queue->lock);
    *id = job.id;
    return status;
}

static JobView view_of(JobQueue *queue, const JobRecord *job) {
    const JobKind *kind = queue_find_kind(queue, job->kind);
    JobView view = {*job, kind ? kind->result_key : "result", NULL, job->state == JOB_SUCCEEDED};
    if (job_state_ended(job->state))
        return view;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    Entry *entry = *link_of(queue, job->id);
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

/* Tells the running jobs that match to stop, and takes the first waiting one, for the caller to finish. */
static Entry *take_to_cancel(JobQueue *queue, int64_t id, int64_t corpus_id) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    Entry *entry = queue->entries;
    for (; entry; entry = entry->next) {
        if (entry->id != id && entry->corpus_id != corpus_id)
            continue;
        entry->cancelled = true;
        atomic_store(&entry->control.cancelled, true);
        if (entry->state == ENTRY_WAITING) {
            entry->state = ENTRY_TAKEN;
            entry->outcome = JOB_CANCELLED;
            break;
        }
    }
    return entry;
}

void jobs_cancel(JobQueue *queue, int64_t id) {
    Entry *entry = take_to_cancel(queue, id, -1);
    if (entry)
        queue_finish(queue, entry, false);
}

void jobs_cancel_corpus(JobQueue *queue, int64_t corpus_id) {
    for (Entry *entry; (entry = take_to_cancel(queue, -1, corpus_id));)
        queue_finish(queue, entry, false);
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

static Entry *next_unsaved(JobQueue *queue, int64_t after) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    Entry *entry = *link_of(queue, after + 1);
    while (entry && entry->state != ENTRY_UNSAVED)
        entry = entry->next;
    return entry;
}

void jobs_save_outcomes(JobQueue *queue) {
    int64_t after = 0;
    for (Entry *entry; (entry = next_unsaved(queue, after));) {
        after = entry->id;
        queue_finish(queue, entry, false);
    }
}

Status jobs_prune(JobQueue *queue) {
    return job_records_prune(queue->setup.database, clock_now() - KEPT_DAYS * INT64_C(86400000), KEPT_JOBS);
}
