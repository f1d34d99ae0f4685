/* One event, with what a person who is told of it wants to know. */
#include "event_json.h"
#include "kindred/view/reads.h"
#include "monitor_view.h"

#include <stdio.h>

static bool take_event(void *event, const MonitorEvent *stored) {
    *(MonitorEvent *)event = *stored;
    return false;
}

static Status get_listed(Service *service, Str name, int64_t id, MonitorEvent *event, cJSON **reply) {
    SCOPED(view_close) View *view = NULL;
    Str *labels;
    TRY(monitor_open_view(service, name, &view));
    view_release(view);
    TRY(view->functions->labels(view, &labels));
    *event = (MonitorEvent){0};
    TRY(monitor_events_visit(view->at->read, ((MonitorView *)view)->monitor->record.id,
                             &(EventSelection){id, id}, take_event, event));
    /* An event is stored a moment before the monitor has its cluster. */
    if (!event->id || event->cluster >= (int64_t)view->cluster_count)
        return FAIL(STATUS_BUSY, "event_not_ready", "The monitor does not show this event yet.");
    *reply = event_json(event, labels);
    return STATUS_OK;
}

static Status get_cluster(Service *service, Str name, int32_t id, const cJSON *filter, cJSON **cluster) {
    SCOPED(view_close) View *view = NULL;
    char text[16];
    snprintf(text, sizeof text, "%d", id);
    TRY(monitor_open_view(service, name, &view));
    return view_get_cluster(view, str_from(text), &(ClusterQuery){0}, filter, cluster);
}

static Status add_details(cJSON *object, Service *service, Str name, const MonitorEvent *event) {
    SCOPED(json_free) cJSON *theme = NULL;
    if (event->cluster >= 0)
        TRY(get_cluster(service, name, event->cluster, NULL, &theme));
    json_add_copy(object, "theme", theme);
    json_add_copy(object, "examples", json_get(theme, "examples"));
    return STATUS_OK;
}

Status service_get_event(Service *service, Str name, int64_t id, bool in_full, MonitorEvent *event,
                         cJSON **reply) {
    SCOPED(json_free) cJSON *object = NULL;
    TRY(get_listed(service, name, id, event, &object));
    if (in_full)
        TRY(add_details(object, service, name, event));
    *reply = json_take(&object);
    return STATUS_OK;
}
