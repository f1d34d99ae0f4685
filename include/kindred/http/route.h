/* Routes. src/http/routes/NAME.c defines `const Route NAME_routes[]`, ending with {0}:
 *
 *     const Route models_routes[] = {
 *         {"GET", "/v1/models/{id}/clusters/{c}/terms", list_terms, ROUTE_LISTS,
 *          QUERY(terms_options, TermsQuery), .version = model_version},
 *         {0},
 *     };
 *
 * A handler runs in a lane and may block. It returns a failure, which is sent as a problem, or calls
 * one reply_*() function; if it calls none, the reply is its listing, or else 204. Keys, HEAD, ETag, 304,
 * 412, and `?wait=` with If-None-Match are handled for every route.
 */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/settings.h"

#include <stdatomic.h>

typedef struct Service Service;

enum { MAX_PATH_PARAMETERS = 4 };

typedef struct {
    Service *service;
    const Settings *settings;
    Arena *arena;                  /* freed when the handler returns, unless it has set `state` */
    const atomic_bool *stopping;   /* set when the daemon can wait for this request no longer */
    Str path[MAX_PATH_PARAMETERS]; /* the {parameters} in order, unescaped; valid UTF-8, ending in a NUL */
    const void *query;             /* the struct of QUERY() */
    const cJSON *filter; /* ROUTE_FILTERS: as a body would give it, or NULL when there is none. `from`,
                            `to` and `q` are strings; each member of `where` is an array of strings. */
    const cJSON *body;   /* ROUTE_JSON: an object; {} for an empty body */
    const Spool *upload; /* ROUTE_UPLOAD: the body as sent, all in the file or else all in the buffer */
    Listing *listing;    /* ROUTE_LISTS */
    struct View *view;   /* ROUTE_VIEWS */
    void *state;         /* the handler's own, for reply_again_on_change() */
} Request;

typedef Status (*Handler)(Request *request);

enum {
    ROUTE_JSON = 1 << 0,           /* takes a JSON body */
    ROUTE_UPLOAD = 1 << 1,         /* takes a body of any size and type */
    ROUTE_LISTS = 1 << 2,          /* takes `format` and, if a GET, `limit` and `cursor` */
    ROUTE_FILTERS = 1 << 3,        /* takes `from`, `to`, `q` and `where.FIELD` */
    ROUTE_WAITS = 1 << 4,          /* takes `wait`, as every GET does */
    ROUTE_STORES_NOTHING = 1 << 5, /* not a GET, yet open to the read-only key */
    ROUTE_SLOW = 1 << 6,           /* may take seconds; implied by a large upload or a whole list */
    ROUTE_PUBLIC = 1 << 7,         /* needs no key */
    ROUTE_COPIES = 1 << 8,         /* not a GET and needs the full key, yet changes nothing */
    ROUTE_VIEWS = 1 << 9, /* reads the model or monitor that its path names, which is opened for it */
};

typedef struct {
    const char *method;
    const char *path; /* "{name}" matches one segment, and a last "{name...}" all the rest */
    Handler handler;
    unsigned flags;
    const Option *query_options;
    size_t query_size;

    /* Optional, for a GET: its reply is kept and served again for as long as this returns the same number, or
     * not kept when it returns 0. The number must change after the data does, and before that write is
     * acknowledged. Runs on the network threads, with `service` and `path` set: it may take a brief lock, but
     * no SQL. */
    uint64_t (*version)(const Request *request);

    /* Optional: whether this request's `query` makes it ROUTE_SLOW. */
    bool (*is_slow)(const Request *request);

    /* For submit_job(). */
    Status (*submit)(Service *service, Str owner, const cJSON *body, int64_t *job);

    size_t page_size;    /* the default `limit`; 0 for 100 */
    const char *subject; /* for a handler that serves several routes: which thing this one is about */

    /* Optional: reads into the struct of QUERY() an option whose name has a dot. */
    Status (*read_dotted)(Arena *arena, const char *name, const char *text, void *query);
} Route;

/* The table of each file in routes/. Ends with NULL. */
extern const Route *const route_tables[];

#define QUERY(options, Type) .query_options = (options), .query_size = sizeof(Type)

const Route *request_route(const Request *request);

/* NULL when absent. */
const char *request_header(const Request *request, const char *name);

/* Takes the tree over, even a NULL one. */
Status reply_json(Request *request, unsigned status, cJSON *tree);

/* A 200 with a copy of `bytes`. `content_type` must be a literal. */
Status reply_bytes(Request *request, const char *content_type, Str bytes);

/* A 200 of any length, with what the handler goes on to write to the spool. */
Spool *reply_stream(Request *request, const char *content_type);

/* Adds a Location header, as a 201 or 202 wants. */
Status reply_location(Request *request, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds one short header. `name` must be a literal. */
void reply_header(Request *request, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Marks the reply as one that `?wait=` would rather not have, such as a job still running. While time remains
 * it is held back, with no thread, and `again` is called in place of the handler when the service reports a
 * change, and at the deadline. `again` replies afresh, and may call this too. A POST keeps its job in
 * `request->state` and passes a function that only reads that job. */
void reply_again_on_change(Request *request, Handler again);

/* For a route that starts a job, with ROUTE_WAITS. Answers with the job and its Location: 200 once it has
 * ended, else 202, held back as `?wait=` asks. */
Status reply_job(Request *request, int64_t id);

/* A handler that gives the first path parameter and the body to the route's `submit`, then does that. */
Status submit_job(Request *request);

/* The `version` of a reply that is the same for as long as the daemon runs. */
uint64_t version_constant(const Request *request);
