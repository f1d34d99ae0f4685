/* Keeps a monitor up to date with its corpus, with `work` held. */
#pragma once

#include "monitor.h"

Status monitor_load(Monitor *monitor);

/* Counts what has changed in the corpus, redacts labels and reports spikes. Fails if it was deleted. */
Status monitor_catch_up(Monitor *monitor);
