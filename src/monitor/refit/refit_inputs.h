/* The settings that the last refit used. They are kept in its summary, so that a monitor can tell after a
 * restart whether it needs another. */
#pragma once

#include "../monitor.h"

/* `clusters` are the MonitorCluster as the refit leaves them. */
void refit_inputs_record(cJSON *summary, const MonitorSpec *spec, const Buffer *clusters, int64_t revision);
int64_t refit_inputs_revision(const cJSON *summary);

bool refit_inputs_has_model(const cJSON *summary, const char *model);

/* False once the model, the window or the clock has changed, or a user has made an edit. */
bool refit_inputs_holds(const cJSON *summary, const Monitor *monitor);
