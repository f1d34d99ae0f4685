/* Numbers as tables write them, with either decimal mark and any thousands separator. */
#pragma once

#include "cells.h"

/* A number with this decimal mark and any other as the thousands separator. "007" is not one. */
bool cell_number(Str cell, DecimalMark mark, Field *field);

/* With which decimal marks the cell is a number. */
typedef enum {
    NOT_A_NUMBER,
    WHOLE_NUMBER,
    POINT_NUMBER,
    COMMA_NUMBER,
    UNSURE_NUMBER,
    NUMBER_STYLES
} NumberStyle;

NumberStyle cell_number_style(Str cell);

/* "482105,482106": two long whole numbers of like length are no number with decimals. */
bool cell_is_pair(Str cell);

/* A number without separators, keeping the digits of a whole one that is too long for a double. */
bool cell_plain_number(Str text, char mark, Field *field);
