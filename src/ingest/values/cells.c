#include "cells.h"

#include <strings.h>

bool word_list_has(const char *list, Str word) {
    if (!word.length || !word.data[0])
        return false;
    for (const char *at = list; at && (at = strchr(at, word.data[0])); at++)
        if ((at == list || at[-1] == '|') && str_equal((Str){at, (size_t)(strchrnul(at, '|') - at)}, word))
            return true;
    return false;
}

size_t edge_space(Str text, bool at_end) {
    static const Str spaces[] = {
        {" ", 1},           {"\t", 1},           {"\r", 1},           {"\n", 1},
        {"\xc2\xa0", 2},    {"\xe2\x80\xaf", 3}, {"\xe2\x80\x89", 3}, {"\xe2\x80\x8b", 3},
        {"\xef\xbb\xbf", 3}};
    if (!text.length || !may_be_space(text.data[at_end ? text.length - 1 : 0]))
        return 0;
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        size_t length = spaces[i].length;
        if (text.length >= length &&
            memcmp(text.data + (at_end ? text.length - length : 0), spaces[i].data, length) == 0)
            return length;
    }
    return 0;
}

Str trim_spaces(Str text) {
    for (size_t space; (space = edge_space(text, false)); text.length -= space)
        text.data += space;
    for (size_t space; (space = edge_space(text, true));)
        text.length -= space;
    return text;
}

bool cell_is_digits(Str text) {
    return text.length && count_digits(text, 0) == text.length;
}

Absence cell_absence(Str cell) {
    if (!cell.length)
        return MISSING;
    if (cell.length > 7 || !strchr("Nn#\\?<-.\xe2", cell.data[0]))
        return PRESENT;
    if (word_list_has("NA|N/A|#N/A|#NV|NaN|NULL|\\N|?|<NA>", cell))
        return MISSING;
    return word_list_has("n/a|na|n.a.|nan|NaT|null|None|none|-|--|.|–|—|#DIV/0!|#VALUE!|#NUM!|#REF!", cell)
               ? MISSING_NUMBER
               : PRESENT;
}

bool cell_boolean(Str cell, Field *field) {
    if (cell.length != 4 && cell.length != 5)
        return false;
    bool truth = cell.length == 4;
    if (strncasecmp(cell.data, truth ? "true" : "false", cell.length) != 0)
        return false;
    *field = (Field){.type = FIELD_BOOLEAN, .number = truth};
    return true;
}

Str cell_bare_id(Str cell) {
    if (cell.length > 2 && cell.data[0] == '"' &&
        memchr(cell.data + 1, '"', cell.length - 1) == cell.data + cell.length - 1)
        return (Str){cell.data + 1, cell.length - 2};
    bool guarded = cell.length > 1 && cell.data[0] == '\'' && count_digits(cell, 1) == cell.length - 1;
    return (Str){cell.data + guarded, cell.length - guarded};
}

Str cell_without_point(Str cell) {
    size_t digits = count_digits(cell, 0);
    return digits && digits + 2 == cell.length && memcmp(cell.data + digits, ".0", 2) == 0
               ? (Str){cell.data, digits}
               : cell;
}

bool cell_is_rounded(Str cell) {
    if (cell.length < 4 || count_digits(cell, 0) != 1)
        return false;
    size_t at = cell.data[1] == '.' || cell.data[1] == ',' ? 2 + count_digits(cell, 2) : 1;
    if (at + 2 >= cell.length || (cell.data[at] | 32) != 'e')
        return false;
    bool plus = cell.data[at + 1] == '+';
    return (plus || at > 1) && at + 1 + plus + count_digits(cell, at + 1 + plus) == cell.length;
}
