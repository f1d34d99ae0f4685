/* Raises an event when a cluster turns negative. */
#pragma once

#include "monitor.h"

/* Only for the watcher, with no lock held: texts are judged while uploads go on. */
Status monitor_scan_for_negative_turns(Monitor *monitor);
