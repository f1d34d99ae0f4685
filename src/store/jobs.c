#include "kindred/store/jobs.h"

#include "kindred/base/clock.h"
#include "sql.h"

#define SELECT_JOBS                                                                                          \
    "SELECT id, kind, corpus_id, corpus, memory, state, interruptions, result, error_status, error_code, "   \
    "error_detail, error_field, error_record, created_at, started_at, ended_at"

Status job_records_add(Transaction *write, JobRecord *job) {
    job->created_at = clock_now();
    TRY(EXECUTE(write,
                "INSERT INTO jobs (kind, corpus_id, corpus, memory, state, created_at, spec) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                STRING(job->kind), INT(job->corpus_id), STRING(job->corpus), INT(job->memory),
                INT(JOB_QUEUED), INT(job->created_at), STRING(job->spec)));
    job->id = sql_inserted_id(write);
    return STATUS_OK;
}

static Status read_job(Query *row, Arena *arena, void *item) {
    JobRecord *job = item;
    *job = (JobRecord){.id = query_int(row, 0),
                       .corpus_id = query_int(row, 2),
                       .memory = (size_t)query_int(row, 4),
                       .state = (JobState)query_int(row, 5),
                       .interruptions = query_int(row, 6),
                       .error = {.status = (Status)query_int(row, 8), .record = query_int(row, 12)},
                       .created_at = query_int(row, 13),
                       .started_at = query_int(row, 14),
                       .ended_at = query_int(row, 15)};
    if (job->state == JOB_FAILED) {
        str_copy_valid(job->error.code, sizeof job->error.code, query_str(row, 9));
        str_copy_valid(job->error.detail, sizeof job->error.detail, query_str(row, 10));
        str_copy_valid(job->error.field, sizeof job->error.field, query_str(row, 11));
    }
    TRY(query_copy(row, 1, arena, &job->kind));
    TRY(query_copy(row, 3, arena, &job->corpus));
    return query_copy(row, 7, arena, &job->result);
}

Status job_records_get(Transaction *read, int64_t id, Arena *arena, JobRecord *job) {
    SCOPED(query_end) Query query = QUERY(read, SELECT_JOBS ", spec FROM jobs WHERE id = ?", INT(id));
    if (!query_next(&query)) {
        TRY(query.status);
        return FAIL(STATUS_NOT_FOUND, "job_not_found", "There is no job `%ld`. Old jobs are deleted.",
                    (long)id);
    }
    TRY(read_job(&query, arena, job));
    return query_copy(&query, 16, arena, &job->spec);
}

Status job_records_list(Transaction *read, const JobSelection *selection, Arena *arena, JobRecord **jobs,
                        size_t *count) {
    Query query = QUERY(read,
                        SELECT_JOBS " FROM jobs WHERE id < ?1 AND (?2 < 0 OR state = ?2) "
                                    "AND (?3 IS NULL OR corpus = ?3) ORDER BY id DESC LIMIT ?4",
                        INT(selection->before ? selection->before : INT64_MAX), INT(selection->state),
                        STRING(selection->corpus), INT(selection->limit));
    return QUERY_ALL(query, read_job, arena, *jobs, count);
}

Status job_records_open(Transaction *read, Arena *arena, JobRecord **jobs, size_t *count) {
    Query query = QUERY(read, SELECT_JOBS " FROM jobs WHERE state < 2 ORDER BY id");
    return QUERY_ALL(query, read_job, arena, *jobs, count);
}

Status job_records_move(Transaction *write, int64_t id, JobState state, const char *result,
                        const Error *error) {
    static const Error none;
    error = error ? error : &none;
    return EXECUTE(
        write,
        "UPDATE jobs SET state = ?2, result = ?4, error_status = ?5, error_code = ?6, "
        "error_detail = ?7, error_field = ?8, error_record = ?9, ended_at = iif(?2 >= 2, ?3, NULL), "
        "started_at = CASE ?2 WHEN 0 THEN NULL WHEN 1 THEN ?3 ELSE started_at END, "
        /* Given themes name documents, which may be erased. */
        "spec = iif(?2 >= 2 AND json_valid(spec), json_remove(spec, '$.params.themes'), spec) "
        "WHERE id = ?1 AND state < 2",
        INT(id), INT(state), INT(clock_now()), STRING(result), INT(error->status), STRING(error->code),
        STRING(error->detail), STRING(error->field), INT(error->record));
}

Status job_records_recover(Transaction *write) {
    return EXECUTE(write, "UPDATE jobs SET state = 0, started_at = NULL, interruptions = interruptions + 1 "
                          "WHERE state < 2 AND state = 1");
}

Status job_records_delete(Transaction *write, int64_t id) {
    return EXECUTE(write, "DELETE FROM jobs WHERE id = ?", INT(id));
}

Status job_records_prune(Database *database, int64_t time, size_t keep) {
    /* Only the oldest are looked at, so that the cost does not grow with the table. */
    return EXECUTE_ALONE(
        database,
        "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE state >= 2 ORDER BY id LIMIT 2000) "
        "AND (ended_at < ? OR id <= (SELECT max(id) FROM jobs) - ?)",
        INT(time), INT(keep));
}

Status job_records_redact(Database *database) {
    return EXECUTE_ALONE(
        database,
        "UPDATE jobs SET error_detail = ?1 WHERE state = 3 AND error_detail <> ?1 "
        "AND error_code IN ('unknown_value', 'unknown_field', 'missing_source', 'no_features', "
        "'unknown_document') "
        "AND NOT EXISTS (SELECT 1 FROM corpora WHERE id = corpus_id AND erased_at < jobs.started_at)",
        STRING("The details quoted documents that have since changed. Run the job again to see them."));
}
