/* What users see of deliveries, and the tests that they ask for. */
#include "kindred/document/document.h"
#include "kindred/monitor/monitors.h"
#include "kindred/notify/notify.h"
#include "message.h"

#include <math.h>

static const char *const state_names[] = {"pending", "delivered", "failed"};

static Status find_webhook(Transaction *read, Str monitor, Str text, int64_t *id) {
    SCOPED(arena_free) Arena scratch = {0};
    Webhook webhook;
    TRY(service_parse_id("webhook", text, id));
    TRY(webhooks_get(read, *id, &scratch, &webhook));
    return webhook.id && str_equal(str_from(webhook.monitor), monitor) ? STATUS_OK
                                                                       : service_not_found("webhook", text);
}

static cJSON *delivery_json(const Delivery *delivery) {
    cJSON *object = json_object(), *events = NULL;
    json_add_text(object, "id", delivery->message);
    json_add_text(object, "kind", delivery_kind(delivery));
    json_add(object, "events", json_parse(str_from(delivery->events), &events) == STATUS_OK ? events : NULL);
    json_add_text(object, "state", state_names[delivery->state]);
    json_add_time(object, "created_at", delivery->created_at);
    json_add_integer(object, "attempts", delivery->attempts);
    json_add_time(object, "attempted_at", delivery->attempts ? delivery->attempted_at : TIME_NONE);
    json_add_number(object, "status", delivery->status ? (double)delivery->status : NAN);
    json_add_text(object, "failure", delivery->error);
    json_add_time(object, "due_at", delivery->state == DELIVERY_PENDING ? delivery->due_at : TIME_NONE);
    return object;
}

Status service_list_deliveries(Service *service, Str monitor, Str webhook, Listing *listing) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    int64_t id, start = (int64_t)listing_start(listing);
    Delivery *deliveries;
    size_t count;
    TRY(transaction_read(service->database, &read));
    TRY(find_webhook(read, monitor, webhook, &id));
    TRY(deliveries_list(read, id, start ? start : INT64_MAX, &scratch, &deliveries, &count));
    listing_columns(listing, CHOICES("id", "kind", "state"));
    for (size_t i = 0; i < count && listing_row(listing, (size_t)deliveries[i].id); i++)
        row_members(listing, delivery_json(&deliveries[i]));
    return STATUS_OK;
}

Status service_submit_test(Service *service, Str monitor, Str webhook, int64_t *delivery) {
    SCOPED(transaction_end) Transaction *write = NULL;
    int64_t id;
    TRY(transaction_write(service->database, &write));
    TRY(find_webhook(write, monitor, webhook, &id));
    TRY(deliveries_find_test(write, id, delivery));
    if (!*delivery)
        TRY(deliveries_add(write, id, 0, delivery));
    TRY(transaction_commit(&write));
    monitors_ring_bell(service);
    return STATUS_OK;
}

Status service_get_delivery(Service *service, int64_t id, bool *pending, cJSON **reply) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(transaction_end) Transaction *read = NULL;
    Delivery delivery;
    TRY(transaction_read(service->database, &read));
    TRY(deliveries_get(read, id, &scratch, &delivery));
    if (!delivery.id)
        return FAIL(STATUS_NOT_FOUND, "webhook_not_found", "The webhook has been removed.");
    *pending = delivery.state == DELIVERY_PENDING;
    *reply = delivery_json(&delivery);
    return STATUS_OK;
}
