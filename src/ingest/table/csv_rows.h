/* All the rows of a delimited file. In a large one, they are cut into cells on a second thread. */
#pragma once

#include "csv_reader.h"

/* Lasts until the next. Its other members are as a CsvReader's. */
typedef struct {
    size_t count, line;
    const char *fault;
    bool is_last; /* only delimiters and spaces follow */
    size_t size;  /* with the cells and their texts */
    Str cells[];
} CsvRow;

/* May not move. Until it is closed, the stream is its own. */
typedef struct {
    CsvReader reader;
    bool has_row;    /* the reader has one in hand that did not fit the last piece */
    size_t text_end; /* in the stream's last window */
    ReadAhead ahead;
    Str unread; /* of the piece in hand */
} CsvRows;

void csv_rows_open(CsvRows *rows, TextStream *stream, Dialect dialect);
Status csv_rows_next(CsvRows *rows, const CsvRow **row);
void csv_rows_close(CsvRows *rows);
