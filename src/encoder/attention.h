/* Self-attention within one text, in floats. */
#pragma once

#include "config.h"
#include "kindred/base/kernel.h"

/* It reads this many rows past a text's end, and ignores what it finds there. */
enum { ATTENTION_SPARE_ROWS = 8 };

static inline size_t attention_scratch_floats(const EncoderConfig *config, size_t pieces) {
    return (config->width + pieces + ATTENTION_SPARE_ROWS) * LANE_COUNT;
}

/* From each piece's query, key and value, projections[pieces][3][width], sets contexts[pieces][width]. */
void attend(const EncoderConfig *config, const float *projections, size_t pieces, float *scratch,
            float *contexts);
