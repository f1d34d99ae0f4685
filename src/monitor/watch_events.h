/* Keeps a monitor's watches up to date, and raises their events. With `work` held. */
#pragma once

#include "monitor.h"

/* `gone` is the sequence numbers of documents that were removed, and `fresh` the documents that were added or
 * may have been edited. Both ascend. */
void watches_note_changes(Monitor *monitor, SequenceList gone, EntryList fresh);

Status watches_raise_events(Monitor *monitor);
