/* A delimited file, row by row. */
#pragma once

#include "source.h"

#include <csv.h>

typedef struct {
    char delimiter;
    bool padded;   /* spaces follow the delimiters, and are no part of the cells */
    bool unquoted; /* a quote is a character like any other */
} Dialect;

typedef struct {
    Source *source;
    Dialect dialect;
    struct csv_parser parser;
    bool row_ended;
    Buffer bytes, cell_list;
    size_t next_line;

    /* The row in hand, which lasts until the next. */
    const Str *cells;
    size_t count; /* 0 at the end of the file */
    size_t line;
    const char *fault; /* what is wrong with its quotes, or NULL */
} Rows;

/* What the cell "" points to, unlike one with nothing in it at all. */
extern const char QUOTED_EMPTY[];

/* Reads on from the source's `at`, which must be the start of line 1. */
void rows_open(Rows *rows, Source *source, Dialect dialect);
Status rows_next(Rows *rows);
void rows_close(Rows *rows);
