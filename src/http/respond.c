/* Handing a reply, or a problem, to libmicrohttpd. */
#include "preconditions.h"

#include <fcntl.h>
#include <unistd.h>

static const char content_security_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

static Status render_problem(Exchange *exchange) {
    SCOPED(json_free) cJSON *problem = json_problem(&exchange->error);
    TRY(reply_create(NULL, &exchange->reply));
    Reply *reply = exchange->reply;
    reply->status = problem_http_status(&exchange->error);
    reply->content_type = "application/problem+json";
    TRY(json_write(&reply->body.buffer, problem));
    buffer_append_str(&reply->body.buffer, STR("\n"));
    return buffer_status(&reply->body.buffer);
}

static enum MHD_Result respond_out_of_memory(Exchange *exchange) {
    static const char problem[] =
        "{\"title\":\"Service Unavailable\",\"status\":503,\"code\":\"out_of_memory\","
        "\"detail\":\"The machine ran out of memory.\"}\n";
    struct MHD_Response *response =
        MHD_create_response_from_buffer(sizeof problem - 1, (void *)problem, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    exchange->status = MHD_HTTP_SERVICE_UNAVAILABLE;
    bool queued = MHD_add_response_header(response, "Content-Type", "application/problem+json") &&
                  MHD_queue_response(exchange->connection, exchange->status, response);
    MHD_destroy_response(response);
    return queued ? MHD_YES : MHD_NO;
}

/* The exchange keeps the bytes until the request is over. */
static struct MHD_Response *create_response(const Spool *body) {
    if (!body->has_file)
        return MHD_create_response_from_buffer(body->buffer.length, body->buffer.data,
                                               MHD_RESPMEM_PERSISTENT);
    int file = fcntl(body->file, F_DUPFD_CLOEXEC, 0);
    if (file < 0)
        return NULL;
    struct MHD_Response *response = MHD_create_response_from_fd64(body->file_length, file);
    if (!response)
        close(file);
    return response;
}

typedef struct {
    bool applies;
    const char *name, *value;
} Header;

static bool add_headers(struct MHD_Response *response, const Exchange *exchange) {
    const Reply *reply = exchange->reply;
    unsigned status = exchange->status, flags = exchange->route ? exchange->route->flags : 0;
    bool readable = exchange->is_read && reply->status == MHD_HTTP_OK;
    const Header headers[] = {
        {reply->content_type && status != MHD_HTTP_NOT_MODIFIED, "Content-Type", reply->content_type},
        {true, "X-Request-Id", exchange->id},
        {true, "X-Content-Type-Options", "nosniff"},
        {readable, "ETag", reply->etag},
        /* A browser that stored a long poll would add If-None-Match by itself, and be held for it. */
        {true, "Cache-Control", readable && !exchange->common.wait ? "private, no-cache" : "no-store"},
        {flags & ROUTE_PUBLIC, "Content-Security-Policy", content_security_policy},
        {exchange->location[0], "Location", exchange->location},
        {reply->header_name, reply->header_name, reply->header_value},
        {status == MHD_HTTP_METHOD_NOT_ALLOWED, "Allow", exchange->allow},
        {status == MHD_HTTP_UNAUTHORIZED, "WWW-Authenticate", "Bearer"},
        {status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE, "Retry-After", "5"},
        {status == MHD_HTTP_SERVICE_UNAVAILABLE, "Connection", "close"},
        {exchange->request.settings->cors_origins.count, "Vary", "Origin"},
        {exchange->origin, "Access-Control-Allow-Origin", exchange->origin},
        {exchange->origin, "Access-Control-Expose-Headers",
         "ETag, Location, Retry-After, Search-Coverage, X-Request-Id"},
        {exchange->is_preflight, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"},
        {exchange->is_preflight, "Access-Control-Allow-Headers",
         "Authorization, Content-Type, Content-Encoding, Idempotency-Key, If-Match, If-None-Match"},
        {exchange->is_preflight, "Access-Control-Max-Age", "3600"},
    };
    for (const Header *header = headers; header < headers + COUNT_OF(headers); header++)
        if (header->applies && !MHD_add_response_header(response, header->name, header->value))
            return false;
    return true;
}

enum MHD_Result exchange_respond(Exchange *exchange) {
    exchange->stage = EXCHANGE_SENDING;
    if (preconditions_check_read(exchange) != STATUS_OK)
        exchange_fail(exchange);
    if (!exchange->reply && render_problem(exchange) != STATUS_OK)
        return respond_out_of_memory(exchange);
    bool unmodified = exchange_is_unmodified(exchange);
    const Spool *body = unmodified ? &(Spool){0} : &exchange->reply->body;
    exchange->status = unmodified ? MHD_HTTP_NOT_MODIFIED : exchange->reply->status;
    exchange->sent = spool_length(body);
    struct MHD_Response *response = create_response(body);
    if (!response)
        return respond_out_of_memory(exchange);
        /* Earlier versions cannot leave Content-Length off a 304. RFC 9110 wants the full length there, but
         * some clients, wrk among them, then wait for that many bytes; caches ignore the field, so it says 0.
         */
#if MHD_VERSION >= 0x00097701
    if (unmodified)
        MHD_set_response_options(response, MHD_RF_HEAD_ONLY_RESPONSE, MHD_RO_END);
#endif
    enum MHD_Result result = add_headers(response, exchange)
                                 ? MHD_queue_response(exchange->connection, exchange->status, response)
                                 : respond_out_of_memory(exchange);
    MHD_destroy_response(response);
    return result;
}
