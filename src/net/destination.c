#include "kindred/net/destination.h"

#include "kindred/base/buffer.h"

#include <curl/curl.h>
#include <netdb.h>
#include <strings.h>

enum { URL_BYTES = 4000 };

typedef struct {
    CURLU *url;
    char *scheme, *host, *port, *given_port;
} Parts;

static void parts_free(Parts *parts) {
    curl_free(parts->scheme);
    curl_free(parts->host);
    curl_free(parts->port);
    curl_free(parts->given_port);
    curl_url_cleanup(parts->url);
}

static CURLUcode split(const char *url, Parts *parts) {
    CURLUcode code =
        (parts->url = curl_url()) ? curl_url_set(parts->url, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;
    code = code ? code : curl_url_get(parts->url, CURLUPART_SCHEME, &parts->scheme, 0);
    code = code ? code : curl_url_get(parts->url, CURLUPART_HOST, &parts->host, 0);
    code = code ? code : curl_url_get(parts->url, CURLUPART_PORT, &parts->port, CURLU_DEFAULT_PORT);
    if (code)
        return code;
    code = curl_url_get(parts->url, CURLUPART_PORT, &parts->given_port, 0);
    return code == CURLUE_NO_PORT ? CURLUE_OK : code;
}

static Status keep(Buffer *text, Arena *arena, const char **kept) {
    buffer_append(text, "", 1);
    return BUFFER_FINISH(text, arena, *kept);
}

Status destination_parse(Arena *arena, const char *url, Destination *destination) {
    SCOPED(parts_free) Parts parts = {0};
    SCOPED(buffer_free) Buffer text = {0};
    bool is_web = strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    CURLUcode code = is_web && strlen(url) <= URL_BYTES ? split(url, &parts) : CURLUE_MALFORMED_INPUT;
    if (code == CURLUE_OUT_OF_MEMORY)
        return FAIL_NO_MEMORY();
    if (code)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "url",
                          "`url` must be an http:// or https:// URL of up to %d bytes, without spaces.",
                          URL_BYTES);
    size_t bracket = parts.host[0] == '[';
    buffer_append(&text, parts.host + bracket, strlen(parts.host) - 2 * bracket);
    TRY(keep(&text, arena, &destination->host));
    buffer_printf(&text, "%s:%s", parts.host, parts.port);
    TRY(keep(&text, arena, &destination->authority));
    buffer_printf(&text, "%s://%s" HIDDEN_PATH, parts.scheme,
                  parts.given_port ? destination->authority : parts.host);
    return keep(&text, arena, &destination->shown);
}

bool destination_is_listed(const Destination *destination, const TextList *hosts) {
    const char *authority = destination->authority;
    size_t before_port = (size_t)(strrchr(authority, ':') - authority);
    for (size_t i = 0; i < hosts->count; i++) {
        const char *listed = hosts->items[i];
        if (strcasecmp(listed, destination->host) == 0 || strcasecmp(listed, authority) == 0 ||
            (strncasecmp(listed, authority, before_port) == 0 && !listed[before_port]))
            return true;
    }
    return false;
}

bool destination_is_private_address(const Destination *destination) {
    struct addrinfo *found;
    if (getaddrinfo(destination->host, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) != 0)
        return false;
    bool is_public = address_is_public(found->ai_addr);
    freeaddrinfo(found);
    return !is_public;
}
