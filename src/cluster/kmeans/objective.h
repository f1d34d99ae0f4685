/* With S a cluster's sum and n its size, the sum of squared distances to the centres is the rows' squared
 * norms less what the clusters explain: |S|^2 / n by distance, and 2 |S| - n by angle. A move's exact effect
 * therefore takes two dot products. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Not fmax(), which is a call. */
static inline double root_of(double square) {
    return square > 0 ? sqrt(square) : 0;
}

static inline double explained_ss(bool angular, double square, double size) {
    if (angular)
        return 2 * root_of(square) - size;
    return size > 0 ? square / size : 0;
}

/* The change as |S|^2 changes by `step` and the size by `sign`, written so that nothing large cancels. */
static inline double explained_ss_change(bool angular, double square, double size, double step, double sign) {
    if (!angular)
        return (step - sign * square / size) / (size + sign);
    double norms = root_of(square + step) + root_of(square);
    return (norms > 0 ? 2 * step / norms : 0) - sign;
}

/* With sums in double precision, a gain below this share of the row's squared norm may be rounding. */
static const double GAIN_NOISE = 1e-13;
