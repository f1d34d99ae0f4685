#include "kindred/document/time.h"
#include "monitor_view.h"

#include <math.h>

static const char *const event_type_names[] = {"emerged", "spike", "merged", "split", "faded"};

typedef struct {
    Listing *listing;
    const Str *labels;
    size_t cluster_count;
} EventRows;

static bool add_event(void *context, const MonitorEvent *event) {
    const EventRows *rows = context;
    Listing *listing = rows->listing;
    bool spike = event->type == EVENT_SPIKE;
    char period[DURATION_TEXT_SIZE];
    if ((size_t)event->cluster >= rows->cluster_count || !listing_row(listing, (size_t)event->id))
        return false;
    cJSON *related = json_array();
    if (event->related >= 0)
        json_add_integer(related, NULL, event->related);
    row_integer(listing, "id", event->id);
    row_text(listing, "type", event_type_names[event->type]);
    row_integer(listing, "cluster", event->cluster);
    row_str(listing, "label", rows->labels[event->cluster]);
    row_json(listing, "related", related);
    row_time(listing, "time", event->time);
    row_integer(listing, "count", (int64_t)event->count);
    row_number(listing, "expected", spike ? round(100 * event->expected) / 100 : NAN);
    row_str(listing, "period", spike ? duration_format(event->period, period) : (Str){0});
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
