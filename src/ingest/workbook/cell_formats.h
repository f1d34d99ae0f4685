/* A spreadsheet stores dates and times as numbers, and only the cell's format says which they are. */
#pragma once

#include "kindred/base/str.h"

typedef enum { SHOWS_NUMBER, SHOWS_DATE, SHOWS_DATE_AND_CLOCK, SHOWS_CLOCK, SHOWS_DURATION } Shows;

typedef struct {
    uint8_t shows;
    uint8_t digits; /* that zeros fill a whole number out to, as in a postcode */
} CellFormat;

enum { CELL_TEXT_SIZE = 48 };

/* Those that ECMA-376 numbers (18.8.30), and those that a workbook spells out, such as `dd/mm/yyyy`. */
CellFormat cell_format_built_in(size_t id);
CellFormat cell_format_parse(const char *code);

/* The cell as a table's reader takes it, in `text` or in `stored`. */
Str cell_format_apply(CellFormat format, bool from_1904, Str stored, char text[CELL_TEXT_SIZE]);
Str clock_format(double seconds, char text[CELL_TEXT_SIZE]);
