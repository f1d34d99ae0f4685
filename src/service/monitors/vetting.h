/* Drops each automatic label that has a phrase which none of its cluster's documents has any longer, so that
 * a removed document's words go with it. All with `work` held. */
#pragma once

#include "monitor.h"

/* For a cluster that is about to lose a document. */
void vetting_doubt(Monitor *monitor, int32_t cluster);

/* For when labels or memberships have changed. They are looked at after the next removal. */
void vetting_doubt_all(Monitor *monitor);

/* Does nothing unless `monitor->vetting_due`. */
Status vetting_run(Monitor *monitor);
