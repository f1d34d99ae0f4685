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

Str cell_trim(Str text);
bool starts_with(Str text, Str prefix);
size_t count_digits(Str text, size_t from);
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
