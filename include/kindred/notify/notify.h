/* Tells monitors' webhooks of their events.
 *
 * The commit that stores an event also queues it for each webhook that takes it (store/webhooks.h). One
 * thread moves a webhook's queued events into a *delivery*, alone or as a digest, and tries that until it
 * succeeds before it makes the next. Its calls run side by side, and all its state but those is stored. It
 * sleeps until the monitors' bell rings, a call has news, or a wait is over. */
#pragma once

#include "kindred/render/listing.h"
#include "kindred/service/service.h"

/* After monitors_open(). Stopping leaves calls under way to the next start. */
Status notifier_start(BackgroundThread *thread, Service *service);
void notifier_stop(BackgroundThread *thread, Service *service);

/* In these, `webhook` is an id as in a path. */
Status service_list_deliveries(Service *service, Str monitor, Str webhook, Listing *listing);

/* Gives the test that is still pending, if there is one. */
Status service_submit_test(Service *service, Str monitor, Str webhook, int64_t *delivery);

Status service_get_delivery(Service *service, int64_t id, bool *pending, cJSON **reply);
