/* Eight floats. Topics are few, so sixteen lanes would mostly carry padding; and the shuffles below are
 * single instructions from AVX2 on. Vectors are passed only to functions that are always inlined. */
#pragma once

#include "kindred/base/kernel.h"

#include <stdint.h>

enum { OCTET = 8 };

typedef float Octet __attribute__((vector_size(OCTET * sizeof(float)), aligned(4), may_alias));
typedef int32_t OctetBits __attribute__((vector_size(OCTET * sizeof(float)), aligned(4), may_alias));

static inline size_t octets_for(size_t count) {
    return (count + OCTET - 1) / OCTET;
}

KERNEL_INLINE float octet_sum(Octet a) {
    a += __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3);
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5);
    return a[0] + a[1];
}

KERNEL_INLINE Octet octet_add_pairs(Octet a, Octet b) {
    return __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
           __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

/* Lane i is the sum of octets[i]: a third of the work of eight separate sums. */
KERNEL_INLINE Octet octet_sums(const Octet octets[OCTET]) {
    Octet a = octet_add_pairs(octet_add_pairs(octets[0], octets[1]), octet_add_pairs(octets[2], octets[3]));
    Octet b = octet_add_pairs(octet_add_pairs(octets[4], octets[5]), octet_add_pairs(octets[6], octets[7]));
    return __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11) +
           __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* The natural logarithm, to float precision; finite at zero. The mantissa is taken to within a factor of
 * sqrt 2 of 1, where the series of artanh is short. */
KERNEL_INLINE Octet octet_log(Octet a) {
    const int32_t root_half_bits = 0x3f3504f3, mantissa_bits = 23;
    OctetBits offset = (OctetBits)a - root_half_bits;
    Octet mantissa = (Octet)((offset & ((1 << mantissa_bits) - 1)) + root_half_bits);
    Octet s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
    Octet series = s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7))));
    return series + __builtin_convertvector(offset >> mantissa_bits, Octet) * 0.69314718F;
}

/* For positive `a` and `exponent` up to 1, to about four digits. */
KERNEL_INLINE Octet octet_power(Octet a, float exponent) {
    const int32_t bias = 127, mantissa_bits = 23;
    Octet biased = octet_log(a) * (exponent / 0.69314718F) + (float)bias;
    OctetBits whole = __builtin_convertvector(biased + 0.5F, OctetBits);
    Octet x = (biased - __builtin_convertvector(whole, Octet)) * 0.69314718F;
    return (Octet)(whole << mantissa_bits) *
           (1 + x * (1 + x * (1.0F / 2 + x * (1.0F / 6 + x * (1.0F / 24)))));
}
