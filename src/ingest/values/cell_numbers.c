#include "cell_numbers.h"

#include "kindred/base/number_text.h"

enum { NUMBER_SIZE = 64 };

bool cell_plain_number(Str text, char mark, Field *field) {
    double number = number_value(text, mark);
    if (isnan(number))
        return false;
    *field = (Field){.type = FIELD_NUMBER, .number = number};
    size_t sign = text.data[0] == '-';
    if (fabs(number) >= 0x1p53 && count_digits(text, sign) == text.length - sign)
        field->text = text;
    return true;
}

/* The length of a thousands separator at the start of `text`, or 0. */
static size_t separator_length(Str text, char mark) {
    if (text.length && text.data[0] != mark && text.data[0] && strchr(".,'", text.data[0]))
        return 1;
    return starts_with(text, STR("’")) ? 3 : edge_space(text, false);
}

/* Rewrites a number with separators as a plain one. Groups have three digits, or in
 * India two before the last. */
static bool parse_grouped(Str cell, char mark, double *number) {
    char plain[NUMBER_SIZE];
    size_t length = 0, first = count_digits(cell, 0), group = 3;
    if (cell.length >= sizeof plain)
        return false;
    Str rest = cell, separator = {0};
    for (size_t digits = first;; group = digits = count_digits(rest, 0)) {
        memcpy(plain + length, rest.data, digits);
        length += digits;
        rest = (Str){rest.data + digits, rest.length - digits};
        Str next = {rest.data, separator_length(rest, mark)};
        if (!next.length)
            break;
        bool fits = separator.data
                        ? str_equal(separator, next) && (group == 3 || (group == 2 && *next.data == ','))
                        : first >= 1 && first <= 3 && cell.data[0] != '0';
        if (!fits)
            return false;
        separator = next;
        rest = (Str){rest.data + next.length, rest.length - next.length};
    }
    memcpy(plain + length, rest.data, rest.length);
    if (rest.length && rest.data[0] == mark)
        plain[length] = '.';
    return group == 3 && (first || (rest.length && rest.data[0] == mark)) &&
           number_parse((Str){plain, length + rest.length}, number);
}

/* Codes that only look like numbers: 007, or a telephone number such as +4420794600. */
static inline bool is_code(Str cell, Str size) {
    return (size.length > 1 && (is_digit(size.data[1]) & (size.data[0] == '0'))) ||
           (cell.data[0] == '+' && size.length > 8 && !memchr(size.data, '.', size.length));
}

static inline Str without_sign(Str cell) {
    size_t sign = cell.data[0] == '\xe2' && starts_with(cell, STR("−")) ? 3 : sign_length(cell.data[0]);
    return (Str){cell.data + sign, cell.length - sign};
}

/* Not inlined, so that the usual number does not pay for this stack frame. */
__attribute__((noinline)) static bool grouped_number(Str cell, char mark, Field *field) {
    Str size = without_sign(cell);
    double number = 0;
    if (!parse_grouped(size, mark, &number))
        return false;
    *field = (Field){.type = FIELD_NUMBER,
                     .number = size.data > cell.data && cell.data[0] != '+' ? -number : number};
    return true;
}

static NumberStyle style_by_value(Str cell) {
    Field point, comma;
    bool as_point = cell_number(cell, DECIMAL_POINT, &point),
         as_comma = cell_number(cell, DECIMAL_COMMA, &comma);
    if (as_point && as_comma)
        return point.number == comma.number ? WHOLE_NUMBER : UNSURE_NUMBER;
    return as_point ? POINT_NUMBER : as_comma ? COMMA_NUMBER : NOT_A_NUMBER;
}

bool cell_number(Str cell, DecimalMark decimal, Field *field) {
    char mark = decimal == DECIMAL_COMMA ? ',' : '.';
    return cell.length && !is_code(cell, without_sign(cell)) &&
           (cell_plain_number(cell, mark, field) || grouped_number(cell, mark, field));
}

NumberStyle cell_number_style(Str cell) {
    Str size = cell.length ? without_sign(cell) : cell;
    if (!size.length || !(is_digit(size.data[0]) || size.data[0] == '.' || size.data[0] == ',') ||
        is_code(cell, size))
        return NOT_A_NUMBER;
    /* The common forms are told apart without converting them. */
    size_t whole = count_digits(size, 0);
    if (!whole || size.length >= NUMBER_SIZE)
        return style_by_value(cell);
    if (whole == size.length)
        return WHOLE_NUMBER;
    char mark = size.data[whole];
    size_t decimals = mark == '.' || mark == ',' ? count_digits(size, whole + 1) : 0;
    if (!decimals || whole + 1 + decimals != size.length)
        return style_by_value(cell);
    if (decimals == 3 && whole <= 3 && size.data[0] != '0')
        return UNSURE_NUMBER;
    return mark == '.' ? POINT_NUMBER : COMMA_NUMBER;
}

bool cell_is_pair(Str cell) {
    size_t first = count_digits(cell, 0), second = count_digits(cell, first + 1);
    return first >= 4 && second >= 4 && first + 1 + second == cell.length && first <= second + 1 &&
           second <= first + 1 && cell.data[first] == ',' && cell.data[first + 1] != '0';
}
