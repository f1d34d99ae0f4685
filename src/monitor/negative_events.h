/* Raises an event when a cluster turns negative. */
#pragma once

#include "monitor.h"

/* Only for the watcher, with no lock held: texts are judged while uploads go on. */
Status monitor_scan_for_negative_turns(Monitor *monitor);

/* For a progress that is stored with an edit, or with the refit after one. A turn that then appears among
 * documents that were searched before is the edit's doing, and is not raised. With `work` held. */
void monitor_absorb_negative_turns(const Monitor *monitor, MonitorProgress *progress);
