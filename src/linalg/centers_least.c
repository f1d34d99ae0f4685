/* The least distance in each line of a block, and where it is. */
#include "kindred/base/kernel.h"
#include "kindred/linalg/centers.h"

/* Floats that are not negative are in the order of their bits, and integers' minima vectorise best. */
typedef uint32_t Bits __attribute__((may_alias));

KERNEL_INLINE uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

KERNEL_INLINE void fold_pairs(const Bits *restrict pairs, size_t count, Bits *restrict least) {
    for (size_t i = 0; i < count; i++)
        least[i] = lesser(pairs[2 * i], pairs[2 * i + 1]);
}

/* The least of each of lanes[count][LANE_COUNT], which are used up. Folding all the rows together keeps every
 * lane busy, where folding one row leaves more idle at each step. */
KERNEL_INLINE void fold_lanes(Bits *lanes, size_t count, Bits *least) {
    _Alignas(64) Bits halves[CENTERS_BLOCK * LANE_COUNT / 2];
    fold_pairs(lanes, count * LANE_COUNT / 2, halves);
    fold_pairs(halves, count * LANE_COUNT / 4, lanes);
    fold_pairs(lanes, count * LANE_COUNT / 8, halves);
    fold_pairs(halves, count, least);
}

/* Each lane's least value in the line or, if `placing`, its first place that holds `bits`. */
KERNEL_INLINE void least_by_lane(const Bits *line, uint32_t stride, bool placing, uint32_t bits,
                                 uint32_t at_most, Bits *lanes) {
    uint32_t least[LANE_COUNT];
#pragma omp simd
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        least[lane] = at_most;
    for (uint32_t first = 0; first < stride; first += LANE_COUNT, line += LANE_COUNT) {
#pragma omp simd
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            least[lane] =
                lesser(least[lane], placing ? (first + lane) | -(uint32_t)(line[lane] != bits) : line[lane]);
    }
#pragma omp simd
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        lanes[lane] = least[lane];
}

KERNEL void centers_least(const Centers *centers, const float *distances, size_t count, float *least,
                          int32_t *nearest) {
    uint32_t stride = (uint32_t)centers->stride, last = (uint32_t)centers->count - 1;
    const Bits *lines = (const Bits *)distances;
    Bits *least_bits = (Bits *)least;
    _Alignas(64) Bits lanes[CENTERS_BLOCK * LANE_COUNT];
    for (size_t i = 0; i < count; i++)
        least_by_lane(lines + i * stride, stride, false, 0, UINT32_MAX, lanes + i * LANE_COUNT);
    fold_lanes(lanes, count, least_bits);
    if (!nearest)
        return;
    for (size_t i = 0; i < count; i++)
        least_by_lane(lines + i * stride, stride, true, least_bits[i], last, lanes + i * LANE_COUNT);
    fold_lanes(lanes, count, (Bits *)nearest);
}
