/* One attempt at a delivery: a signed POST, to a public address unless the host is listed. */
#pragma once

#include "kindred/net/client.h"
#include "kindred/service/settings.h"
#include "kindred/store/webhooks.h"

/* Starts as {0}, and must not move. */
typedef struct {
    CURL *curl;
    struct curl_slist *headers;
    bool refused_address, tried_address;
} Call;

typedef struct {
    long status;         /* the receiver's, or 0 */
    int64_t retry_after; /* the milliseconds that it asked for, or 0 */
    char error[200];     /* empty after a success; never has the URL */
} Outcome;

/* Makes `curl` ready to be run. It is to be closed even after a failure. */
Status call_open(Call *call, const Settings *settings, const Webhook *webhook, const char *message, Str body);
void call_close(Call *call);

Outcome call_outcome(const Call *call, CURLcode result);
