/* Whether a cluster has more documents in a period than its past explains. */
#include "stream_statistics.h"

#include <math.h>

enum { LEAST_SPIKE = 10, LEAST_BASELINE_PERIODS = 2, PRIOR_DOCUMENTS = 20, SOUND_BASELINE = 200 };

/* Times the expected count. Clusters of few documents share out new ones unevenly, which asks for more. */
static const double RAISED = 2, SPIKING = 3, SPIKING_EARLY = 8;

/* A log likelihood ratio: by chance, about once in a hundred million periods. */
static const double LEAST_SURPRISE = 16;

SpikeTest spike_test(const TimeIndex *by_time, int32_t cluster, int64_t since, TimeSpan period) {
    const Series *series = time_index_series(by_time, cluster);
    TimeSpan baseline = {since, period.from};
    SpikeTest test = {series_count(series, period)};
    if (test.count < LEAST_SPIKE || period.from - since < LEAST_BASELINE_PERIODS * (period.to - period.from))
        return test;
    double now = (double)test.count, before = (double)series_count(series, baseline);
    double others_now = (double)series_count(&by_time->all, period) - now;
    double others_before = (double)series_count(&by_time->all, baseline) - before;
    double by_elapsed = (double)(period.to - period.from) / (double)(baseline.to - baseline.from);
    double by_volume = (others_now + PRIOR_DOCUMENTS * by_elapsed) / (others_before + PRIOR_DOCUMENTS);
    double exposure = fmax(by_elapsed, by_volume), chance = exposure / (1 + exposure), both = now + before;
    double surprise =
        now * log(now / (both * chance)) + (before > 0 ? before * log(before / (both * (1 - chance))) : 0);
    test.expected = before * exposure;
    test.raised = now >= RAISED * test.expected;
    test.spikes =
        now >= (before + others_before < SOUND_BASELINE ? SPIKING_EARLY : SPIKING) * test.expected &&
        surprise >= LEAST_SURPRISE;
    return test;
}
