#include "kindred/analysis/census.h"
#include "kindred/base/random.h"
#include "support/unit.h"

enum { HOUR = 3600000, DAY = 24 * HOUR, CLUSTERS = 4, DOCUMENTS = 600, ABSENT = -2 };

static const int64_t NOW = INT64_C(1700000000000);

static void change_at_random(Census *census, Random *random, int32_t *cluster, int64_t *time) {
    int32_t next = (int32_t)random_below(random, CLUSTERS + 2) + ABSENT;
    if (*cluster == ABSENT && next != ABSENT) {
        *time = (int64_t)random_below(random, 100) - 50;
        census_add(census, next, *time);
    } else if (next != ABSENT) {
        census_move(census, *cluster, next, *time);
    } else if (*cluster != ABSENT) {
        census_remove(census, *cluster, *time);
    }
    *cluster = next;
}

TEST(counts_agree_with_counting_one_by_one) {
    SCOPED(census_free) Census census = {0};
    Random random = random_stream(0, 0);
    int32_t clusters[DOCUMENTS];
    int64_t times[DOCUMENTS] = {0};
    for (size_t i = 0; i < DOCUMENTS; i++)
        clusters[i] = ABSENT;
    for (size_t round = 0; round < 200; round++) {
        for (size_t changes = random_below(&random, 150); changes > 0; changes--) {
            size_t i = random_below(&random, DOCUMENTS);
            change_at_random(&census, &random, &clusters[i], &times[i]);
        }
        assert_ok(census_settle(&census));
        TimeSpan span = {(int64_t)random_below(&random, 80) - 60, (int64_t)random_below(&random, 80) - 20};
        size_t all = 0;
        for (int32_t cluster = -1; cluster < CLUSTERS; cluster++) {
            size_t count = 0;
            for (size_t i = 0; i < DOCUMENTS; i++)
                count += clusters[i] == cluster && span_holds(span, times[i]);
            assert_int_equal(series_count(census_series(&census, cluster), span), count);
            all += count;
        }
        assert_int_equal(series_count(&census.all, span), all);
    }
}

static void add_evenly(Census *census, int32_t cluster, size_t count, int64_t from, int64_t length) {
    for (size_t i = 0; i < count; i++)
        census_add(census, cluster, from + length * (int64_t)i / (int64_t)count);
    assert_ok(census_settle(census));
}

static int64_t frontier(const Census *census) {
    return series_frontier(&census->all, 7 * (int64_t)DAY, NOW);
}

TEST(the_frontier_follows_the_bulk_and_not_strays) {
    SCOPED(census_free) Census census = {0};
    int64_t start = NOW - 400 * (int64_t)DAY;
    add_evenly(&census, 0, 1, start, 0);
    assert_int_equal(frontier(&census), start);
    add_evenly(&census, 0, 240, start, DAY);
    add_evenly(&census, 0, 1, start + DAY + HOUR, 0);
    add_evenly(&census, 0, 3, start + 30 * (int64_t)DAY, 0);
    add_evenly(&census, 0, 12, start + 100 * (int64_t)DAY, 240 * (int64_t)DAY);
    add_evenly(&census, 0, 50, NOW + 9000 * (int64_t)DAY, 0);
    assert_int_equal(frontier(&census), start + DAY + HOUR);
    add_evenly(&census, 0, 10, NOW, 0);
    assert_int_equal(frontier(&census), NOW);
}

TEST(a_thin_stream_is_followed_to_its_end) {
    SCOPED(census_free) Census census = {0};
    add_evenly(&census, 0, 20, NOW - 200 * (int64_t)DAY, 200 * (int64_t)DAY);
    assert_int_equal(frontier(&census), NOW - 10 * (int64_t)DAY);
}

/* After a day of 10 an hour, among 40 of others. */
static Surge surge_of(size_t own, size_t others) {
    SCOPED(census_free) Census census = {0};
    add_evenly(&census, 0, 240, 0, DAY);
    add_evenly(&census, 1, 960, 0, DAY);
    add_evenly(&census, 0, own, DAY, HOUR);
    add_evenly(&census, 1, others, DAY, HOUR);
    return census_surge(&census, 0, 0, (TimeSpan){DAY, DAY + HOUR});
}

TEST(a_spike_beats_both_its_own_rate_and_its_share) {
    assert_true(surge_of(60, 40).spikes);
    assert_near(surge_of(60, 40).expected, 10, 1e-9);
    assert_false(surge_of(60, 240).raised);
    assert_false(surge_of(12, 0).raised);
    assert_true(surge_of(25, 40).raised);
    assert_false(surge_of(25, 40).spikes);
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
