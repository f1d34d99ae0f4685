/* Each lane holds one query, so that the softmax needs no sums across lanes. */
#include "attention.h"

#include "kindred/base/numbers.h"

#include <math.h>

typedef float Lanes[LANE_COUNT];

/* out[r] = the sum over k < depth of matrix[r * row_step + k * depth_step] * in[k], in whole tiles of rows.
 */
KERNEL_INLINE void multiply_in_tiles(size_t tile, const float *matrix, size_t rows, size_t row_step,
                                     size_t depth, size_t depth_step, Lanes *in, Lanes *out) {
    for (size_t first = 0; first < rows; first += tile) {
        Lanes sums[ATTENTION_SPARE_ROWS] = {0};
        for (size_t k = 0; k < depth; k++) {
#pragma GCC unroll 8
            for (size_t r = 0; r < tile; r++) {
                float factor = matrix[(first + r) * row_step + k * depth_step];
#pragma omp simd
                for (size_t lane = 0; lane < LANE_COUNT; lane++)
                    sums[r][lane] += factor * in[k][lane];
            }
        }
#pragma GCC unroll 8
        for (size_t r = 0; r < tile; r++)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                out[first + r][lane] = sums[r][lane];
    }
}

KERNEL_INLINE void multiply(const float *matrix, size_t rows, size_t row_step, size_t depth,
                            size_t depth_step, Lanes *in, Lanes *out) {
    if (LANES_FIT_A_REGISTER)
        multiply_in_tiles(ATTENTION_SPARE_ROWS, matrix, rows, row_step, depth, depth_step, in, out);
    else
        multiply_in_tiles(ATTENTION_SPARE_ROWS / 2, matrix, rows, row_step, depth, depth_step, in, out);
}

/* For x <= 0, to five digits: the Taylor series for x's fraction, times a float made from its whole part. */
KERNEL_INLINE float power_of_two(float x) {
    x = x > -60 ? x : -60;
    /* Adding this rounds x, and leaves the exponent in the lowest bits. GCC does not vectorise a cast here.
     */
    const float rounder = 0x1.8p23F + 127;
    union {
        float value;
        uint32_t bits;
    } power = {x + rounder};
    float y = (x - (power.value - rounder)) * (float)M_LN2;
    power.bits <<= 23;
    return power.value * (1 + y * (1 + y * (1.F / 2 + y * (1.F / 6 + y * (1.F / 24 + y * (1.F / 120))))));
}

/* A softmax in base 2, but for its last step: multiplying by `shares`. */
KERNEL_INLINE void exponentiate(Lanes *scores, size_t count, float *shares) {
    Lanes greatest, sums = {0};
    memcpy(greatest, scores[0], sizeof greatest);
    for (size_t key = 1; key < count; key++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            greatest[lane] = scores[key][lane] > greatest[lane] ? scores[key][lane] : greatest[lane];
    for (size_t key = 0; key < count; key++) {
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            scores[key][lane] = power_of_two(scores[key][lane] - greatest[lane]);
            sums[lane] += scores[key][lane];
        }
    }
#pragma omp simd
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        shares[lane] = 1 / sums[lane];
}

KERNEL void attend(const EncoderConfig *config, const float *projections, size_t pieces, float *scratch,
                   float *contexts) {
    size_t width = config->width, head_width = width / config->heads, stride = 3 * width;
    float scale = (float)M_LOG2E / sqrtf((float)head_width);
    /* The queries, and then their contexts. */
    Lanes *columns = (Lanes *)scratch, *scores = columns + head_width + ATTENTION_SPARE_ROWS, shares;
    for (size_t head = 0; head < width; head += head_width) {
        const float *queries = projections + head, *keys = queries + width, *values = keys + width;
        for (size_t first = 0; first < pieces; first += LANE_COUNT) {
            size_t lanes = min_size(LANE_COUNT, pieces - first);
            memset(columns, 0, head_width * sizeof *columns);
            for (size_t lane = 0; lane < lanes; lane++)
                for (size_t c = 0; c < head_width; c++)
                    columns[c][lane] = scale * queries[(first + lane) * stride + c];
            multiply(keys, pieces, stride, head_width, 1, columns, scores);
            exponentiate(scores, pieces, shares);
            multiply(values, head_width, 1, pieces, stride, scores, columns);
            for (size_t lane = 0; lane < lanes; lane++)
                for (size_t c = 0; c < head_width; c++)
                    contexts[(first + lane) * width + head + c] = shares[lane] * columns[c][lane];
        }
    }
}
