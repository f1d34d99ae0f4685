#include "kindred/view/surprise.h"

#include "kindred/base/clock.h"

#include <math.h>

/* The volume just before a period says as much about the period's as this many of its own documents do. */
static const double FORECAST_DOCUMENTS = 20;

/* Volume also leaps for reasons that say nothing of a cluster, such as a feed that delivers by the hour. So
 * the forecast adds no more than this to the surprise of the cluster's share. */
static const double MOST_FORECAST_SURPRISE = 3;

/* A stream that is busier than this gives chance more tries, though they overlap. */
static const double QUIET_DOCUMENTS_AN_HOUR = 25;

/* In a busy stream even a slight drift in tone is beyond chance, so the negative share must rise by this
 * much, and hold this many documents. */
static const double LEAST_RISE = 0.2;
enum { LEAST_NEGATIVE = 6 };

/* Jeffreys' prior, added to counts. */
static const double HALF = 0.5;

/* The log likelihood ratio of a negative binomial count, whose mean was estimated from two other counts. */
static double surprise_of(double count, double expected, double own_before, double others_now) {
    double shape = 1 / (1 / own_before + 1 / others_now);
    return count > expected
               ? count * log(count / expected) - (count + shape) * log((count + shape) / (expected + shape))
               : 0;
}

static double length_of(TimeSpan span) {
    return (double)(span.to - span.from);
}

double busy_stream_allowance(size_t documents, TimeSpan span) {
    return log(fmax(1, (double)documents * HOUR / length_of(span) / QUIET_DOCUMENTS_AN_HOUR)) / 2;
}

SpikeTest spike_test(const TimeIndex *by_time, int32_t cluster, int64_t since, int64_t lately,
                     TimeSpan period) {
    const Series *series = time_index_series(by_time, cluster), *all = &by_time->all;
    TimeSpan past = {since, period.from}, recent = {period.from - lately, period.from};
    size_t count = series_count(series, period), earlier = series_count(series, past);
    double before = (double)earlier + HALF, others = (double)(series_count(all, period) - count);
    double odds = before / ((double)(series_count(all, past) - earlier) + HALF);
    double forecast =
        (double)series_count(all, recent) * length_of(period) / length_of(recent) / (1 + odds) + HALF;
    double by_volume = odds * (others + FORECAST_DOCUMENTS) / (1 + FORECAST_DOCUMENTS / forecast);
    double expected = fmax(by_volume, before * length_of(period) / length_of(past));
    double by_share = surprise_of((double)count, odds * (others + HALF), before, others + HALF);
    double by_forecast = surprise_of((double)count, expected, before, others + FORECAST_DOCUMENTS);
    return (SpikeTest){count, expected,
                       fmin(by_forecast, by_share + MOST_FORECAST_SURPRISE) -
                           busy_stream_allowance(series_count(all, past), past)};
}

static double log_likelihood(Share share) {
    double whole = (double)share.whole, part = (double)share.part, rest = whole - part;
    return (part ? part * log(part / whole) : 0) + (rest ? rest * log(rest / whole) : 0);
}

double share_rise_surprise(Share before, Share now) {
    if (now.part * before.whole <= before.part * now.whole)
        return 0;
    return log_likelihood(before) + log_likelihood(now) -
           log_likelihood((Share){before.part + now.part, before.whole + now.whole});
}

double negative_turn_surprise(Share before, Share now) {
    if (!before.whole || now.part < LEAST_NEGATIVE ||
        (double)now.part < share_expected(before, now) + LEAST_RISE * (double)now.whole)
        return 0;
    return share_rise_surprise(before, now);
}
