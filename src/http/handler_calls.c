/* Calling a route's handler, and what a handler may call. */
#include "exchange.h"
#include "model_route.h"

#include <stdarg.h>
#include <stdio.h>

static Exchange *exchange_of(const Request *request) {
    return (Exchange *)request;
}

const Route *request_route(const Request *request) {
    return exchange_of(request)->route;
}

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(exchange_of(request)->connection, MHD_HEADER_KIND, name);
}

Spool *reply_stream(Request *request, const char *content_type) {
    Reply *reply = exchange_of(request)->reply;
    listing_close(&request->listing);
    spool_free(&reply->body);
    reply->status = MHD_HTTP_OK;
    reply->content_type = content_type;
    return &reply->body;
}

Status reply_bytes(Request *request, const char *content_type, Str bytes) {
    Buffer *body = &reply_stream(request, content_type)->buffer;
    buffer_append_str(body, bytes);
    return buffer_status(body);
}

Status reply_json(Request *request, unsigned status, cJSON *tree) {
    SCOPED(json_free) cJSON *owned = tree;
    Buffer *body = &reply_stream(request, "application/json")->buffer;
    exchange_of(request)->reply->status = status;
    TRY(json_write(body, owned));
    buffer_append_str(body, STR("\n"));
    return buffer_status(body);
}

Status reply_location(Request *request, const char *format, ...) {
    char *location = exchange_of(request)->location;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(location, LOCATION_SIZE, format, arguments);
    va_end(arguments);
    return length < LOCATION_SIZE ? STATUS_OK : FAIL(STATUS_INTERNAL, "internal", "A Location is too long.");
}

void reply_header(Request *request, const char *name, const char *format, ...) {
    Reply *reply = exchange_of(request)->reply;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reply->header_value, sizeof reply->header_value, format, arguments);
    va_end(arguments);
    reply->header_name = name;
}

void reply_again_on_change(Request *request, Handler again) {
    exchange_of(request)->handler = again;
    exchange_of(request)->wants_change = true;
}

uint64_t version_constant(UNUSED const Request *request) {
    return 1;
}

static Status open_listing(Exchange *exchange) {
    static const char *const content_types[] = {
        [LISTING_JSON] = "application/json",
        [LISTING_CSV] = "text/csv; charset=utf-8",
        [LISTING_NDJSON] = "application/x-ndjson",
    };
    const CommonQuery *query = &exchange->common;
    return listing_open(query->format, query->limit ? (size_t)query->limit : SIZE_MAX, query->cursor,
                        reply_stream(&exchange->request, content_types[query->format]),
                        &exchange->request.listing);
}

static Status call_with_view(Request *request, Handler handler) {
    SCOPED(view_close) View *view = NULL;
    TRY(request_view(request, &view));
    request->view = view;
    return handler(request);
}

Status exchange_call_handler(Exchange *exchange) {
    Request *request = &exchange->request;
    TRY(reply_create(request->settings->data_dir, &exchange->reply));
    if (exchange->route->flags & ROUTE_LISTS)
        TRY(open_listing(exchange));
    TRY(exchange->route->flags & ROUTE_VIEWS ? call_with_view(request, exchange->handler)
                                             : exchange->handler(request));
    if (request->listing)
        TRY(listing_finish(request->listing));
    return reply_seal(exchange->reply);
}
