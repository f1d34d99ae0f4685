/* cmocka, and the assertions that every unit test wants. */
#pragma once

#include "kindred/base/status.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The abort is never reached; it tells the static analyser that a failed test does not go on. */
#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != STATUS_OK) {                                                                           \
            fail_msg("%s: %s", error_last()->code, error_last()->detail);                                    \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

#define assert_fails(call, expected_code)                                                                    \
    do {                                                                                                     \
        assert_int_not_equal((call), STATUS_OK);                                                             \
        assert_string_equal(error_last()->code, (expected_code));                                            \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                             \
    do {                                                                                                     \
        double actual_ = (actual), expected_ = (expected);                                                   \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                                     \
            fail_msg("%s is %.10g, not %.10g", #actual, actual_, expected_);                                 \
    } while (0)

/* For the `main` of numerical tests, which are slow under ThreadSanitizer. It has nothing to find on one
 * thread, so it runs only those with "thread" in their names. */
static inline void spare_thread_sanitizer(void) {
#ifdef __SANITIZE_THREAD__
    cmocka_set_test_filter("*thread*");
#endif
}
