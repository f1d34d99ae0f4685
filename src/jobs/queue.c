/* The entries of the jobs that have not ended: submitting, cancelling and finishing them. */
#include "queue.h"

#include "kindred/base/numbers.h"

#include <stdlib.h>

/* Small work is not held to the memory limit, so all the workers together may take only a quarter of it. */
enum { SMALL_BYTES = 64 << 20, SMALL_ONE_IN = 4 };

const char *const job_state_names[] = {"queued", "running", "succeeded", "failed", "cancelled", NULL};

bool queue_is_small(const JobQueue *queue, size_t memory) {
    return memory <= min_size(SMALL_BYTES, queue->setup.memory_limit / (SMALL_ONE_IN * queue->setup.workers));
}

const JobKind *queue_find_kind(const JobQueue *queue, const char *name) {
    const JobKind *const *kind = queue->setup.kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

Entry **queue_link_of(JobQueue *queue, int64_t id) {
    Entry **link = &queue->entries;
    while (*link && (*link)->id < id)
        link = &(*link)->next;
    return link;
}

/* Under the lock. */
static void enqueue(JobQueue *queue, Entry *entry, const JobRecord *job) {
    Entry **link = queue_link_of(queue, job->id);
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
        *queue_link_of(queue, id) = entry->next;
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

JobCounts queue_count(const JobQueue *queue) {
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
    return queue_count(queue);
}

static Status hold_place(JobQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool full = queue_count(queue).queued + queue->submitting >= queue->setup.queue_limit;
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

static Entry *next_unsaved(JobQueue *queue, int64_t after) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&queue->lock);
    Entry *entry = *queue_link_of(queue, after + 1);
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
