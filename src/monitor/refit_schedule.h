/* When a monitor is refitted, and when it is saved. */
#pragma once

#include "monitor.h"

/* Whether a refit is queued or running. */
bool monitor_is_busy(Monitor *monitor);

/* Of a refit, with `work` held. `seconds` is what it took. */
void monitor_note_outcome(Monitor *monitor, Status status, int64_t sequence, double seconds);

/* All that is done for a monitor now and then. */
Status monitor_tend(Monitor *monitor);
