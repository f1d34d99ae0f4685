/* One event, with what a person who is told of it wants to know. */
#include "event_documents.h"
#include "event_json.h"
#include "kindred/view/reads.h"
#include "monitor_view.h"

#include <stdio.h>

static bool take_event(void *event, const MonitorEvent *stored) {
    *(MonitorEvent *)event = *stored;
    return false;
}

static Status get_theme(Service *service, Str name, int32_t cluster, cJSON **theme) {
    SCOPED(view_close) View *view = NULL;
    char id[16];
    snprintf(id, sizeof id, "%d", cluster);
    TRY(monitor_open_view(service, name, &view));
    return view_get_cluster(view, str_from(id), &(ClusterQuery){0}, NULL, theme);
}

Status service_get_event(Service *service, Str name, int64_t id, bool in_full, MonitorEvent *event,
                         cJSON **reply) {
    SCOPED(view_close) View *view = NULL;
    Str *labels;
    TRY(monitor_open_view(service, name, &view));
    view_release(view);
    TRY(view->functions->labels(view, &labels));
    int64_t monitor = ((MonitorView *)view)->monitor->record.id;
    *event = (MonitorEvent){0};
    TRY(monitor_events_visit(view->at->read, monitor, &(EventSelection){id, id}, take_event, event));
    /* An event is stored a moment before the monitor has its cluster. */
    if (!event->id || event->cluster >= (int64_t)view->cluster_count)
        return FAIL(STATUS_BUSY, "event_not_ready", "The monitor does not show this event yet.");
    SCOPED(json_free) cJSON *object = event_json(event, labels);
    if (in_full) {
        cJSON *theme = NULL;
        if (event->cluster >= 0)
            TRY(get_theme(service, name, event->cluster, &theme));
        json_add(object, "theme", theme ? theme : cJSON_CreateNull());
        TRY(event_add_examples(view->at, monitor, id, object));
    }
    *reply = json_take(&object);
    return STATUS_OK;
}
