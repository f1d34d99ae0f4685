#include "kindred/store/webhooks.h"

#include "kindred/base/clock.h"
#include "sql.h"

enum { DELIVERIES_KEPT = 1000 };

#define SELECT_WEBHOOKS                                                                                      \
    "SELECT w.id, format, types, skipped, (SELECT count(*) FROM webhook_queue WHERE webhook = w.id) + "      \
    "(SELECT coalesce(sum(json_array_length(events)), 0) FROM webhook_deliveries WHERE webhook = w.id AND "  \
    "state = 0), "                                                                                           \
    "url, signing_key, name, "                                                                               \
    "(SELECT error FROM webhook_deliveries WHERE webhook = w.id ORDER BY attempted_at DESC, id DESC LIMIT "  \
    "1) "                                                                                                    \
    "FROM webhooks w JOIN monitors m ON m.id = monitor "

static Status read_webhook(Query *row, Arena *arena, void *item) {
    Webhook *webhook = item;
    *webhook = (Webhook){.id = query_int(row, 0),
                         .format = (int)query_int(row, 1),
                         .types = (uint32_t)query_int(row, 2),
                         .skipped = query_int(row, 3),
                         .pending = query_int(row, 4)};
    TRY(query_copy(row, 5, arena, &webhook->url));
    TRY(query_copy(row, 6, arena, &webhook->secret));
    TRY(query_copy(row, 7, arena, &webhook->monitor));
    return query_copy(row, 8, arena, &webhook->error);
}

Status webhooks_list(Transaction *read, int64_t monitor, Arena *arena, Webhook **webhooks, size_t *count) {
    Query query = QUERY(read, SELECT_WEBHOOKS "WHERE monitor = ? ORDER BY position", INT(monitor));
    return QUERY_ALL(query, read_webhook, arena, *webhooks, count);
}

Status webhooks_get(Transaction *read, int64_t id, Arena *arena, Webhook *webhook) {
    SCOPED(query_end) Query query = QUERY(read, SELECT_WEBHOOKS "WHERE w.id = ?", INT(id));
    *webhook = (Webhook){0};
    return query_next(&query) ? read_webhook(&query, arena, webhook) : query.status;
}

Status webhooks_put(Transaction *write, int64_t monitor, size_t position, Webhook *webhook) {
    int64_t changed;
    TRY(query_single(QUERY(write, "SELECT (url, signing_key, format) <> (?, ?, ?) FROM webhooks WHERE id = ?",
                           STRING(webhook->url), STRING(webhook->secret), INT(webhook->format),
                           INT(webhook->id)),
                     &changed));
    TRY(EXECUTE(
        write,
        "INSERT INTO webhooks (id, monitor, position, url, signing_key, format, types) "
        "VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET position = ?3, url = ?4, signing_key = ?5, format = ?6, types = ?7",
        INT(webhook->id), INT(monitor), INT(position), STRING(webhook->url), STRING(webhook->secret),
        INT(webhook->format), INT(webhook->types)));
    if (!webhook->id)
        webhook->id = sql_inserted_id(write);
    return changed ? webhooks_hasten(write, webhook->id) : STATUS_OK;
}

Status webhooks_delete(Transaction *write, int64_t id) {
    return EXECUTE(write, "DELETE FROM webhooks WHERE id = ?", INT(id));
}

Status webhooks_disable(Transaction *write, int64_t id) {
    TRY(EXECUTE(write, "DELETE FROM webhook_queue WHERE webhook = ?", INT(id)));
    return EXECUTE(write, "UPDATE webhooks SET types = 0 WHERE id = ?", INT(id));
}

Status webhooks_hasten(Transaction *write, int64_t id) {
    return EXECUTE(write, "UPDATE webhook_deliveries SET due_at = ? WHERE webhook = ? AND state = 0",
                   INT(clock_now()), INT(id));
}

static Status read_backlog(Query *row, UNUSED Arena *arena, void *item) {
    *(Backlog *)item = (Backlog){query_int(row, 0), query_int(row, 1), query_int(row, 2), query_int(row, 3)};
    return STATUS_OK;
}

Status backlogs_list(Transaction *read, int64_t span, Arena *arena, Backlog **backlogs, size_t *count) {
    Query query = QUERY(read,
                        "SELECT w.id, (SELECT count(*) FROM webhook_queue WHERE webhook = w.id), "
                        "count(d.id), max(created_at) "
                        "FROM webhooks w "
                        "LEFT JOIN webhook_deliveries d ON d.webhook = w.id AND events <> '[]' AND "
                        "created_at BETWEEN ?1 - ?2 AND ?1 "
                        "WHERE EXISTS (SELECT 1 FROM webhook_queue WHERE webhook = w.id) "
                        "AND NOT EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhook = w.id AND state = 0 "
                        "AND events <> '[]') "
                        "GROUP BY w.id",
                        INT(clock_now()), INT(span));
    return QUERY_ALL(query, read_backlog, arena, *backlogs, count);
}

#define FIRST_QUEUED "(SELECT event FROM webhook_queue WHERE webhook = ?1 ORDER BY event LIMIT ?2)"

Status deliveries_add(Transaction *write, int64_t webhook, int64_t event_count, int64_t *id) {
    TRY(EXECUTE(write,
                "INSERT INTO webhook_deliveries (webhook, events, created_at, due_at) "
                "SELECT ?1, json_group_array(event), ?3, ?3 FROM " FIRST_QUEUED,
                INT(webhook), INT(event_count), INT(clock_now())));
    *id = sql_inserted_id(write);
    TRY(EXECUTE(write, "DELETE FROM webhook_queue WHERE webhook = ?1 AND event IN " FIRST_QUEUED,
                INT(webhook), INT(event_count)));
    return EXECUTE(write,
                   "DELETE FROM webhook_deliveries WHERE state AND id IN "
                   "(SELECT id FROM webhook_deliveries WHERE webhook = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                   INT(webhook), INT(DELIVERIES_KEPT));
}

#define SELECT_DELIVERIES                                                                                    \
    "SELECT id, webhook, state, json_array_length(events), created_at, due_at, attempts, attempted_at, "     \
    "status, error, message, events FROM webhook_deliveries "

static Status read_delivery(Query *row, Arena *arena, void *item) {
    Delivery *delivery = item;
    *delivery = (Delivery){query_int(row, 0), query_int(row, 1), (DeliveryState)query_int(row, 2),
                           query_int(row, 3), query_int(row, 4), query_int(row, 5),
                           query_int(row, 6), query_int(row, 7), query_int(row, 8)};
    TRY(query_copy(row, 9, arena, &delivery->error));
    TRY(query_copy(row, 10, arena, &delivery->message));
    return query_copy(row, 11, arena, &delivery->events);
}

Status deliveries_get(Transaction *read, int64_t id, Arena *arena, Delivery *delivery) {
    SCOPED(query_end) Query query = QUERY(read, SELECT_DELIVERIES "WHERE id = ?", INT(id));
    *delivery = (Delivery){0};
    return query_next(&query) ? read_delivery(&query, arena, delivery) : query.status;
}

Status deliveries_list(Transaction *read, int64_t webhook, int64_t start, Arena *arena, Delivery **deliveries,
                       size_t *count) {
    Query query = QUERY(read, SELECT_DELIVERIES "WHERE webhook = ? AND id <= ? ORDER BY id DESC",
                        INT(webhook), INT(start));
    return QUERY_ALL(query, read_delivery, arena, *deliveries, count);
}

Status deliveries_list_pending(Transaction *read, Arena *arena, Delivery **deliveries, size_t *count) {
    Query query = QUERY(read, SELECT_DELIVERIES "WHERE state = 0");
    return QUERY_ALL(query, read_delivery, arena, *deliveries, count);
}

Status deliveries_find_test(Transaction *read, int64_t webhook, int64_t *id) {
    return query_single(
        QUERY(read, "SELECT id FROM webhook_deliveries WHERE webhook = ? AND state = 0 AND events = '[]'",
              INT(webhook)),
        id);
}

Status deliveries_update(Transaction *write, const Delivery *delivery) {
    return EXECUTE(write,
                   "UPDATE webhook_deliveries SET state = ?, due_at = ?, attempts = ?, attempted_at = ?, "
                   "status = ?, error = ? WHERE id = ?",
                   INT(delivery->state), INT(delivery->due_at), INT(delivery->attempts),
                   INT(delivery->attempted_at), INT(delivery->status), STRING(delivery->error),
                   INT(delivery->id));
}
