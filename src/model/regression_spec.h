/* What a regression is asked to do: read from the request, and again from its job. */
#pragma once

#include "kindred/model/model.h"

typedef struct {
    const char *target;
    int64_t seed;
    int baseline;
    Str positive; /* the class, as a dataset writes it; absent for a linear regression */
} RegressionSpec;

Status regression_spec_read(Arena *arena, const Corpus *corpus, const cJSON *body, RegressionSpec *spec);
