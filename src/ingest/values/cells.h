/* A written value, from a table or JSON: its spaces, markers of a missing value, booleans and ids. */
#pragma once

#include "kindred/document/schema.h"

/* Lists are words with a `|` between them. Takes the first off `*list`; false when there is none. */
static inline bool word_list_next(const char **list, Str *word) {
    if (!*list || !**list)
        return false;
    const char *end = strchrnul(*list, '|');
    *word = (Str){*list, (size_t)(end - *list)};
    *list = end + (*end == '|');
    return true;
}

bool word_list_has(const char *list, Str word);

/* The length of the space at one end of `text`: ASCII, no-break or a stray byte-order mark. */
size_t edge_space(Str text, bool at_end);

/* Whether a space could start or end with this byte. */
static inline bool may_be_space(char byte) {
    return (signed char)byte <= ' ';
}

Str trim_spaces(Str text);

/* Inline, like the three below, since they run for every cell. */
static inline Str cell_trim(Str text) {
    bool may_have_spaces =
        text.length && (may_be_space(*text.data) || may_be_space(text.data[text.length - 1]));
    return may_have_spaces ? trim_spaces(text) : text;
}

static inline bool starts_with(Str text, Str prefix) {
    return text.length >= prefix.length && str_equal((Str){text.data, prefix.length}, prefix);
}

static inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline size_t count_digits(Str text, size_t from) {
    size_t at = from;
    while (at < text.length && is_digit(text.data[at]))
        at++;
    return at - from;
}

bool cell_is_digits(Str text);

/* "NA" marks a missing value anywhere; markers such as "-" do so only among numbers and dates. */
typedef enum { PRESENT, MISSING_NUMBER, MISSING } Absence;

Absence cell_absence(Str cell);
bool cell_boolean(Str cell, Field *field);

/* An id without the quotes or the apostrophe that keep a spreadsheet from rounding it. */
Str cell_bare_id(Str cell);

/* "12" for "12.0", as whole numbers are written once they have been floats. Anything else is unchanged. */
Str cell_without_point(Str cell);

/* 5.70306E+17, as a spreadsheet shows a number that it has rounded. */
bool cell_is_rounded(Str cell);
