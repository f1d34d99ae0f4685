#include "kindred/base/print.h"

#include <float.h>
#include <math.h>
#include <unicode/utf8.h>

/* With printf(), an NDJSON export of word counts takes 120% more CPU time. */
void print_integer(Buffer *buffer, int64_t value) {
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = 1 + (value < 0);
    for (uint64_t bound = 10; bound <= rest; bound *= 10)
        length++;
    char *first = buffer_extend(buffer, length);
    if (!first)
        return;
    *first = '-';
    do
        first[--length] = (char)('0' + rest % 10);
    while (rest /= 10);
}

/* Whether the eight bytes are all printable ASCII, and none a quote or backslash. Without this, an NDJSON
 * export of tweets takes about a quarter more CPU time. */
static bool are_plain(const char *bytes) {
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    uint64_t borrows = (word - ' ' * each) | ((word ^ '"' * each) - each) | ((word ^ '\\' * each) - each);
    return !((word | borrows) & 0x80 * each);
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
        while (text.length - at > sizeof(uint64_t) && are_plain(text.data + at))
            at += sizeof(uint64_t);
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

/* With snprintf() and strtod(), an NDJSON export of embeddings takes eleven times the CPU time. */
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
