/* Monitors' webhooks, the events that wait for each, and their deliveries. A trigger queues the events. */
#pragma once

#include "kindred/store/database.h"

/* The numbers are stored. */
typedef enum { WEBHOOK_JSON, WEBHOOK_SLACK } WebhookFormat;

typedef struct {
    int64_t id; /* never reused */
    const char *url, *secret;
    int format;
    uint32_t types; /* a bit for each EventType */

    /* Only read. */
    const char *monitor;
    int64_t pending, skipped; /* events */
    const char *error;        /* of its latest attempt, or NULL */
} Webhook;

Status webhooks_list(Transaction *read, int64_t monitor, Arena *arena, Webhook **webhooks, size_t *count);

/* `id` is 0 if there is none. */
Status webhooks_get(Transaction *read, int64_t id, Arena *arena, Webhook *webhook);

/* Adds it and sets `id`, if that is 0. One with a new URL, secret or format is tried again at once. */
Status webhooks_put(Transaction *write, int64_t monitor, size_t position, Webhook *webhook);
Status webhooks_delete(Transaction *write, int64_t id);

/* It then takes no type of event, and those that were queued are dropped. */
Status webhooks_disable(Transaction *write, int64_t id);

/* Makes what waits to be tried again due now. */
Status webhooks_hasten(Transaction *write, int64_t id);

/* Of a webhook that has queued events, and no earlier ones still to deliver. */
typedef struct {
    int64_t webhook;
    int64_t queued;
    int64_t recent, latest_at; /* the deliveries of events that were made for it in the last `span` */
} Backlog;

Status backlogs_list(Transaction *read, int64_t span, Arena *arena, Backlog **backlogs, size_t *count);

/* The numbers are stored. */
typedef enum { DELIVERY_PENDING, DELIVERY_DELIVERED, DELIVERY_FAILED } DeliveryState;

typedef struct {
    int64_t id, webhook;
    DeliveryState state;
    int64_t event_count; /* 0 in a test, and over 1 in a digest */
    int64_t created_at, due_at;
    int64_t attempts, attempted_at, status;
    const char *error;
    const char *message; /* the id that the receiver sees */
    const char *events;  /* JSON: their ids */
} Delivery;

/* Moves the first `event_count` queued events into a delivery; with 0 it is a test. Drops old deliveries. */
Status deliveries_add(Transaction *write, int64_t webhook, int64_t event_count, int64_t *id);

/* `id` is 0 if there is none. */
Status deliveries_get(Transaction *read, int64_t id, Arena *arena, Delivery *delivery);

/* Newest first, from the id `start` down. */
Status deliveries_list(Transaction *read, int64_t webhook, int64_t start, Arena *arena, Delivery **deliveries,
                       size_t *count);

Status deliveries_list_pending(Transaction *read, Arena *arena, Delivery **deliveries, size_t *count);

/* 0 if the webhook has no test pending. */
Status deliveries_find_test(Transaction *read, int64_t webhook, int64_t *id);

/* Stores what an attempt has changed. */
Status deliveries_update(Transaction *write, const Delivery *delivery);
