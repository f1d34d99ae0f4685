/* One request and its reply.
 *
 * A network thread admits the request and spools its body. If the reply is in the cache it sends that.
 * Otherwise it suspends the connection and passes the exchange to a lane, whose thread runs the handler and
 * then either resumes the connection or leaves the exchange in the waiting room. One thread holds an exchange
 * at a time.
 */
#pragma once

#include "kindred/http/route.h"
#include "kindred/http/server.h"
#include "reply.h"

#include <microhttpd.h>
#include <sys/queue.h>

#define FAIL_SHUTTING_DOWN()                                                                                 \
    FAIL(STATUS_CANCELLED, "shutting_down", "The daemon is shutting down. Try again shortly.")

enum { LOCATION_SIZE = 512 };

typedef enum {
    EXCHANGE_NONE,
    EXCHANGE_BEGUN,     /* its request line has arrived */
    EXCHANGE_RECEIVING, /* and its headers */
    EXCHANGE_SUSPENDED,
    EXCHANGE_SENDING,
} ExchangeStage;

/* The query options that many routes share. */
typedef struct {
    double wait;
    int64_t limit;
    const char *cursor;
    int format; /* a ListingFormat */
} CommonQuery;

typedef struct Exchange {
    Request request; /* first, so that a handler's Request leads back here */
    Server *server;
    struct MHD_Connection *connection;
    ExchangeStage stage;
    Arena arena;
    char id[17];
    double began, body_began, wait_until;

    Str url;               /* the path and query, as sent */
    const char *authority; /* when the target is a whole URL */
    const char *method;
    const char *origin; /* when it is on the allow-list */
    bool is_read, is_preflight;
    const Route *route;
    CommonQuery common;
    Spool body;
    size_t received, discarded;
    cJSON *json, *filter;

    Handler handler;
    bool wants_change;
    uint64_t changes_seen;
    TAILQ_ENTRY(Exchange) queue; /* of a lane or of the waiting room */

    Reply *reply; /* NULL for a problem */
    Error error;
    char location[LOCATION_SIZE];
    const char *allow;
    unsigned status; /* as sent */
    size_t sent;
} Exchange;

typedef TAILQ_HEAD(, Exchange) ExchangeQueue;

/* access.c */
Status access_check_site(Exchange *exchange);
Status access_check_key(const Exchange *exchange);

/* router.c: sets `route` and the path parameters, or `allow`. */
Status router_match(Exchange *exchange);

/* query.c */
Status query_parse(Exchange *exchange);
Status url_decode(Arena *arena, Str encoded, bool in_query, Str *decoded);

/* handling.c */
void exchange_fail(Exchange *exchange); /* with error_last() */
bool exchange_answer_from_cache(Exchange *exchange);
bool exchange_should_wait(const Exchange *exchange);
void exchange_handle(Exchange *exchange);

/* handler_calls.c: makes `reply`, has `handler` fill it, and seals it. */
Status exchange_call_handler(Exchange *exchange);

/* respond.c */
enum MHD_Result exchange_respond(Exchange *exchange);
