/* CSV and TSV. The delimiter and the header's line are guessed from the first rows. The table is then read
 * twice, after a sample of its rows has shown the columns that their names do not. The first pass counts what
 * each column holds, which settles the id, the text and the time, and the types of the others. The second
 * pass makes a document of each row. */
#pragma once

#include "../record/sample.h"
#include "../record/timestamps.h"
#include "guess_delimiter_and_header.h"

/* Our own download spreads `counts` and `vector` over columns such as "counts.word" and "vector.0".
 * What it spreads of `derived` is not read. */
typedef enum { SPREAD_NONE, SPREAD_COUNTS, SPREAD_VECTOR, SPREAD_DERIVED } Spread;

typedef struct {
    Str name;  /* as the header spells it */
    Str title; /* untrimmed, and empty if the header has none for it */
    uint32_t field_id;
    NameMeaning meaning;
    bool unnamed;
    bool holds_ids; /* its own or other records' */
    Spread spread;  /* if set, `name` is what follows the dot and there is no slot */

    /* Counted in the first pass. */
    size_t present, booleans, digits, times, spreadsheet_days, clocks, long_ids, pointed_ids, rounded_ids,
        id_zeros, vectors, short_codes, pairs;
    size_t styles[NUMBER_STYLES];
    char unsure[32],
        stray[32]; /* the first number whose mark is in doubt, and the first cell that is no number */
    size_t stray_line;
    DateEvidence dates;

    /* Settled from those counts. */
    bool is_field, keeps_markers, holds_lists;
    FieldType type;
    DecimalMark mark;
} TableColumn;

typedef struct {
    Ingest *ingest;
    const TableShape *shape;
    TableColumn *columns;
    size_t width;
    size_t named_width; /* without the empty cells that end the header */
    size_t first_total; /* the line of the first row that starts with "Total" */
    bool is_download;   /* the file is Kindred's own CSV export */
    TableColumn *roles[ROLE_COUNT], *clock, *zone, *link, *vector;
    TableColumn **texts; /* the first `joined_texts` make the text, and the others replace an empty one */
    size_t text_count, joined_texts;
    bool fills_ids;    /* a row with an empty id gets one from its content */
    bool lacks_guards; /* it has a text that our download would have put an apostrophe before */
    bool has_spread;
    Buffer nodes;
    Sample sample;
    StrMap idless_rows; /* by their hashes, with how many had each */
    char made_id[sizeof "0123456789abcdef"];
} Table;

#define EACH_COLUMN(column, table)                                                                           \
    for (TableColumn *column = (table)->columns; column < (table)->columns + (table)->width; column++)

Status table_read(Ingest *ingest, const TableShape *shape);

/* header.c */
Status columns_name(Table *table, const Str *header, size_t width);

/* column_types.c */
void column_observe(const Table *table, TableColumn *column, Str cell, size_t line);

/* Gives each column its role, or its type and decimal mark. */
Status columns_settle(Table *table);

/* choose_id_text_time.c */
Status roles_take_options(Table *table);
Status roles_settle(Table *table);
