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
    bool holds_ids; /* its own or other records' */
    Spread spread;  /* if set, `name` is what follows the dot and there is no slot */

    /* The first pass. */
    size_t present, booleans, digits, times, serial_days, clocks, long_ids, pointed_ids, rounded_ids, vectors,
        short_codes, pairs;
    size_t sampled, repeats, sentences; /* in the first rows, if it could take a role by its content */
    size_t styles[NUMBER_STYLES];
    char unsure[32],
        stray[32]; /* the first number whose mark is in doubt, and the first cell that is no number */
    size_t stray_line;
    DateEvidence dates;

    /* What came of it. */
    bool is_field, keeps_markers, holds_lists;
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
    TableColumn *roles[ROLE_COUNT], *clock, *zone, *link, *vector;
    TableColumn **texts; /* the first `joined_texts` make the text, and the others stand in for it in turn */
    size_t text_count, joined_texts;
    bool has_named_time;
    bool fills_ids;    /* a row with an empty id gets one from its content */
    bool lacks_guards; /* it has a text that our download would have put an apostrophe before */
    bool has_spread;
    Buffer nodes;
    Interner sample;       /* the first rows' cells, as hashes */
    Interner idless_rows;  /* likewise */
    Buffer idless_repeats; /* the uint64_t count of each */
    char made_id[sizeof "0123456789abcdef"];
} Table;

#define EACH_COLUMN(column, table)                                                                           \
    for (TableColumn *column = (table)->columns; column < (table)->columns + (table)->width; column++)

Status columns_name(Table *table, const Str *header, size_t width);
void column_observe(const Table *table, TableColumn *column, Str cell, size_t line);

/* Gives each column its role, or its type and decimal mark. */
Status columns_settle(Table *table);

/* table_roles.c */
Status roles_take_options(Table *table);

/* Before column_observe(), in the first rows. */
Status roles_sample(Table *table, TableColumn *column, Str cell);
Status roles_settle(Table *table);
