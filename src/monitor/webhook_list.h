/* A monitor's `webhooks`, as a request gives them and a reply shows them. They are kept apart from its spec,
 * which anyone may read. */
#pragma once

#include "kindred/render/json.h"
#include "kindred/service/settings.h"
#include "kindred/store/webhooks.h"

enum { MOST_WEBHOOKS = 16 };

/* Starts as {0}. */
typedef struct {
    Arena arena;
    Webhook items[MOST_WEBHOOKS];
    bool secret_made[MOST_WEBHOOKS];
    size_t count;
} WebhookList;

void webhook_list_free(WebhookList *list);

/* `given` may be NULL. */
Status webhook_list_read(const cJSON *given, WebhookList *list);

/* Replaces the monitor's. One that it had keeps its id and deliveries, and whatever a reply would hide. */
Status webhook_list_store(Transaction *write, const Settings *settings, int64_t monitor, WebhookList *list);

/* Adds the stored ones. The only secrets shown are those that storing `put`, which may be NULL, has made. */
Status webhook_list_echo(cJSON *object, Transaction *read, int64_t monitor, const WebhookList *put);
