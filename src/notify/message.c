#include "message.h"

#include "kindred/monitor/monitors.h"

#include <inttypes.h>

enum { EVENTS_IN_FULL = 5 };

/* The dashboard opens an event's cluster at the documents of its period, and a watch's event itself.
 * `event` may be NULL. */
static Status add_monitor(cJSON *data, const Service *service, const char *monitor,
                          const MonitorEvent *event) {
    SCOPED(buffer_free) Buffer link = {0};
    buffer_printf(&link, "%s/#/monitors/%s", service->settings->public_url, monitor);
    if (event && event->cluster >= 0) {
        buffer_printf(&link, "?cluster=%d", event->type == EVENT_MERGED ? event->related : event->cluster);
        if (event->period)
            buffer_printf(&link, "&start=%" PRId64 "&end=%" PRId64, event->time + 1 - event->period,
                          event->time + 1);
    } else if (event) {
        buffer_printf(&link, "?event=%" PRId64, event->id);
    }
    json_add_text(data, "monitor", monitor);
    json_add_str(data, "link", buffer_str(&link));
    return buffer_status(&link);
}

static Status add_event(cJSON *parent, const char *key, Service *service, const char *monitor,
                        const cJSON *id, bool in_full) {
    MonitorEvent event;
    cJSON *object;
    TRY(service_get_event(service, str_from(monitor), (int64_t)id->valuedouble, in_full, &event, &object));
    return add_monitor(json_add(parent, key, object), service, monitor, &event);
}

static Status fill(cJSON *message, Service *service, const char *monitor, const Delivery *delivery) {
    SCOPED(json_free) cJSON *ids = NULL;
    TRY(json_parse(str_from(delivery->events), &ids));
    if (delivery->event_count == 1) {
        TRY(add_event(message, "data", service, monitor, ids->child, true));
        json_add_copy(message, "type", json_get(json_get(message, "data"), "type"));
        json_add_copy(message, "timestamp", json_get(json_get(message, "data"), "time"));
        return STATUS_OK;
    }
    json_add_text(message, "type", delivery_kind(delivery));
    json_add_time(message, "timestamp", delivery->created_at);
    cJSON *data = json_add_object(message, "data");
    TRY(add_monitor(data, service, monitor, NULL));
    cJSON *events = ids->child ? json_add_array(data, "events") : NULL;
    for (const cJSON *id = ids->child; id; id = id->next)
        TRY(add_event(events, NULL, service, monitor, id, cJSON_GetArraySize(events) < EVENTS_IN_FULL));
    return STATUS_OK;
}

Status message_write(Service *service, const Webhook *webhook, const Delivery *delivery, Buffer *body) {
    SCOPED(json_free) cJSON *message = json_object();
    SCOPED(json_free) cJSON *as_received = NULL;
    TRY(fill(message, service, webhook->monitor, delivery));
    TRY(json_write(body, message));
    if (webhook->format == WEBHOOK_JSON)
        return STATUS_OK;
    /* The tree that was built holds its strings already quoted. */
    TRY(json_parse(buffer_str(body), &as_received));
    body->length = 0;
    return slack_write(as_received, body);
}
