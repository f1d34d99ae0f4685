#include "kindred/document/field.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Each is exact in a double. */
static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { LONGEST_NUMBER = 400 };

static const char *take_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t sum = *value;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

/* One operation on exact operands rounds correctly (Clinger 1990). A longer significand goes through
 * long double, whose second rounding can only be wrong from exactly halfway between two doubles. */
static bool scale_exactly(uint64_t significand, int64_t exponent, double *number) {
    if (llabs(exponent) >= (int64_t)COUNT_OF(POWERS))
        return false;
    double power = POWERS[llabs(exponent)];
    if (significand <= UINT64_C(1) << 53) {
        *number = exponent < 0 ? (double)significand / power : (double)significand * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)significand / power : (long double)significand * power;
    *number = (double)wide;
    long double mirror = wide + (wide - *number);
    return LDBL_MANT_DIG >= 64 && (wide == *number || (double)mirror != mirror);
}

bool number_parse(Str text, double *number) {
    if (text.length == 0 || text.length >= LONGEST_NUMBER)
        return false;
    const char *end = text.data + text.length, *first = text.data + (*text.data == '-' || *text.data == '+');
    uint64_t significand = 0;
    const char *at = take_digits(first, end, &significand);
    int64_t digits = at - first, exponent = 0;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &significand);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (digits == 0)
        return false;
    for (; digits > 19 && (*first == '0' || *first == '.'); first++)
        digits -= *first == '0';
    bool exact = digits <= 19;
    if (end - at > 1 && (*at | 32) == 'e') {
        const char *start = at + 1 + (at[1] == '-' || at[1] == '+');
        uint64_t written = 0;
        bool negative = at[1] == '-';
        if ((at = take_digits(start, end, &written)) == start)
            return false;
        exact &= at - start < 5;
        exponent += !exact ? 0 : negative ? -(int64_t)written : (int64_t)written;
    }
    if (at != end)
        return false;
    if (exact && scale_exactly(significand, exponent, number)) {
        *number = *text.data == '-' ? -*number : *number;
        return true;
    }
    char copy[LONGEST_NUMBER];
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    *number = strtod(copy, NULL);
    return isfinite(*number);
}

static Str format_scaled(bool negative, uint64_t digits, int decimals, char *text) {
    char reversed[NUMBER_TEXT_SIZE];
    size_t length = 0, count = 0;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place)
            reversed[count++] = '.';
        reversed[count++] = (char)('0' + digits % 10);
    }
    if (negative)
        text[length++] = '-';
    while (count)
        text[length++] = reversed[--count];
    text[length] = '\0';
    return (Str){text, length};
}

Str number_format(double number, char text[NUMBER_TEXT_SIZE]) {
    double size = fabs(number);
    for (int decimals = 0; decimals < 13 && size * POWERS[decimals] < (decimals ? 1e15 : 1e16); decimals++) {
        uint64_t digits = (uint64_t)llrint(size * POWERS[decimals]);
        if ((double)digits / POWERS[decimals] == size)
            return format_scaled(number < 0, digits, decimals, text);
    }
    for (int precision = 15;; precision++) {
        Str written = {text, (size_t)snprintf(text, NUMBER_TEXT_SIZE, "%.*g", precision, number)};
        double back;
        if (precision == 17 || (number_parse(written, &back) && back == number))
            return written;
    }
}

Str field_text(const Field *field, char scratch[NUMBER_TEXT_SIZE]) {
    if (field->type == FIELD_BOOLEAN)
        return field->number != 0 ? STR("true") : STR("false");
    return field->type == FIELD_NUMBER && !field->text.data ? number_format(field->number, scratch)
                                                            : field->text;
}

double field_number(const Field *field) {
    if (field && (field->type == FIELD_NUMBER || field->type == FIELD_BOOLEAN))
        return field->number;
    double number;
    return field && number_parse(field->text, &number) ? number : NAN;
}

const Field *document_field(const Document *document, Str name) {
    for (size_t i = 0; i < document->field_count; i++)
        if (str_equal(document->fields[i].name, name))
            return &document->fields[i];
    return NULL;
}
