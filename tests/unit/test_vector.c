/* The searches of a vector, against plain loops. */
#include "kindred/base/random.h"
#include "kindred/linalg/vector.h"
#include "support/unit.h"

enum { LONGEST = 100, TRIALS = 50 };

TEST(the_first_of_equal_extremes_is_found_at_any_length) {
    Random random = random_stream(1, 0);
    for (size_t count = 1; count <= LONGEST; count++)
        for (size_t trial = 0; trial < TRIALS; trial++) {
            float values[LONGEST];
            size_t least = 0, greatest = 0;
            for (size_t i = 0; i < count; i++) {
                values[i] = (float)random_below(&random, count) - (float)trial;
                least = values[i] < values[least] ? i : least;
                greatest = values[i] > values[greatest] ? i : greatest;
            }
            assert_int_equal(vector_least_index(values, count), least);
            assert_int_equal(vector_greatest_index(values, count), greatest);
            assert_true(vector_least(values, count) == values[least]);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_of_equal_extremes_is_found_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
