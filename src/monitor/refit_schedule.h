/* When a monitor is refitted, and when it is saved. */
#pragma once

#include "monitor.h"

/* Whether a refit is queued or running. */
bool monitor_is_busy(Monitor *monitor);

/* All that is done for a monitor now and then. */
Status monitor_tend(Monitor *monitor);
