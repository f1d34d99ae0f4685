#include "event_json.h"

#include "kindred/document/time.h"

#include <math.h>

const char *const event_type_names[] = {"emerged", "spike", "merged",   "split",
                                        "faded",   "watch", "negative", NULL};

cJSON *event_json(const MonitorEvent *event, const Str *labels) {
    bool of_watch = event->type == EVENT_WATCH;
    char period[DURATION_TEXT_SIZE];
    cJSON *object = json_object();
    json_add_integer(object, "id", event->id);
    json_add_text(object, "type", event_type_names[event->type]);
    json_add_number(object, "cluster", of_watch ? NAN : (double)event->cluster);
    json_add_str(object, "label", of_watch ? (Str){0} : labels[event->cluster]);
    cJSON *related = json_add_array(object, "related");
    if (event->related >= 0)
        json_add_integer(related, NULL, event->related);
    json_add_time(object, "time", event->time);
    json_add_integer(object, "count", (int64_t)event->count);
    json_add_number(object, "expected",
                    event->period && !of_watch ? round(100 * event->expected) / 100 : NAN);
    json_add_str(object, "period", event->period ? duration_format(event->period, period) : (Str){0});
    json_add_time(object, "detected_at", event->detected_at);
    json_add_str(object, "watch", of_watch ? label_str(&event->watch) : (Str){0});
    return object;
}
