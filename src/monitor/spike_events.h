/* Searches the time that has changed for spikes, with `work` held. */
#pragma once

#include "monitor.h"

/* The second is for after a refit, and searches the whole window again. The third is for after the first
 * refit, and goes further back. */
typedef enum { SCAN_WHEN_RESTED, SCAN_NOW, SCAN_HISTORY } SpikeScan;

Status monitor_scan_for_spikes(Monitor *monitor, SpikeScan scan);

/* An hour, unless the window is under a day. */
int64_t monitor_time_unit(const Monitor *monitor);

/* So long without a sign of it ends an episode. */
int64_t monitor_calm_time(const Monitor *monitor);

/* A cluster that spikes or emerges at `time` cannot spike again before this. */
int64_t monitor_spike_cooldown_end(const Monitor *monitor, int64_t time);
