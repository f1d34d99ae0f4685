/* Parsing and printing numbers. */
#pragma once

#include "kindred/base/str.h"

#include <math.h>

enum { NUMBER_TEXT_SIZE = 32 };

/* The whole of `text` as a finite decimal number, such as "-1.5e3", correctly rounded; else NAN. `mark` is
 * its decimal mark. */
double number_value(Str text, char mark);

static inline bool number_parse(Str text, double *number) {
    *number = number_value(text, '.');
    return !isnan(*number);
}

/* 1 for a sign, else 0. Signs come at random, so a branch on one is often mispredicted. */
static inline size_t sign_length(char first) {
    return (first == '-') | (first == '+');
}

/* The fewest digits that read back as the same number. Ends in a NUL. */
Str number_format(double number, char text[NUMBER_TEXT_SIZE]);
