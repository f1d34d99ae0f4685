/* What the times of a stream say: where it has got to, and whether a cluster spikes. */
#pragma once

#include "kindred/view/surprise.h"

/* The newest time that belongs with the bulk of the newest documents, so that a few wrong dates do not count.
 * The series must not be empty. */
int64_t series_frontier(const Series *series, int64_t window, int64_t now);
