#include "call.h"

#include "kindred/base/clock.h"
#include "kindred/net/destination.h"
#include "kindred/net/signature.h"

#include <inttypes.h>
#include <stdio.h>

enum { TIMEOUT_SECONDS = 15, HEADER_SIZE = 100 };

/* Called for each address that the host has resolved to, so a name cannot change its answer after the check.
 */
static curl_socket_t open_if_public(void *context, UNUSED curlsocktype purpose,
                                    struct curl_sockaddr *address) {
    Call *call = context;
    if (!address_is_public(&address->addr)) {
        call->refused_address = true;
        return CURL_SOCKET_BAD;
    }
    call->tried_address = true;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* Only the status is wanted, so this ends the call at the first byte of a body. */
static size_t read_nothing(UNUSED char *bytes, UNUSED size_t one, UNUSED size_t count, UNUSED void *context) {
    return 0;
}

static Status make_headers(Call *call, const char *secret, const char *message, Str body) {
    int64_t seconds = clock_now() / 1000;
    char signature[SIGNATURE_SIZE],
        lines[][HEADER_SIZE] = {"", "", "", "Content-Type: application/json", "Expect:"};
    TRY(signature_make(secret, message, seconds, body, signature));
    snprintf(lines[0], HEADER_SIZE, "webhook-id: %s", message);
    snprintf(lines[1], HEADER_SIZE, "webhook-timestamp: %" PRId64, seconds);
    snprintf(lines[2], HEADER_SIZE, "webhook-signature: %s", signature);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct curl_slist *longer = curl_slist_append(call->headers, lines[i]);
        if (!longer)
            return FAIL_NO_MEMORY();
        call->headers = longer;
    }
    return STATUS_OK;
}

#define SET(option, value) CLIENT_SET(call->curl, option, value)

Status call_open(Call *call, const Settings *settings, const Webhook *webhook, const char *message,
                 Str body) {
    SCOPED(arena_free) Arena scratch = {0};
    Destination destination;
    TRY(destination_parse(&scratch, webhook->url, &destination));
    TRY(make_headers(call, webhook->secret, message, body));
    call->curl = client_open("http,https");
    /* A proxy would connect for us, unjudged. Without QUICK_EXIT, giving up waits for the name to resolve. */
    bool ready = call->curl && SET(URL, webhook->url) && SET(PROXY, "") && SET(FORBID_REUSE, 1L) &&
                 SET(TIMEOUT, (long)TIMEOUT_SECONDS) && SET(QUICK_EXIT, 1L) &&
                 SET(HTTPHEADER, call->headers) && SET(POSTFIELDSIZE, (long)body.length) &&
                 SET(COPYPOSTFIELDS, body.data) && SET(WRITEFUNCTION, read_nothing) &&
                 (destination_is_listed(&destination, &settings->webhook_hosts) ||
                  (SET(OPENSOCKETFUNCTION, open_if_public) && SET(OPENSOCKETDATA, call)));
    return ready ? STATUS_OK : FAIL_NO_MEMORY();
}

void call_close(Call *call) {
    curl_easy_cleanup(call->curl);
    curl_slist_free_all(call->headers);
    *call = (Call){0};
}

Outcome call_outcome(const Call *call, CURLcode result) {
    Outcome outcome = {0};
    curl_off_t seconds = 0;
    curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &outcome.status);
    curl_easy_getinfo(call->curl, CURLINFO_RETRY_AFTER, &seconds);
    outcome.retry_after = 1000 * (seconds < 0 ? 0 : seconds < INT32_MAX ? seconds : INT32_MAX);
    if (outcome.status >= 300)
        snprintf(outcome.error, sizeof outcome.error, "The receiver answered %ld.%s", outcome.status,
                 outcome.status < 400 ? " Redirects are not followed." : "");
    else if (call->refused_address && !call->tried_address)
        snprintf(outcome.error, sizeof outcome.error,
                 "The host has no public address. To call it, add it to `webhook-hosts`.");
    else if (outcome.status < 200)
        snprintf(outcome.error, sizeof outcome.error, "There was no answer: %s.", curl_easy_strerror(result));
    return outcome;
}
