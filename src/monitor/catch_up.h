/* Keeps a monitor up to date with its corpus, with `work` held. */
#pragma once

#include "monitor.h"

Status monitor_load(Monitor *monitor);

/* Counts what has changed in the corpus, redacts labels and raises events. Fails if it was deleted. */
Status monitor_catch_up(Monitor *monitor);

/* These two go before and after a user's edit takes effect, so that the spikes in the stream are raised, and
 * none that the edit makes. */
Status monitor_catch_up_fully(Monitor *monitor);
void monitor_absorb_spikes(Monitor *monitor);

/* corpus_changes.c: counts what has been added to, edited in and removed from the corpus. */
Status monitor_count_changes(Monitor *monitor);

/* Of those since the last refit: the ones that fit no cluster, or only one that has faded. */
void monitor_count_misfits(Monitor *monitor, EntryList entries);

/* The same, and has their times searched for spikes. */
void monitor_note_assigned(Monitor *monitor, EntryList entries);
