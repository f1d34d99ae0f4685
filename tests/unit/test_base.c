#include "kindred/base/bundle.h"
#include "kindred/base/interner.h"
#include "kindred/base/option.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

TEST(allocation_sizes_are_overflow_checked) {
    SCOPED(arena_free) Arena arena = {0};
    double *values;
    assert_fails(ALLOC(&arena, values, SIZE_MAX / 4), "out_of_memory");
}

TEST(errors_stay_valid_utf8) {
    (void)FAIL(STATUS_INVALID, "bad", "a\xff%.2s", "\xe2\x82\xac");
    assert_string_equal(error_last()->detail, "a??");
}

TEST(interner_numbers_strings_in_order_of_arrival) {
    SCOPED(interner_free) Interner interner = {0};
    for (uint32_t i = 0; i < 6000; i++) {
        char name[16];
        uint32_t id;
        snprintf(name, sizeof name, "w%u", i % 3000);
        assert_ok(interner_add(&interner, str_from(name), &id));
        assert_int_equal(id, i % 3000);
    }
    assert_int_equal(interner_find(&interner, STR("w17")), 17);
    assert_int_equal(interner_find(&interner, STR("w3000")), INTERNER_ABSENT);
}

TEST(sorting_is_ordered_and_stable) {
    enum { COUNT = 5000 };
    static float values[COUNT];
    static uint32_t order[COUNT];
    Random random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (float)round(random_normal(&random) * 100) / 8;
    assert_ok(sort_descending(values, COUNT, order));
    for (size_t i = 1; i < COUNT; i++) {
        float before = values[order[i - 1]], after = values[order[i]];
        assert_true(before > after || (before == after && order[i - 1] < order[i]));
    }
}

TEST(grouping_puts_the_unlabelled_last) {
    SCOPED(arena_free) Arena arena = {0};
    Grouping grouping;
    assert_ok(group_by_label(&arena, (int32_t[]){1, -1, 0, 1}, 4, 2, &grouping));
    assert_memory_equal(grouping.members, ((uint32_t[]){2, 0, 3, 1}), 4 * sizeof(uint32_t));
    assert_memory_equal(grouping.starts, ((size_t[]){0, 1, 3, 4}), 4 * sizeof(size_t));
}

typedef struct {
    Run run;
    atomic_size_t total;
} Sum;

static Status add_indices(void *context, Chunk chunk) {
    Sum *sum = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        sum->total += i;
    return chunk.worker < run_threads(&sum->run) ? STATUS_OK : STATUS_INTERNAL;
}

static Status add_nested(void *context, Chunk chunk) {
    Sum *sum = context;
    if (chunk.index >= 20)
        return FAIL(STATUS_INVALID, "late", "%zu", chunk.index);
    return parallel_for(&sum->run, 1000, 7, add_indices, sum);
}

TEST(loops_nest_fail_and_cancel) {
    RunControl control = {0};
    Sum sum = {.run = {.control = &control}};
    assert_ok(pool_create(4, &sum.run.pool));
    assert_ok(parallel_for(&sum.run, 20, 1, add_nested, &sum));
    assert_int_equal(sum.total, 20 * 999 * 1000 / 2);
    assert_fails(parallel_for(&sum.run, 40, 1, add_nested, &sum), "late");
    assert_string_equal(error_last()->detail, "20");
    control.cancelled = true;
    assert_fails(parallel_for(&sum.run, 20, 1, add_nested, &sum), "cancelled");
    pool_destroy(sum.run.pool);
}

typedef struct {
    int64_t restarts;
    TextList words;
} Values;

TEST(options_name_their_range) {
    const Option table[] = {
        {"restarts", OPTION_INTEGER, offsetof(Values, restarts), "3", "", .min = 1, .max = 9},
        {"words", OPTION_LIST, offsetof(Values, words), NULL, ""},
        {0},
    };
    SCOPED(arena_free) Arena arena = {0};
    Values values = {0};
    assert_ok(options_reset(&arena, table, &values));
    assert_int_equal(values.restarts, 3);
    assert_false(option_is_set(&table[1], &values));
    assert_ok(option_parse(&arena, &table[1], "a,b c", &values));
    assert_int_equal(values.words.count, 2);
    assert_fails(option_parse(&arena, table, "2.5", &values), "invalid_option");
    assert_string_equal(error_last()->detail, "`restarts` must be a whole number from 1 to 9, not `2.5`.");
}

TEST(bundles_check_shapes) {
    SCOPED(arena_free) Arena arena = {0};
    Bundle bundle = {.arena = &arena};
    Str *strings;
    assert_ok(bundle_put_strings(&bundle, "words", (Str[]){STR("a"), STR(""), STR("b\0c")}, 3));
    assert_ok(bundle_get_strings(&bundle, "words", &arena, 3, &strings));
    assert_true(str_equal(strings[2], STR("b\0c")));
    assert_fails(bundle_get_strings(&bundle, "words", &arena, 2, &strings), "damaged");
}

TEST(strings_in_bulk_are_numbered_and_sorted_as_one_by_one) {
    enum { COUNT = 5001, LONGEST = 12 };
    static char bytes[COUNT][LONGEST];
    static Str texts[COUNT], sorted[COUNT];
    static uint32_t ids[COUNT];
    Random random = random_stream(2, 0);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t at = 0; at < LONGEST; at++)
            bytes[i][at] = random_below(&random, 2) ? '\0' : '\xe9';
        sorted[i] = texts[i] = (Str){bytes[i], random_below(&random, LONGEST + 1)};
    }
    SCOPED(interner_free) Interner bulk = {0};
    SCOPED(interner_free) Interner single = {0};
    interner_find_many(&bulk, texts, 1, ids);
    assert_int_equal(ids[0], INTERNER_ABSENT);
    assert_ok(interner_add_many(&bulk, texts, COUNT / 2, ids));
    for (size_t i = 0; i < COUNT / 2; i++) {
        uint32_t id;
        assert_ok(interner_add(&single, texts[i], &id));
        assert_int_equal(ids[i], id);
    }
    interner_find_many(&bulk, texts, COUNT, ids);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(ids[i], interner_find(&single, texts[i]));

    assert_ok(str_sort_items(sorted, COUNT, sizeof *sorted));
    qsort(texts, COUNT, sizeof *texts, str_compare_items);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(str_equal(sorted[i], texts[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocation_sizes_are_overflow_checked),
        cmocka_unit_test(errors_stay_valid_utf8),
        cmocka_unit_test(interner_numbers_strings_in_order_of_arrival),
        cmocka_unit_test(sorting_is_ordered_and_stable),
        cmocka_unit_test(grouping_puts_the_unlabelled_last),
        cmocka_unit_test(loops_nest_fail_and_cancel),
        cmocka_unit_test(options_name_their_range),
        cmocka_unit_test(bundles_check_shapes),
        cmocka_unit_test(strings_in_bulk_are_numbered_and_sorted_as_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
