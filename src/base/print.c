#include "kindred/base/print.h"

#include <float.h>
#include <math.h>
#include <unicode/utf8.h>

void print_integer(Buffer *buffer, int64_t value) {
    char digits[24];
    char *end = digits + sizeof digits, *first = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    buffer_append(buffer, first, (size_t)(end - first));
}

static void print_escape(Buffer *buffer, UChar32 character) {
    if (character == '"' || character == '\\')
        buffer_append(buffer, (char[]){'\\', (char)character}, 2);
    else if (character == '\n')
        buffer_append_str(buffer, STR("\\n"));
    else
        buffer_printf(buffer, "\\u%04x", character < 0 ? 0xfffd : character);
}

void print_quoted(Buffer *buffer, Str text) {
    buffer_append_str(buffer, STR("\""));
    size_t copied = 0;
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        UChar32 character;
        U8_NEXT((const uint8_t *)text.data, at, text.length, character);
        if (character >= ' ' && character != '"' && character != '\\')
            continue;
        buffer_append(buffer, text.data + copied, start - copied);
        print_escape(buffer, character);
        copied = at;
    }
    if (copied < text.length)
        buffer_append(buffer, text.data + copied, text.length - copied);
    buffer_append_str(buffer, STR("\""));
}

double float_as_written(float value) {
    /* Powers of ten are exact up to 1e22, so the quotient is the double nearest to the decimal. */
    double scale = 1;
    while (fabs(value * scale) < 1e5 && scale < 1e22)
        scale *= 10;
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        double rounded = rint(value * scale) / scale;
        if ((float)rounded == value)
            return rounded;
        scale *= 10;
    }
    return value;
}
