#include "kindred/base/random.h"

#include "kindred/base/clock.h"
#include "monitor/stream_statistics.h"
#include "support/unit.h"

enum { CLUSTERS = 4, DOCUMENTS = 600, ABSENT = -2 };

static const int64_t NOW = INT64_C(1700000000000);

static void change_at_random(TimeIndex *by_time, Random *random, int32_t *cluster, int64_t *time) {
    int32_t next = (int32_t)random_below(random, CLUSTERS + 2) + ABSENT;
    if (*cluster == ABSENT && next != ABSENT) {
        *time = (int64_t)random_below(random, 100) - 50;
        time_index_add(by_time, next, *time);
    } else if (next != ABSENT) {
        time_index_move(by_time, *cluster, next, *time);
    } else if (*cluster != ABSENT) {
        time_index_remove(by_time, *cluster, *time);
    }
    *cluster = next;
}

TEST(counts_agree_with_counting_one_by_one) {
    SCOPED(time_index_free) TimeIndex by_time = {0};
    Random random = random_stream(0, 0);
    int32_t clusters[DOCUMENTS];
    int64_t times[DOCUMENTS] = {0};
    for (size_t i = 0; i < DOCUMENTS; i++)
        clusters[i] = ABSENT;
    for (size_t round = 0; round < 200; round++) {
        for (size_t changes = random_below(&random, 150); changes > 0; changes--) {
            size_t i = random_below(&random, DOCUMENTS);
            change_at_random(&by_time, &random, &clusters[i], &times[i]);
        }
        assert_ok(time_index_settle(&by_time));
        TimeSpan span = {(int64_t)random_below(&random, 80) - 60, (int64_t)random_below(&random, 80) - 20};
        size_t all = 0;
        for (int32_t cluster = -1; cluster < CLUSTERS; cluster++) {
            size_t count = 0;
            for (size_t i = 0; i < DOCUMENTS; i++)
                count += clusters[i] == cluster && span_holds(span, times[i]);
            assert_int_equal(series_count(time_index_series(&by_time, cluster), span), count);
            all += count;
        }
        assert_int_equal(series_count(&by_time.all, span), all);
    }
}

static void add_evenly(TimeIndex *by_time, int32_t cluster, size_t count, int64_t from, int64_t length) {
    for (size_t i = 0; i < count; i++)
        time_index_add(by_time, cluster, from + length * (int64_t)i / (int64_t)count);
    assert_ok(time_index_settle(by_time));
}

static int64_t frontier(const TimeIndex *by_time) {
    return series_frontier(&by_time->all, 7 * (int64_t)DAY, NOW);
}

TEST(the_frontier_follows_the_bulk_and_not_strays) {
    SCOPED(time_index_free) TimeIndex by_time = {0};
    int64_t start = NOW - 400 * (int64_t)DAY;
    add_evenly(&by_time, 0, 1, start, 0);
    assert_int_equal(frontier(&by_time), start);
    add_evenly(&by_time, 0, 240, start, DAY);
    add_evenly(&by_time, 0, 1, start + DAY + HOUR, 0);
    add_evenly(&by_time, 0, 3, start + 30 * (int64_t)DAY, 0);
    add_evenly(&by_time, 0, 12, start + 100 * (int64_t)DAY, 240 * (int64_t)DAY);
    add_evenly(&by_time, 0, 50, NOW + 9000 * (int64_t)DAY, 0);
    assert_int_equal(frontier(&by_time), start + DAY + HOUR);
    add_evenly(&by_time, 0, 10, NOW, 0);
    assert_int_equal(frontier(&by_time), NOW);
}

TEST(a_thin_stream_is_followed_to_its_end) {
    SCOPED(time_index_free) TimeIndex by_time = {0};
    add_evenly(&by_time, 0, 20, NOW - 200 * (int64_t)DAY, 200 * (int64_t)DAY);
    assert_int_equal(frontier(&by_time), NOW - 10 * (int64_t)DAY);
}

/* After a day of 10 an hour, among 40 of others. */
static SpikeTest surge_of(size_t own, size_t others) {
    SCOPED(time_index_free) TimeIndex by_time = {0};
    add_evenly(&by_time, 0, 240, 0, DAY);
    add_evenly(&by_time, 1, 960, 0, DAY);
    add_evenly(&by_time, 0, own, DAY, HOUR);
    add_evenly(&by_time, 1, others, DAY, HOUR);
    return spike_test(&by_time, 0, 0, HOUR, (TimeSpan){DAY, DAY + HOUR});
}

TEST(a_spike_beats_both_its_own_rate_and_its_share) {
    assert_true(surge_of(60, 40).surprise > 20);
    assert_near(surge_of(60, 40).expected, 10, 0.1);
    assert_true(surge_of(60, 240).surprise < 4);
    assert_true(surge_of(12, 0).surprise < 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_agree_with_counting_one_by_one),
        cmocka_unit_test(the_frontier_follows_the_bulk_and_not_strays),
        cmocka_unit_test(a_thin_stream_is_followed_to_its_end),
        cmocka_unit_test(a_spike_beats_both_its_own_rate_and_its_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
