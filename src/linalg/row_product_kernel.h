/* The inside of row_times_table(), for kernels that call it for many short rows. */
#pragma once

#include "kindred/base/kernel.h"
#include "kindred/linalg/row_product.h"

enum { WIDEST_STRIP = 4 };

KERNEL_INLINE void add_strip(float sums[][LANE_COUNT], size_t strip, float weight, const float *line) {
#pragma GCC unroll 4
    for (size_t i = 0; i < strip; i++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sums[i][lane] += weight * line[i * LANE_COUNT + lane];
}

/* `strip` is a constant, so the sums stay in registers. Two sets of them hide an addition's latency.
 * Unless `ahead` is 0, the table's rows are fetched so many entries early, past the end of these. */
KERNEL_INLINE float product_strip(Entries entries, const float *table, size_t width, size_t strip,
                                  size_t ahead, float *sum) {
    float even[WIDEST_STRIP][LANE_COUNT], odd[WIDEST_STRIP][LANE_COUNT], norm = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < strip; i++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            even[i][lane] = odd[i][lane] = 0;
    size_t entry = 0;
    for (; entry + 1 < entries.count; entry += 2) {
        float a = entries.values[entry], b = entries.values[entry + 1];
        if (ahead) {
            __builtin_prefetch(table + entries.indices[entry + ahead] * width);
            __builtin_prefetch(table + entries.indices[entry + ahead + 1] * width);
        }
        add_strip(even, strip, a, table + entry_column(entries, entry) * width);
        add_strip(odd, strip, b, table + entry_column(entries, entry + 1) * width);
        norm += a * a + b * b;
    }
    if (entry < entries.count) {
        add_strip(even, strip, entries.values[entry], table + entry_column(entries, entry) * width);
        norm += entries.values[entry] * entries.values[entry];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < strip; i++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sum[i * LANE_COUNT + lane] = even[i][lane] + odd[i][lane];
    return norm;
}

/* Fills the whole vectors of sum[width]. Returns the row's squared norm, since the end of a loop of its own
 * would be mispredicted; it costs nothing if unused. */
KERNEL_INLINE float product_lanes(Entries entries, const float *table, size_t width, float *sum) {
    size_t done = 0;
    float norm = 0;
    for (; width - done >= WIDEST_STRIP * LANE_COUNT; done += WIDEST_STRIP * LANE_COUNT)
        norm = product_strip(entries, table + done, width, WIDEST_STRIP, 0, sum + done);
    size_t strip = (width - done) / LANE_COUNT;
    if (strip == 3)
        return product_strip(entries, table + done, width, 3, 0, sum + done);
    if (strip == 2)
        return product_strip(entries, table + done, width, 2, 0, sum + done);
    return strip == 1 ? product_strip(entries, table + done, width, 1, 0, sum + done) : norm;
}
