/* Who may ask. A browser lets any page send requests to loopback, so the Origin header keeps other sites out,
 * and the Host header keeps out a site that has pointed its own name at this machine. */
#include "exchange.h"
#include "listener.h"

#include <strings.h>

static bool is_listed(const TextList *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->items[i], text) == 0)
            return true;
    return false;
}

static bool host_is_allowed(const Settings *settings, const char *authority) {
    if (!authority || (settings_have_key(settings) && !settings->allowed_hosts.count))
        return true;
    char host[NI_MAXHOST];
    const char *port;
    return authority_split(authority, host, &port) &&
           (host_is_loopback(host) || is_listed(&settings->allowed_hosts, host) ||
            is_listed(&settings->allowed_hosts, authority));
}

Status access_check_site(Exchange *exchange) {
    const Settings *settings = exchange->request.settings;
    const char *host = exchange->authority ? exchange->authority : request_header(&exchange->request, "Host");
    if (!host_is_allowed(settings, host))
        return FAIL(
            STATUS_FORBIDDEN, "host_not_allowed",
            "This daemon does not answer to `%.80s`. Use localhost, or add the name to `allowed-hosts`.",
            host);
    const char *origin = request_header(&exchange->request, "Origin");
    if (!origin)
        return STATUS_OK;
    if (is_listed(&settings->cors_origins, origin) || is_listed(&settings->cors_origins, "*")) {
        exchange->origin = origin;
        return STATUS_OK;
    }
    /* The scheme may differ from ours behind a proxy. */
    const char *scheme_end = strstr(origin, "://");
    if (scheme_end && host && strcasecmp(scheme_end + 3, host) == 0)
        return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "origin_not_allowed",
                "Pages of `%.80s` may not call this daemon. Add that origin to `cors-origins`.", origin);
}

/* Takes a time that depends on the length of `given` alone. */
static bool is_key(const char *key, Str given) {
    if (!key)
        return false;
    size_t length = strlen(key);
    volatile size_t difference = length ^ given.length;
    for (size_t i = 0; i < given.length; i++)
        difference |= (unsigned char)(given.data[i] ^ key[i % length]);
    return difference == 0;
}

static Str bearer_token(const Request *request) {
    const char *value = request_header(request, "Authorization");
    const Str scheme = STR("Bearer ");
    if (!value || strncasecmp(value, scheme.data, scheme.length) != 0)
        return (Str){0};
    value += scheme.length;
    return str_from(value + strspn(value, " "));
}

Status access_check_key(const Exchange *exchange) {
    const Settings *settings = exchange->request.settings;
    unsigned flags = exchange->route ? exchange->route->flags : ROUTE_STORES_NOTHING;
    if (!settings_have_key(settings) || flags & ROUTE_PUBLIC)
        return STATUS_OK;
    Str token = bearer_token(&exchange->request);
    if (!token.data)
        return FAIL(STATUS_UNAUTHORIZED, "key_required", "Send the header `Authorization: Bearer KEY`.");
    bool full = is_key(settings->api_key, token), read_only = is_key(settings->read_key, token);
    if (!full && !read_only)
        return FAIL(STATUS_UNAUTHORIZED, "invalid_key", "That is not a key of this daemon.");
    if (!full && !exchange->is_read && !(flags & ROUTE_STORES_NOTHING))
        return FAIL(STATUS_FORBIDDEN, "read_only_key",
                    "That key may only read. This call needs the `api-key`.");
    return STATUS_OK;
}
