/* An event as the API shows it. */
#pragma once

#include "kindred/render/json.h"
#include "kindred/store/monitors.h"

/* By EventType, and then NULL. */
extern const char *const event_type_names[];

/* `labels` is by cluster id, as a monitor's view gives them. */
cJSON *event_json(const MonitorEvent *event, const Str *labels);
