/* Whether some rows crowd together in the stream: a scan statistic (Kulldorff, 1997) over their ranks in
 * time, which the daily rhythm does not move. */
#include "tracking_steps.h"

#include "kindred/base/sort.h"

/* A burst has at least one in four of the rows, at four times the rate of the others. */
enum { LEAST_ONE_IN = 4, LEAST_RISE = 4 };

/* The scan tries about this many places for each end of a span. */
enum { MOST_BOUNDS = 48 };

/* By chance, less than once in a hundred thousand groups. */
static const double LEAST_EVIDENCE = 14;

/* The likeness from which a burst is more of an old theme. It falls, as far as the second, with the share of
 * the time that the other theme has, because any large theme has offshoots with words of their own. */
static const float ALIKE = 0.6F, ALIKE_IF_OFFSHOOT = 0.2F;

static double log_likelihood(double hits, double trials) {
    return hits > 0 && hits < trials ? hits * log(hits / trials) + (trials - hits) * log1p(-hits / trials)
                                     : 0;
}

Burst burst_find(uint32_t *ranks, size_t count, size_t population, bool ongoing) {
    qsort(ranks, count, sizeof *ranks, compare_uint32);
    Burst best = {0};
    size_t stride = count / MOST_BOUNDS + 1, most_outside = count - count / LEAST_ONE_IN;
    double all = (double)population, hits = (double)count, even = log_likelihood(hits, all);
    for (size_t first = 0; first < most_outside; first += stride)
        for (size_t left = 0; first + left < most_outside && !(ongoing && left); left += stride) {
            uint32_t end = ongoing ? (uint32_t)population : ranks[count - 1 - left] + 1;
            double span = end - ranks[first], outside = (double)(first + left), inside = hits - outside;
            if (inside * (all - span) <= LEAST_RISE * outside * span)
                continue;
            double evidence = log_likelihood(inside, span) + log_likelihood(outside, all - span) - even;
            if (evidence > best.evidence)
                best = (Burst){evidence, ranks[first], end};
        }
    return best;
}

Status burst_test(const Partition *partition, const int32_t *labels, int32_t label, bool ongoing,
                  Burst *burst, bool *is_burst) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *ranks;
    size_t count = 0;
    TRY(ALLOC(&scratch, ranks, partition->rows));
    for (size_t row = 0; row < partition->rows; row++)
        if (labels[row] == label && is_live(partition, row))
            ranks[count++] = partition->ranks[row];
    *burst = burst_find(ranks, count, partition->live, ongoing);
    *is_burst = burst->evidence >= LEAST_EVIDENCE;
    return STATUS_OK;
}

Status burst_find_kin(const Partition *partition, const Profiles *profiles, const int32_t *labels,
                      size_t group, Burst burst, Kin *kin) {
    SCOPED(arena_free) Arena scratch = {0};
    float *likenesses, *during;
    TRY(profiles_compare(&scratch, profiles, group, &likenesses));
    TRY(ALLOC(&scratch, during, profiles->sums.k));
    for (size_t row = 0; row < partition->rows; row++)
        if (labels[row] >= 0 && is_live(partition, row) && partition->ranks[row] >= burst.first &&
            partition->ranks[row] < burst.end)
            during[labels[row]]++;
    *kin = (Kin){0};
    for (size_t other = 0; other < profiles->sums.k; other++) {
        float share = during[group] / fmaxf(during[group] + during[other], 1);
        float nearness = likenesses[other] / fmaxf(ALIKE * share, ALIKE_IF_OFFSHOOT);
        *kin = nearness > kin->nearness ? (Kin){other, nearness} : *kin;
    }
    return STATUS_OK;
}
