/* Eight floats. Topics are few, so sixteen lanes would mostly carry padding; and the shuffles below are
 * single instructions from AVX2 on. Vectors are passed only to functions that are always inlined. */
#pragma once

#include "kindred/base/kernel.h"

#include <stdint.h>

enum { FLOAT8_LANES = 8 };

typedef float Float8 __attribute__((vector_size(FLOAT8_LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t Float8Bits __attribute__((vector_size(FLOAT8_LANES * sizeof(float)), aligned(4), may_alias));

static inline size_t float8_count(size_t count) {
    return (count + FLOAT8_LANES - 1) / FLOAT8_LANES;
}

KERNEL_INLINE float float8_sum(Float8 a) {
    a += __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3);
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5);
    return a[0] + a[1];
}

KERNEL_INLINE Float8 float8_add_pairs(Float8 a, Float8 b) {
    return __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
           __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

/* Lane i is the sum of vectors[i]: a third of the work of eight separate sums. */
KERNEL_INLINE Float8 float8_sums(const Float8 vectors[FLOAT8_LANES]) {
    Float8 a =
        float8_add_pairs(float8_add_pairs(vectors[0], vectors[1]), float8_add_pairs(vectors[2], vectors[3]));
    Float8 b =
        float8_add_pairs(float8_add_pairs(vectors[4], vectors[5]), float8_add_pairs(vectors[6], vectors[7]));
    return __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11) +
           __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* The natural logarithm, to float precision; finite at zero. The mantissa is taken to within a factor of
 * sqrt 2 of 1, where the series of artanh is short. */
KERNEL_INLINE Float8 float8_log(Float8 a) {
    const int32_t root_half_bits = 0x3f3504f3, mantissa_bits = 23;
    Float8Bits offset = (Float8Bits)a - root_half_bits;
    Float8 mantissa = (Float8)((offset & ((1 << mantissa_bits) - 1)) + root_half_bits);
    Float8 s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
    Float8 series = s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7))));
    return series + __builtin_convertvector(offset >> mantissa_bits, Float8) * 0.69314718F;
}

/* For positive `a` and `exponent` up to 1, to about four digits. */
KERNEL_INLINE Float8 float8_power(Float8 a, float exponent) {
    const int32_t bias = 127, mantissa_bits = 23;
    Float8 biased = float8_log(a) * (exponent / 0.69314718F) + (float)bias;
    Float8Bits whole = __builtin_convertvector(biased + 0.5F, Float8Bits);
    Float8 x = (biased - __builtin_convertvector(whole, Float8)) * 0.69314718F;
    return (Float8)(whole << mantissa_bits) *
           (1 + x * (1 + x * (1.0F / 2 + x * (1.0F / 6 + x * (1.0F / 24)))));
}
