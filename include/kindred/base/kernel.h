/* Kernels are written once, as loops over lanes, and compiled for each generation of CPU. Keep sums in arrays
 * of floats: GCC holds a vector type that is wider than the CPU's registers in memory, at ten times the cost.
 */
#pragma once

#include <stddef.h>

/* ThreadSanitizer is not yet running when the loader picks a clone. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                           \
    !defined(__SANITIZE_ADDRESS__)
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#define LANES_FIT_A_REGISTER __builtin_cpu_supports("avx512f")
#else
#define KERNEL
#define LANES_FIT_A_REGISTER 0
#endif

/* For a kernel's helpers, so that they take on its instruction set. */
#define KERNEL_INLINE static inline __attribute__((always_inline))

enum { LANE_COUNT = 16 };

static inline size_t round_up_to_lanes(size_t count) {
    return (count + LANE_COUNT - 1) / LANE_COUNT * LANE_COUNT;
}
