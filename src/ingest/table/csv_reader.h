/* A delimited file, row by row. */
#pragma once

#include "../stream/text_stream.h"

#include <csv.h>

typedef struct {
    char delimiter;
    bool padded;        /* spaces follow the delimiters, and are no part of the cells */
    bool unquoted;      /* a quote is a character like any other */
    size_t sheet_width; /* if the rows are a sheet's: each is filled out to this, and counts as one line */
} Dialect;

typedef struct {
    TextStream *stream;
    Dialect dialect;
    struct csv_parser parser;
    bool row_ended;
    Buffer bytes, cell_list;
    size_t next_line;

    /* The row in hand, which lasts until the next. */
    const Str *cells;
    Str text;     /* that they are parts of, except for QUOTED_EMPTY */
    size_t count; /* 0 at the end of the file */
    size_t line;
    const char *fault; /* what is wrong with its quotes, or NULL */
} CsvReader;

/* A cell written as "" points here, which tells it from a cell with nothing in it. */
extern const char QUOTED_EMPTY[];

/* Reads on from the source's `at`, which must be the start of line 1. */
void csv_reader_open(CsvReader *csv, TextStream *stream, Dialect dialect);
Status csv_reader_next(CsvReader *csv);
void csv_reader_close(CsvReader *csv);
