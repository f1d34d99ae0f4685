/* If-Match and If-None-Match, as in RFC 9110, section 13. */
#include "server_state.h"

#include <strings.h>

#define FAIL_PRECONDITION(...) FAIL(STATUS_PRECONDITION_FAILED, "precondition_failed", __VA_ARGS__)

static const char if_match[] = "If-Match", if_none_match[] = "If-None-Match";

typedef struct {
    const char *header, *etag;
    bool found;
} TagSearch;

static enum MHD_Result search_line(void *context, UNUSED enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    TagSearch *search = context;
    if (strcasecmp(name, search->header) != 0)
        return MHD_YES;
    search->found |= value[0] == '*' && !value[1 + strspn(value + 1, " \t")];
    /* Only If-None-Match takes a weak tag, W/"...", for the strong one. */
    for (const char *tag = value; (tag = strstr(tag, search->etag)); tag++)
        search->found |= search->header == if_none_match || tag == value || strchr(", \t", tag[-1]);
    return MHD_YES;
}

static bool header_matches(const Exchange *exchange, const char *header, const Reply *current) {
    if (!current)
        return false;
    TagSearch search = {header, current->etag};
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, search_line, &search);
    return search.found;
}

static bool is_successful_read(const Exchange *exchange) {
    return exchange->is_read && exchange->reply && exchange->reply->status == MHD_HTTP_OK;
}

bool exchange_is_unmodified(const Exchange *exchange) {
    return is_successful_read(exchange) && header_matches(exchange, if_none_match, exchange->reply);
}

static Status check_match(const Exchange *exchange, const Reply *current) {
    if (!request_header(&exchange->request, if_match) || header_matches(exchange, if_match, current))
        return STATUS_OK;
    return FAIL_PRECONDITION("%s", current
                                       ? "`If-Match` does not have this URL's present ETag. Read it again."
                                       : "`If-Match` was sent, but there is nothing to read at this URL.");
}

Status preconditions_check_read(const Exchange *exchange) {
    return is_successful_read(exchange) ? check_match(exchange, exchange->reply) : STATUS_OK;
}

bool exchange_is_conditional(const Exchange *exchange) {
    return request_header(&exchange->request, if_match) || request_header(&exchange->request, if_none_match);
}

/* A GET of the same URL. Of a write's options, only a filter says what it is about. */
static Status read_target(const Exchange *write, Exchange *read) {
    Str url = write->url;
    if (!(write->route->flags & ROUTE_FILTERS))
        url.length = strcspn(url.data, "?");
    TRY(str_copy(&read->arena, url, &read->url));
    if (router_match(read) != STATUS_OK)
        return error_status() == STATUS_WRONG_METHOD ? STATUS_OK : error_status();
    TRY(query_parse(read));
    read->handler = read->route->handler;
    Status status = exchange_call_handler(read);
    if (status != STATUS_OK)
        reply_release(&read->reply);
    /* Where the write would answer 404 too, that comes before any condition. */
    bool creates = strcmp(write->method, "PUT") == 0 || write->route->flags & ROUTE_UPLOAD;
    return status == STATUS_NOT_FOUND && creates ? STATUS_OK : status;
}

static void read_free(Exchange *read) {
    listing_close(&read->request.listing);
    reply_release(&read->reply);
    json_free(&read->filter);
    arena_free(&read->arena);
}

Status preconditions_check_write(const Exchange *exchange) {
    if (exchange->is_read || !exchange_is_conditional(exchange))
        return STATUS_OK;
    const Request *request = &exchange->request;
    SCOPED(read_free)
    Exchange read = {.request = {request->service, request->settings, &read.arena, request->stopping},
                     .server = exchange->server,
                     .connection = exchange->connection,
                     .method = "GET",
                     .is_read = true};
    TRY(read_target(exchange, &read));
    TRY(check_match(exchange, read.reply));
    if (header_matches(exchange, if_none_match, read.reply))
        return FAIL_PRECONDITION("What is at this URL matches `If-None-Match`, so nothing was changed.");
    return STATUS_OK;
}
