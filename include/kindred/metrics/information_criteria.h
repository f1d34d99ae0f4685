/* BIC and AICc; lower is better. `deviance` is a within SS, or -2 times a log likelihood. */
#pragma once

#include <math.h>
#include <stddef.h>

static inline double criterion_bic(double deviance, double parameters, size_t rows) {
    return deviance + parameters * log((double)rows);
}

static inline double criterion_aicc(double deviance, double parameters, size_t rows) {
    return deviance + 2 * parameters * (double)rows / fmax((double)rows - parameters - 1, 1);
}
