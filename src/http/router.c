/* Finds the route of a method and a path. */
#include "exchange.h"

#define ENTRY(name) extern const Route name##_routes[];
#include "routes.def"
#undef ENTRY

const Route *const route_tables[] = {
#define ENTRY(name) name##_routes,
#include "routes.def"
#undef ENTRY
    NULL,
};

typedef struct {
    const Route *route;
    Str parameters[MAX_PATH_PARAMETERS];
    size_t count;
} Match;

static bool fits(const char *pattern, const char *url, Match *match) {
    for (match->count = 0; *pattern; pattern++) {
        if (*pattern != '{') {
            if (*pattern != *url++)
                return false;
            continue;
        }
        pattern = strchr(pattern, '}');
        size_t length = strcspn(url, pattern[-1] == '.' ? "?" : "/?");
        if (!length)
            return false;
        match->parameters[match->count++] = (Str){url, length};
        url += length;
    }
    return !*url || *url == '?';
}

/* Of the routes that fit, the one with the fewest parameters. */
static Match find(const char *method, const char *url) {
    Match best = {0}, match;
    for (const Route *const *table = route_tables; *table; table++)
        for (match.route = *table; match.route->method; match.route++)
            if (fits(match.route->path, url, &match) && strcmp(match.route->method, method) == 0 &&
                (!best.route || match.count < best.count))
                best = match;
    return best;
}

static Status refuse(Exchange *exchange) {
    const char *url = exchange->url.data;
    SCOPED(buffer_free) Buffer allow = {0};
    for (const char *const *method = CHOICES("GET", "POST", "PUT", "PATCH", "DELETE"); *method; method++)
        if (find(*method, url).route)
            buffer_printf(&allow, "%s%s", allow.length ? ", " : "",
                          strcmp(*method, "GET") == 0 ? "GET, HEAD" : *method);
    Str path = {url, strcspn(url, "?")};
    if (!allow.length)
        return FAIL(STATUS_NOT_FOUND, "route_not_found",
                    "There is no route `%.*s`. GET /openapi.json lists them all.", STR_ARG(path));
    TRY(BUFFER_FINISH(&allow, &exchange->arena, exchange->allow));
    return FAIL(STATUS_WRONG_METHOD, "method_not_allowed", "`%.*s` takes %s, not %.20s.", STR_ARG(path),
                exchange->allow, exchange->method);
}

Status router_match(Exchange *exchange) {
    Match match = find(exchange->is_read ? "GET" : exchange->method, exchange->url.data);
    if (!match.route)
        return refuse(exchange);
    exchange->route = match.route;
    for (size_t i = 0; i < match.count; i++)
        TRY(url_decode(&exchange->arena, match.parameters[i], false, &exchange->request.path[i]));
    return STATUS_OK;
}
