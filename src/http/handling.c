/* What a lane does with an exchange: the cache, the preconditions, the body, the handler, the wait. */
#include "server_state.h"

#include "kindred/base/caller.h"
#include "kindred/base/clock.h"

#include <strings.h>

void exchange_fail(Exchange *exchange) {
    exchange->error = *error_last();
    exchange->location[0] = '\0';
    reply_release(&exchange->reply);
}

static uint64_t current_version(const Exchange *exchange) {
    return exchange->is_read && exchange->route->version ? exchange->route->version(&exchange->request) : 0;
}

static bool find_in_cache(Exchange *exchange, uint64_t version) {
    exchange->reply = version ? reply_cache_find(&exchange->server->cache, exchange->url, version) : NULL;
    if (exchange->reply)
        exchange->server->counters.cache_hits++;
    return exchange->reply;
}

bool exchange_answer_from_cache(Exchange *exchange) {
    exchange->changes_seen = exchange->server->waiting_room.changes;
    return find_in_cache(exchange, current_version(exchange));
}

bool exchange_should_wait(const Exchange *exchange) {
    if (!exchange->common.wait || !exchange->reply || exchange->server->draining ||
        clock_seconds() >= exchange->wait_until || preconditions_check_read(exchange) != STATUS_OK)
        return false;
    if (exchange->is_read && request_header(&exchange->request, "If-None-Match"))
        return exchange_is_unmodified(exchange);
    return exchange->wants_change;
}

static Status append_piece(void *buffer, Str piece) {
    buffer_append_str(buffer, piece);
    return buffer_status(buffer);
}

static Status parse_body(Exchange *exchange) {
    const char *encoding = request_header(&exchange->request, "Content-Encoding");
    if (encoding && strcasecmp(encoding, "identity") != 0)
        return FAIL(STATUS_UNSUPPORTED, "unsupported_encoding",
                    "Only documents may be compressed. Send this body as it is.");
    SCOPED(buffer_free) Buffer text = {0};
    TRY(spool_read(&exchange->body, append_piece, &text));
    TRY(json_parse(text.length ? buffer_str(&text) : STR("{}"), &exchange->json));
    if (!cJSON_IsObject(exchange->json))
        return FAIL(STATUS_INVALID, "invalid_body", "The body must be a JSON object, such as {}.");
    exchange->request.body = exchange->json;
    return STATUS_OK;
}

static Status take_body(Exchange *exchange) {
    if (exchange->route->flags & ROUTE_JSON)
        TRY(parse_body(exchange));
    if (!(exchange->route->flags & ROUTE_UPLOAD))
        return STATUS_OK;
    exchange->request.upload = &exchange->body;
    if (exchange->body.has_file)
        TRY(spool_flush(&exchange->body));
    return buffer_status(&exchange->body.buffer);
}

static Status render(Exchange *exchange) {
    SCOPED(write_lock_release) pthread_rwlock_t *lock = exchange->handler ? NULL : write_lock_take(exchange);
    if (!exchange->handler) {
        if (exchange->server->stopping)
            return FAIL_SHUTTING_DOWN();
        TRY(caller_check());
        TRY(preconditions_check_write(exchange));
        exchange->handler = exchange->route->handler;
        TRY(take_body(exchange));
    }
    return exchange_call_handler(exchange);
}

static void render_and_keep(Exchange *exchange, uint64_t version) {
    /* A read may be asked again for an hour, so what it allocates goes each time, unless it keeps state. */
    SCOPED(arena_free) Arena scratch = {0};
    Request *request = &exchange->request;
    const void *state = request->state;
    request->arena = &scratch;
    if (render(exchange) != STATUS_OK)
        exchange_fail(exchange);
    else if (version && exchange->reply->status == MHD_HTTP_OK && !exchange->wants_change)
        reply_cache_keep(&exchange->server->cache, exchange->url, version, exchange->reply);
    listing_close(&request->listing);
    spool_free(&exchange->body);
    request->arena = &exchange->arena;
    if (request->state != state)
        arena_absorb(&exchange->arena, &scratch);
}

void exchange_handle(Exchange *exchange) {
    reply_release(&exchange->reply);
    exchange->location[0] = '\0';
    exchange->wants_change = false;
    /* Both are read before the data, so that a change made meanwhile is never missed. */
    exchange->changes_seen = exchange->server->waiting_room.changes;
    uint64_t version = current_version(exchange);
    Connection *connection = connection_of(exchange);
    caller_set(connection->cancellable_from ? &connection->control : NULL);
    if (!find_in_cache(exchange, version))
        render_and_keep(exchange, version);
    caller_set(NULL);
    if (exchange_should_wait(exchange))
        waiting_room_enter(&exchange->server->waiting_room, exchange);
    else
        MHD_resume_connection(exchange->connection);
}
