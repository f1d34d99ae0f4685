/* Whether a cluster's counts are beyond chance. docs/internals/events.md has the reasoning. */
#pragma once

#include "kindred/view/time_index.h"

/* What to take off a surprise, since a stream with so many documents gives chance more tries. */
double busy_stream_allowance(size_t documents, TimeSpan span);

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

typedef struct {
    size_t part, whole;
} Share;

/* The log likelihood ratio of two binomial shares against one, or 0 unless the share has risen. */
double share_rise_surprise(Share before, Share now);

/* The same for a share of negative documents, but 0 for a rise that is too slight to act on. */
double negative_turn_surprise(Share before, Share now);

/* What `now.part` would be at the share before. */
static inline double share_expected(Share before, Share now) {
    return (double)before.part / (double)before.whole * (double)now.whole;
}
