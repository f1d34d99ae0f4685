#include "event_json.h"
#include "monitor_view.h"

typedef struct {
    Listing *listing;
    const Str *labels;
    size_t cluster_count;
} EventRows;

static bool add_event(void *context, const MonitorEvent *event) {
    const EventRows *rows = context;
    if (event->cluster >= (int64_t)rows->cluster_count || !listing_row(rows->listing, (size_t)event->id))
        return false;
    row_members(rows->listing, event_json(event, rows->labels));
    return true;
}

Status service_list_events(Service *service, Str name, int64_t since, bool newest_first, Listing *listing) {
    SCOPED(view_close) View *view = NULL;
    Str *labels;
    TRY(monitor_open_view(service, name, &view));
    view_release(view);
    TRY(view->functions->labels(view, &labels));
    int64_t start = (int64_t)listing_start(listing);
    EventSelection selection = {!newest_first && start > since ? start : since + 1,
                                newest_first && start ? start : INT64_MAX, newest_first};
    listing_columns(listing, CHOICES("id", "type", "cluster", "label", "related", "time", "count"));
    return monitor_events_visit(view->at->read, ((MonitorView *)view)->monitor->record.id, &selection,
                                add_event, &(EventRows){listing, labels, view->cluster_count});
}
