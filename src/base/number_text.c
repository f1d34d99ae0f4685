/* Ordinary numbers are converted here, and the rest by strtod() and snprintf(). With those alone, uploading a
 * table of numbers takes 58% more CPU time (embeddings 100% more), and exporting it over four times as much.
 */
#include "kindred/base/number_text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

/* Each is exact in a double. */
static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { LONGEST_NUMBER = 400 };

static inline const char *take_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t sum = *value;
    for (uint64_t digit; at < end && (digit = (uint64_t)(uint8_t)*at - '0') < 10; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

/* One operation on exact operands rounds correctly (Clinger 1990). A longer significand goes through
 * long double, whose second rounding can only be wrong from exactly halfway between two doubles. NAN where
 * neither is sure. */
static inline double scale_exactly(uint64_t significand, int64_t exponent) {
    if (llabs(exponent) >= (int64_t)COUNT_OF(POWERS))
        return NAN;
    double power = POWERS[llabs(exponent)];
    if (significand <= UINT64_C(1) << 53)
        return exponent < 0 ? (double)significand / power : (double)significand * power;
    long double wide = exponent < 0 ? (long double)significand / power : (long double)significand * power;
    double number = (double)wide;
    long double mirror = wide + (wide - number);
    return LDBL_MANT_DIG >= 64 && (wide == number || (double)mirror != mirror) ? number : NAN;
}

/* Adds the exponent that ends a number to `*exponent`. One of five digits or more only makes that large. */
static inline bool take_exponent(const char *at, const char *end, int64_t *exponent) {
    if (end - at < 2 || (*at | 32) != 'e')
        return false;
    const char *start = at + 1 + sign_length(at[1]);
    uint64_t written = 0;
    if (start == end || take_digits(start, end, &written) != end)
        return false;
    *exponent += end - start >= 5 ? INT32_MAX : at[1] == '-' ? -(int64_t)written : (int64_t)written;
    return true;
}

/* Not inlined, so that the usual number does not pay for this stack frame. */
__attribute__((noinline)) static double value_by_library(Str text, char mark) {
    char copy[LONGEST_NUMBER];
    for (size_t i = 0; i < text.length; i++)
        copy[i] = text.data[i] == mark ? '.' : text.data[i];
    copy[text.length] = '\0';
    double number = strtod(copy, NULL);
    return isfinite(number) ? number : NAN;
}

double number_value(Str text, char mark) {
    static const double signs[] = {1, -1};
    if (text.length == 0 || text.length >= LONGEST_NUMBER)
        return NAN;
    const char *end = text.data + text.length, *first = text.data + sign_length(*text.data);
    uint64_t significand = 0;
    const char *at = take_digits(first, end, &significand);
    int64_t digits = at - first, exponent = 0;
    if (at < end && *at == mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &significand);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (digits == 0 || (at != end && !take_exponent(at, end, &exponent)))
        return NAN;
    for (; digits > 19 && (*first == '0' || *first == mark); first++)
        digits -= *first == '0';
    double size = digits > 19 ? NAN : scale_exactly(significand, exponent);
    return isnan(size) ? value_by_library(text, mark) : size * signs[*text.data == '-'];
}

/* Without the zeros that end the decimals. */
static Str format_scaled(bool negative, uint64_t digits, int decimals, char *text) {
    for (int step = 8; step; step /= 2)
        if (decimals >= step && digits % (uint64_t)POWERS[step] == 0) {
            digits /= (uint64_t)POWERS[step];
            decimals -= step;
        }
    int places = decimals + 1;
    while ((double)digits >= POWERS[places])
        places++;
    char *end = text + negative + places + (decimals > 0), *at = end;
    *text = '-';
    *end = '\0';
    for (int place = 0; place < places; place++, digits /= 10) {
        if (place == decimals && place)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    return (Str){text, (size_t)(end - text)};
}

Str number_format(double number, char text[NUMBER_TEXT_SIZE]) {
    /* No two decimals of 15 digits are the same double, so a shorter one that fits is this one less zeros. */
    double size = fabs(number);
    int decimals = 12;
    while (decimals && size * POWERS[decimals] >= 1e15)
        decimals--;
    if (size < 1e16) {
        int64_t digits = llrint(size * POWERS[decimals]);
        if ((double)digits / POWERS[decimals] == size)
            return format_scaled(number < 0, (uint64_t)digits, decimals, text);
    }
    for (int precision = 15;; precision++) {
        Str written = {text, (size_t)snprintf(text, NUMBER_TEXT_SIZE, "%.*g", precision, number)};
        double back;
        if (precision == 17 || (number_parse(written, &back) && back == number))
            return written;
    }
}
