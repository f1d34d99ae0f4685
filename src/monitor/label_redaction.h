/* Drops each automatic label that has a phrase which none of its cluster's documents has any longer, so that
 * a removed document's words go with it. All with `work` held. */
#pragma once

#include "monitor.h"

/* For a cluster that is about to lose a document. */
void labels_recheck(Monitor *monitor, int32_t cluster);

/* For when labels or memberships have changed. They are looked at after the next removal. */
void labels_recheck_all(Monitor *monitor);

/* Does nothing unless `monitor->redaction_due`. */
Status labels_redact(Monitor *monitor);
