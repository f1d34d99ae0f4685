/* When a monitor is refitted, and when it is saved. */
#pragma once

#include "monitor.h"

/* Whether a refit is queued or running. */
bool monitor_is_busy(Monitor *monitor);

/* The bytes that a refit needs. Refuses what it would fail at. */
Status monitor_estimate_refit(Monitor *monitor, size_t *memory);

/* Without `work`. A failure is the monitor's `error`. */
void monitor_queue_refit(Monitor *monitor);

/* All that is done for a monitor now and then. */
Status monitor_tend(Monitor *monitor);
