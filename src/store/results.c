#include "kindred/store/results.h"

#include "kindred/base/clock.h"
#include "sql.h"

#define SELECT_RESULTS                                                                                       \
    "SELECT r.id, r.kind, r.corpus_id, c.name, r.parent_id, r.created_at, r.bundle, r.summary, r.redacted "  \
    "FROM results r CROSS JOIN corpora c ON c.id = r.corpus_id "

static Status read_result(Query *query, Arena *arena, void *item) {
    Result *result = item;
    *result = (Result){.id = query_int(query, 0),
                       .corpus_id = query_int(query, 2),
                       .parent_id = query_int(query, 4),
                       .created_at = query_int(query, 5),
                       .bundle = query_int(query, 6),
                       .redacted = query_int(query, 8)};
    TRY(query_copy(query, 1, arena, &result->kind));
    TRY(query_copy(query, 3, arena, &result->corpus));
    return query_copy(query, 7, arena, &result->summary);
}

Status results_add(Transaction *write, Result *result) {
    result->created_at = clock_now();
    TRY(EXECUTE(write,
                "INSERT INTO results (kind, corpus_id, parent_id, created_at, bundle, summary, redacted) "
                "VALUES (?, ?, nullif(?, 0), ?, nullif(?, 0), ?, ?)",
                STRING(result->kind), INT(result->corpus_id), INT(result->parent_id), INT(result->created_at),
                INT(result->bundle), STRING(result->summary), INT(result->redacted)));
    result->id = sql_inserted_id(write);
    return STATUS_OK;
}

Status results_list(Transaction *read, const ResultSelection *selection, Arena *arena, Result **results,
                    size_t *count) {
    Query query =
        QUERY(read,
              SELECT_RESULTS
              "WHERE r.kind = ?1 AND r.id <= ?2 AND ?3 IN (0, r.corpus_id) AND ?4 IN (0, r.parent_id) "
              "ORDER BY r.id DESC LIMIT ?5",
              STRING(selection->kind), INT(selection->from ? selection->from : INT64_MAX),
              INT(selection->corpus_id), INT(selection->parent_id), INT(selection->limit));
    return QUERY_ALL(query, read_result, arena, *results, count);
}

Status results_get(Transaction *read, const char *kind, int64_t id, Arena *arena, Result *result) {
    *result = (Result){0};
    SCOPED(query_end)
    Query query = QUERY(read, SELECT_RESULTS "WHERE r.kind = ?1 AND r.id = ?2", STRING(kind), INT(id));
    return query_next(&query) ? read_result(&query, arena, result) : query.status;
}

Status results_delete(Transaction *write, int64_t id) {
    return EXECUTE(write, "DELETE FROM results WHERE id = ?", INT(id));
}

Status results_schedule_redaction(Database *database, int64_t time) {
    return EXECUTE_ALONE(database,
                         "UPDATE results SET redaction_due = ? WHERE bundle AND NOT redaction_due "
                         "AND redacted < (SELECT max(erased, edited) FROM corpora WHERE id = corpus_id)",
                         INT(time));
}

Status results_next_to_redact(Transaction *read, Arena *arena, Result *result) {
    *result = (Result){0};
    SCOPED(query_end)
    Query query = QUERY(
        read, SELECT_RESULTS "WHERE redaction_due AND redaction_due <= ? ORDER BY redaction_due LIMIT 1",
        INT(clock_now()));
    return query_next(&query) ? read_result(&query, arena, result) : query.status;
}

Status results_update(Transaction *write, const Result *result, int64_t due) {
    TRY(EXECUTE(write,
                "UPDATE bundles SET state = 'discarded' "
                "WHERE id = (SELECT bundle FROM results WHERE id = ? AND bundle <> ?)",
                INT(result->id), INT(result->bundle)));
    TRY(EXECUTE(
        write, "UPDATE results SET bundle = ?, summary = ?, redacted = ?, redaction_due = ? WHERE id = ?",
        INT(result->bundle), STRING(result->summary), INT(result->redacted), INT(due), INT(result->id)));
    return sql_changes(write) ? STATUS_OK
                              : FAIL(STATUS_NOT_FOUND, "deleted_meanwhile", "It has been deleted.");
}

Status results_set_label(Transaction *write, int64_t model_id, size_t cluster, Str label) {
    if (!label.data)
        return EXECUTE(write, "DELETE FROM cluster_labels WHERE model_id = ? AND cluster = ?", INT(model_id),
                       INT(cluster));
    return EXECUTE(write, "REPLACE INTO cluster_labels VALUES (?, ?, ?)", INT(model_id), INT(cluster),
                   TEXT(label));
}

Status results_get_labels(Transaction *read, int64_t model_id, Arena *arena, size_t k, Str *labels) {
    SCOPED(query_end)
    Query query = QUERY(read, "SELECT cluster, label FROM cluster_labels WHERE model_id = ? AND cluster < ?",
                        INT(model_id), INT(k));
    while (query_next(&query))
        TRY(str_copy(arena, query_str(&query, 1), &labels[query_int(&query, 0)]));
    return query.status;
}
