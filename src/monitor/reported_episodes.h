/* Which surges have been reported, in terms of today's clusters: an event goes where its documents have gone.
 */
#pragma once

#include "monitor.h"

typedef struct {
    int32_t cluster;
    TimeSpan span; /* from the event's first document to its time */
} ReportedEpisode;

/* Appends those of the spikes and new clusters since `from`. With `work` held. */
Status reported_episodes_load(const Monitor *monitor, int64_t from, Buffer *episodes);

/* The same for the clusters that turned negative. */
Status reported_episodes_load_negative(const Monitor *monitor, int64_t from, Buffer *episodes);

/* By where they begin. */
void reported_episodes_sort(Buffer *episodes);
