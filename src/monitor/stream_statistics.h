/* What the times of a stream say: where it has got to, and whether a cluster spikes. */
#pragma once

#include "kindred/view/time_index.h"

/* The newest time that belongs with the bulk of the newest documents, so that a few wrong dates do not count.
 * The series must not be empty. */
int64_t series_frontier(const Series *series, int64_t window, int64_t now);

typedef struct {
    size_t count;
    double expected;
    double surprise; /* a log likelihood ratio against chance, less an allowance for a busy stream */
} SpikeTest;

/* Judges a cluster's count in `period` by its count from `since` until then. It must beat both its own rate
 * and its share of the other documents, so that neither the morning rush nor a quiet night makes a spike.
 * The others' volume is forecast from the span of length `lately` before the period. */
SpikeTest spike_test(const TimeIndex *by_time, int32_t cluster, int64_t since, int64_t lately,
                     TimeSpan period);
