/* A table is read twice: once to learn what each column holds, then to make documents. */
#pragma once

#include "dates.h"
#include "table_shape.h"

/* Our own download spreads `counts` and `vector` over columns such as "counts.word" and "vector.0". */
typedef enum { SPREAD_NONE, SPREAD_COUNTS, SPREAD_VECTOR } Spread;

typedef struct {
    Str name; /* as the header spells it */
    uint32_t slot;
    Meaning meaning;
    bool unnamed;
    Spread spread; /* if set, `name` is what follows the dot and there is no slot */

    /* The first pass. */
    size_t present, booleans, digits, times, serial_days, clocks, long_ids, pointed_ids, rounded_ids, vectors,
        short_codes;
    size_t styles[NUMBER_STYLES];
    char unsure[32],
        stray[32]; /* the first number whose mark is in doubt, and the first cell that is no number */
    size_t stray_line;
    DateEvidence dates;

    /* What came of it. */
    bool is_field, keeps_markers;
    FieldType type;
    DecimalMark mark;
} TableColumn;

typedef struct {
    Reader *reader;
    const TableShape *shape;
    TableColumn *columns;
    size_t width;
    size_t named_width; /* without the empty cells that end the header */
    size_t first_total; /* the line of the first row that starts with "Total" */
    bool is_download;   /* one of our own */
    TableColumn *roles[ROLE_COUNT], *clock, *vector;
    bool lacks_guards; /* it has a text that our download would have put an apostrophe before */
    bool has_spread;
    Buffer joined, nodes;
} Table;

Status columns_name(Table *table, const Str *header, size_t width);
void column_observe(const Table *table, TableColumn *column, Str cell, size_t line);

/* Gives each column its role, or its type and decimal mark. */
Status columns_settle(Table *table);
