/* What a request for a regression asks for. */
#pragma once

#include "kindred/service/service.h"

typedef struct {
    const char *target;
    int64_t seed;
    int baseline;
    Str positive; /* the class to explain; absent for a numeric target */
} RegressionSpec;

Status regression_spec_read(Arena *arena, const Corpus *corpus, const cJSON *body, RegressionSpec *spec);
