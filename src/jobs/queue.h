/* The insides of a JobQueue. Every job that has not ended has an entry, in order of submission. */
#pragma once

#include "kindred/base/mutex.h"
#include "kindred/jobs/jobs.h"

typedef enum {
    ENTRY_WAITING,
    ENTRY_TAKEN,   /* by a worker, or by whoever is cancelling it */
    ENTRY_UNSAVED, /* it has ended, but the database could not be told */
} EntryState;

typedef struct Entry {
    struct Entry *next;
    int64_t id, corpus_id, interruptions;
    size_t memory;
    bool gives_way;
    EntryState state;
    bool running;   /* a worker has it */
    bool cancelled; /* by a user, as opposed to by the daemon stopping */
    RunControl control;
    JobState outcome;
    Error error;
} Entry;

struct JobQueue {
    JobQueueSetup setup;
    pthread_mutex_t lock; /* guards the entries and the five members after them */
    pthread_cond_t changed;
    Entry *entries;
    size_t submitting; /* places held in the queue while their rows are written */
    size_t lent;       /* bytes, in large loans */
    size_t idle;       /* workers */
    JobCounts ended;
    bool stopping;
    size_t started;
    pthread_t workers[];
};

/* Small work starts whatever else is running. */
bool queue_is_small(const JobQueue *queue, size_t memory);

const JobKind *queue_find_kind(const JobQueue *queue, const char *name);

/* These two are called under the lock. The first gives the link at which a job's entry is, or would be. */
Entry **queue_link_of(JobQueue *queue, int64_t id);
JobCounts queue_count(const JobQueue *queue);

/* Records a taken entry's `outcome`, unless it is `saved`, and drops the entry. Not under the lock. */
void queue_finish(JobQueue *queue, Entry *entry, bool saved);

/* Queues the jobs that had not ended when the daemon last stopped. */
Status queue_restore(JobQueue *queue);
