/* What a delivery says. */
#pragma once

#include "kindred/service/service.h"
#include "kindred/store/webhooks.h"

static inline const char *delivery_kind(const Delivery *delivery) {
    return delivery->event_count > 1 ? "digest" : delivery->event_count ? "event" : "test";
}

/* In the webhook's format, from the monitor and its documents as they are now. */
Status message_write(Service *service, const Webhook *webhook, const Delivery *delivery, Buffer *body);

/* In slack.c: the same as a JSON message says, for an incoming webhook of Slack's. */
Status slack_write(const cJSON *message, Buffer *body);
