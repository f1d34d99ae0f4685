/* Dense rows transposed in panels of sixteen, so that one vector holds one column of sixteen rows
 * and a kernel needs no sums across lanes. */
#pragma once

#include "kindred/base/kernel.h"
#include "kindred/linalg/matrix.h"

typedef struct {
    size_t rows, columns;
    float *values; /* [panel_count(rows)][columns][LANE_COUNT] */
} Panels;

static inline size_t panel_count(size_t rows) {
    return round_up_to_lanes(rows) / LANE_COUNT;
}

/* The row's first column; each next one is LANE_COUNT further on. */
static inline float *panels_row(const Panels *panels, size_t row) {
    return panels->values + row / LANE_COUNT * panels->columns * LANE_COUNT + row % LANE_COUNT;
}

/* Row p is row order[p] of the dense `matrix`, or row p if `order` is NULL. The last panel is filled up with
 * `padding`. */
Status panels_create(Arena *arena, const Matrix *matrix, const uint32_t *order, size_t rows, float padding,
                     Panels *panels);

KERNEL_INLINE void add_squared_differences(float *sums, const float *values, float point) {
#pragma omp simd
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        sums[lane] += (values[lane] - point) * (values[lane] - point);
}

/* Fills squared[LANE_COUNT] from differences, which unlike products lose nothing when points are close. */
KERNEL_INLINE void panel_squared_distances(const float *panel, const float *point, size_t columns,
                                           float *squared) {
    float a[LANE_COUNT] = {0}, b[LANE_COUNT] = {0}, c[LANE_COUNT] = {0}, d[LANE_COUNT] = {0};
    size_t column = 0;
    for (; column + 4 <= columns; column += 4) {
        add_squared_differences(a, panel + column * LANE_COUNT, point[column]);
        add_squared_differences(b, panel + (column + 1) * LANE_COUNT, point[column + 1]);
        add_squared_differences(c, panel + (column + 2) * LANE_COUNT, point[column + 2]);
        add_squared_differences(d, panel + (column + 3) * LANE_COUNT, point[column + 3]);
    }
    for (; column < columns; column++)
        add_squared_differences(a, panel + column * LANE_COUNT, point[column]);
#pragma omp simd
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        squared[lane] = (a[lane] + b[lane]) + (c[lane] + d[lane]);
}

/* Bit i is set if values[i] < bound. */
KERNEL_INLINE unsigned lanes_below(const float *values, float bound) {
    static const unsigned bits[LANE_COUNT] = {1,   2,   4,    8,    16,   32,   64,    128,
                                              256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    unsigned mask = 0;
#pragma omp simd reduction(| : mask)
    for (size_t i = 0; i < LANE_COUNT; i++)
        mask |= bits[i] & -(unsigned)(values[i] < bound);
    return mask;
}

/* Clears the lowest bit of a mask that is not empty, and returns its lane. */
static inline size_t take_lane(unsigned *mask) {
    size_t lane = (size_t)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return lane;
}
