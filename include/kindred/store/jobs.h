/* The jobs table. */
#pragma once

#include "kindred/store/database.h"

/* The numbers are stored. */
typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED, JOB_CANCELLED } JobState;

typedef struct {
    int64_t id; /* never reused */
    const char *kind;
    int64_t corpus_id;
    const char *corpus;
    const char *spec; /* JSON, for its kind to read */
    size_t memory;    /* bytes, as estimated */
    JobState state;
    int64_t interruptions;                    /* times that the daemon died while it ran */
    const char *result;                       /* the id of what it made, or NULL */
    Error error;                              /* of a failed job */
    int64_t created_at, started_at, ended_at; /* 0 until then */
} JobRecord;

static inline bool job_state_ended(JobState state) {
    return state >= JOB_SUCCEEDED;
}

/* Sets `id` and `created_at`. */
Status job_records_add(Transaction *write, JobRecord *job);

/* Fails as STATUS_NOT_FOUND, "job_not_found". */
Status job_records_get(Transaction *read, int64_t id, Arena *arena, JobRecord *job);

typedef struct {
    int64_t before;     /* only ids below this; 0 for all */
    int state;          /* a JobState, or negative for all */
    const char *corpus; /* NULL for all */
    size_t limit;
} JobSelection;

/* Those that have not ended, oldest first, without their specs. */
Status job_records_open(Transaction *read, Arena *arena, JobRecord **jobs, size_t *count);

/* Newest first, without their specs. */
Status job_records_list(Transaction *read, const JobSelection *selection, Arena *arena, JobRecord **jobs,
                        size_t *count);

/* Moves a job that has not ended to `state`. `result` and `error` may be NULL. */
Status job_records_move(Transaction *write, int64_t id, JobState state, const char *result,
                        const Error *error);

/* Queues again the jobs that were running when the daemon died, and counts that against them. */
Status job_records_recover(Transaction *write);

Status job_records_delete(Transaction *write, int64_t id);

/* Deletes the jobs that ended before `time`, and the ended ones that `keep` newer jobs have followed. */
Status job_records_prune(Database *database, int64_t time, size_t keep);

/* Takes the fields and values out of the errors of jobs whose corpus has since lost or edited a document. */
Status job_records_redact(Database *database);
