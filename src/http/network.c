/* A request on the network threads: admitted, its body spooled, and then answered or passed to a lane. */
#include "network.h"

#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "server_state.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* A client that has only closed its own side looks like one that left, so a reply this quick is not
 * cancelled. */
static const double QUICK_SECONDS = 0.2;

enum {
    /* Many clients read no reply until they have sent their body, so this much of a refused one is read. */
    DISCARDED_BYTES = 8 << 20,
    CLIENT_LEFT = 499, /* nginx's status for it */
};

static void record(const Connection *connection) {
    const Exchange *exchange = &connection->exchange;
    Counters *counters = &exchange->server->counters;
    unsigned status = exchange->status ? exchange->status : CLIENT_LEFT;
    double seconds = clock_seconds() - exchange->began;
    counters_record(counters, exchange->route, status, seconds);
    counters->received_bytes += exchange->received;
    counters->sent_bytes += exchange->sent;

    /* A query, and the detail of a client's error, may quote documents. */
    char path[256];
    str_copy_valid(path, sizeof path,
                   (Str){exchange->url.data, exchange->url.data ? strcspn(exchange->url.data, "?") : 0});
    bool our_fault = status >= MHD_HTTP_INTERNAL_SERVER_ERROR;
    LOG(our_fault ? LOG_ERROR : LOG_INFO, "request", LOG_TEXT("id", exchange->id),
        LOG_TEXT("client", connection->client), LOG_TEXT("method", exchange->method), LOG_TEXT("path", path),
        LOG_NUMBER("status", status), LOG_NUMBER("bytes", exchange->sent),
        LOG_NUMBER("microseconds", rint(seconds * 1e6)),
        LOG_TEXT("code", exchange->error.status ? exchange->error.code : NULL),
        LOG_TEXT("detail", our_fault ? exchange->error.detail : NULL));
}

static void end_exchange(Server *server, Connection *connection) {
    Exchange *exchange = &connection->exchange;
    if (exchange->stage > EXCHANGE_BEGUN) {
        record(connection);
        server->suspended -= exchange->stage == EXCHANGE_SUSPENDED;
        server->active--;
    }
    if (exchange->reply && exchange->reply->body.has_file) /* so it is not in the cache */
        connections_discard(&server->connections, &exchange->reply->body);
    reply_release(&exchange->reply);
    connections_discard(&server->connections, &exchange->body);
    json_free(&exchange->json);
    json_free(&exchange->filter);
    arena_free(&exchange->arena);
    exchange->stage = EXCHANGE_NONE;
    connection->awaits_body = false;
    connection->deadline = clock_seconds() + (double)server->settings->idle_seconds;
}

void network_connection_changed(void *context, struct MHD_Connection *handle, void **connection,
                                enum MHD_ConnectionNotificationCode change) {
    Server *server = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *connection = connections_add(&server->connections, server->settings, handle);
    } else if (*connection) {
        end_exchange(server, *connection);
        connections_remove(&server->connections, *connection);
    }
}

void network_request_ended(void *context, UNUSED struct MHD_Connection *handle, void **connection,
                           UNUSED enum MHD_RequestTerminationCode reason) {
    if (*connection)
        end_exchange(context, *connection);
}

/* A target is a path, or a whole URL as a proxy is sent (RFC 9112, section 3.2.2). */
static Status take_target(Exchange *exchange, const char *target) {
    bool absolute = strncasecmp(target, "http://", 7) == 0 || strncasecmp(target, "https://", 8) == 0;
    if (!absolute)
        return str_copy(&exchange->arena, str_from(target), &exchange->url);
    Str authority = {strchr(target, '/') + 2};
    authority.length = strcspn(authority.data, "/?");
    const char *path = authority.data + authority.length;
    TRY(str_copy(&exchange->arena, authority, &authority));
    exchange->authority = authority.data;
    SCOPED(buffer_free) Buffer url = {0};
    buffer_printf(&url, "%s%s", *path == '/' ? "" : "/", path);
    TRY(buffer_status(&url));
    return str_copy(&exchange->arena, buffer_str(&url), &exchange->url);
}

/* The one place that sees the URL before it is unescaped. */
void *network_request_began(void *context, const char *url, struct MHD_Connection *handle) {
    Server *server = context;
    Connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection)
        return NULL;
    Exchange *exchange = &connection->exchange;
    *exchange = (Exchange){
        .request = {server->service, server->settings, &exchange->arena, &server->stopping},
        .server = server,
        .connection = handle,
        .stage = EXCHANGE_BEGUN,
        .began = clock_seconds(),
        .body.folder = server->settings->data_dir,
    };
    snprintf(exchange->id, sizeof exchange->id, "%016" PRIx64, server->next_id++);
    if (take_target(exchange, url ? url : "") != STATUS_OK)
        exchange_fail(exchange);
    return connection;
}

static Status check_length(const Exchange *exchange, uint64_t length) {
    const Settings *settings = exchange->request.settings;
    bool upload = exchange->route && exchange->route->flags & ROUTE_UPLOAD;
    int64_t limit = upload ? settings->max_body_bytes : settings->max_json_bytes;
    if (length <= (uint64_t)limit)
        return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "body_too_large", "The body may have %" PRId64 " bytes at most (`%s`).%s",
                limit, upload ? "max-body-bytes" : "max-json-bytes",
                upload ? " Send the documents in several parts." : "");
}

static Status admit(Connection *connection, const char *method, uint64_t length) {
    Exchange *exchange = &connection->exchange;
    TRY(COPY(&exchange->arena, exchange->method, method, strlen(method) + 1));
    exchange->is_read = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    if (exchange->server->draining)
        return FAIL_SHUTTING_DOWN();
    if (connection->is_excess)
        return FAIL(STATUS_OVERLOADED, "too_many_connections",
                    "All %" PRId64 " connections (`max-connections`) are in use. Try again shortly.",
                    exchange->request.settings->max_connections);
    TRY(access_check_site(exchange));
    exchange->is_preflight = exchange->origin && strcmp(method, "OPTIONS") == 0;
    if (exchange->is_preflight)
        return reply_create(NULL, &exchange->reply);
    Status routed = router_match(exchange);
    TRY(access_check_key(exchange));
    TRY(routed);
    TRY(query_parse(exchange));
    return check_length(exchange, length);
}

static double transfer_seconds(const Settings *settings, size_t bytes) {
    return (double)settings->idle_seconds + (double)bytes / (double)settings->min_bytes_per_second;
}

static enum MHD_Result respond(Connection *connection) {
    Exchange *exchange = &connection->exchange;
    connection->awaits_body = false;
    enum MHD_Result result = exchange_respond(exchange);
    connection->deadline = clock_seconds() + transfer_seconds(exchange->request.settings, exchange->sent);
    return result;
}

static enum MHD_Result take_headers(Connection *connection, const char *method) {
    Exchange *exchange = &connection->exchange;
    exchange->stage = EXCHANGE_RECEIVING;
    exchange->server->active++;
    const char *declared = request_header(&exchange->request, "Content-Length");
    uint64_t length = declared ? strtoull(declared, NULL, 10) : 0;
    if (!exchange->error.status && admit(connection, method, length) != STATUS_OK)
        exchange_fail(exchange);
    /* A reply at this point closes the connection, so it is made only to spare the client sending a body. */
    if (exchange->error.status && (length > DISCARDED_BYTES || request_header(&exchange->request, "Expect")))
        return respond(connection);
    exchange->body_began = clock_seconds();
    connection->deadline = exchange->body_began + transfer_seconds(exchange->request.settings, 0);
    connection->awaits_body = true;
    return MHD_YES;
}

static Status keep_bytes(Exchange *exchange, Str bytes) {
    TRY(check_length(exchange, exchange->received));
    /* It may hold a filter, and leaving that out would delete too much. */
    if (strcmp(exchange->method, "DELETE") == 0)
        return FAIL(STATUS_INVALID, "invalid_body",
                    "A DELETE takes no body. Put a filter in the query string.");
    if (!exchange->route || !(exchange->route->flags & (ROUTE_JSON | ROUTE_UPLOAD)))
        return STATUS_OK;
    buffer_append_str(&exchange->body.buffer, bytes);
    return spool_settle(&exchange->body);
}

static enum MHD_Result take_bytes(Connection *connection, Str bytes) {
    Exchange *exchange = &connection->exchange;
    const Settings *settings = exchange->request.settings;
    exchange->received += bytes.length;
    connection->deadline = fmin(clock_seconds() + transfer_seconds(settings, 0),
                                exchange->body_began + transfer_seconds(settings, exchange->received));
    if (!exchange->error.status && keep_bytes(exchange, bytes) != STATUS_OK) {
        exchange_fail(exchange);
        connections_discard(&exchange->server->connections, &exchange->body);
    }
    if (!exchange->error.status || (exchange->discarded += bytes.length) <= DISCARDED_BYTES)
        return MHD_YES;
    exchange->status = problem_http_status(&exchange->error);
    connection_refuse_midway(connection, settings, &exchange->error);
    return MHD_NO;
}

static enum MHD_Result dispatch(Connection *connection) {
    Exchange *exchange = &connection->exchange;
    Server *server = exchange->server;
    if (exchange->error.status || exchange->is_preflight)
        return respond(connection);
    exchange->wait_until = clock_seconds() + exchange->common.wait;
    bool cached = exchange_answer_from_cache(exchange);
    if (cached && !exchange_should_wait(exchange))
        return respond(connection);

    /* libmicrohttpd aborts if stopped with a connection suspended. Counting first and looking second means
     * that either server_close() sees this one, or this one sees `stopping`. */
    server->suspended++;
    if (server->stopping) {
        server->suspended--;
        (void)FAIL_SHUTTING_DOWN();
        exchange_fail(exchange);
        return respond(connection);
    }
    exchange->stage = EXCHANGE_SUSPENDED;
    connection->awaits_body = false;
    connection->deadline = INFINITY;
    if (exchange->is_read || exchange->route->flags & (ROUTE_STORES_NOTHING | ROUTE_COPIES))
        connection->cancellable_from = clock_seconds() + QUICK_SECONDS;
    MHD_suspend_connection(exchange->connection);
    if (cached)
        waiting_room_enter(&server->waiting_room, exchange);
    else
        lanes_submit(server->lanes, exchange, false);
    return MHD_YES;
}

enum MHD_Result network_request_advanced(void *context, UNUSED struct MHD_Connection *handle,
                                         UNUSED const char *path, const char *method,
                                         UNUSED const char *version, const char *bytes, size_t *length,
                                         void **slot) {
    Server *server = context;
    Connection *connection = *slot;
    Str piece = {bytes, *length};
    *length = 0;
    switch (connection ? connection->exchange.stage : EXCHANGE_NONE) {
    case EXCHANGE_BEGUN:
        return take_headers(connection, method);
    case EXCHANGE_RECEIVING:
        return piece.length ? take_bytes(connection, piece) : dispatch(connection);
    case EXCHANGE_SUSPENDED:
        server->suspended--;
        connection->cancellable_from = 0;
        if (connection->exchange.error.status != STATUS_CANCELLED || server->stopping ||
            !connection->control.cancelled)
            return respond(connection);
        /* Its client has left. */
        connection->exchange.stage = EXCHANGE_SENDING;
        return MHD_NO;
    default:
        return MHD_NO;
    }
}
