/* For the scores, each lane holds one query, so that the softmax needs no sums across lanes. */
#include "attention.h"

#include "kindred/base/numbers.h"

#include <math.h>

typedef float Lanes[LANE_COUNT];

/* Factor (r, k) is values[r * row_step + k * depth_step]. */
typedef struct {
    const float *values;
    size_t rows, row_step, depth, depth_step;
} Factors;

/* out[r] = the sum over k of factor (r, k) times the lanes at in[k * in_step], in whole tiles of rows. */
KERNEL_INLINE void multiply_in_tiles(size_t tile, Factors factors, const float *in, size_t in_step,
                                     Lanes *out) {
    for (size_t first = 0; first < factors.rows; first += tile) {
        Lanes sums[ATTENTION_SPARE_ROWS] = {0};
        for (size_t k = 0; k < factors.depth; k++) {
#pragma GCC unroll 8
            for (size_t r = 0; r < tile; r++) {
                float factor = factors.values[(first + r) * factors.row_step + k * factors.depth_step];
#pragma omp simd
                for (size_t lane = 0; lane < LANE_COUNT; lane++)
                    sums[r][lane] += factor * in[k * in_step + lane];
            }
        }
#pragma GCC unroll 8
        for (size_t r = 0; r < tile; r++)
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                out[first + r][lane] = sums[r][lane];
    }
}

KERNEL_INLINE void multiply(Factors factors, const float *in, size_t in_step, Lanes *out) {
    if (LANES_FIT_A_REGISTER)
        multiply_in_tiles(ATTENTION_SPARE_ROWS, factors, in, in_step, out);
    else
        multiply_in_tiles(ATTENTION_SPARE_ROWS / 2, factors, in, in_step, out);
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

/* Here each lane holds one of the head's columns, so the contexts come out as rows. */
KERNEL_INLINE void mix_values(const EncoderConfig *config, Factors weights, const float *shares,
                              const float *values, float *restrict contexts) {
    size_t width = config->width, head_width = width / config->heads;
    Lanes mixed[LANE_COUNT];
    for (size_t column = 0; column < head_width; column += LANE_COUNT) {
        multiply(weights, values + column, 3 * width, mixed);
        for (size_t query = 0; query < weights.rows; query++) {
#pragma omp simd
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                mixed[query][lane] *= shares[query];
            float *context = contexts + query * width + column;
            if (head_width - column >= LANE_COUNT) /* a known size is one instruction */
                memcpy(context, mixed[query], sizeof(Lanes));
            else
                memcpy(context, mixed[query], (head_width - column) * sizeof *context);
        }
    }
}

KERNEL void attend(const EncoderConfig *config, const float *projections, size_t pieces, float *scratch,
                   float *contexts) {
    size_t width = config->width, head_width = width / config->heads, stride = 3 * width;
    float scale = (float)M_LOG2E / sqrtf((float)head_width);
    Lanes *queries = (Lanes *)scratch, *scores = queries + width, shares;
    for (size_t first = 0; first < pieces; first += LANE_COUNT) {
        size_t count = min_size(LANE_COUNT, pieces - first);
        const float *rows = projections + first * stride;
        memset(queries, 0, width * sizeof *queries);
        for (size_t lane = 0; lane < count; lane++)
            for (size_t column = 0; column < width; column++)
                queries[column][lane] = scale * rows[lane * stride + column];
        for (size_t head = 0; head < width; head += head_width) {
            const float *keys = projections + width + head, *values = keys + width;
            multiply((Factors){keys, pieces, stride, head_width, 1}, queries[head], LANE_COUNT, scores);
            exponentiate(scores, pieces, shares);
            mix_values(config, (Factors){scores[0], count, 1, pieces, LANE_COUNT}, shares, values,
                       contexts + first * width + head);
        }
    }
}
