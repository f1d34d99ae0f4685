/* A CSV table whose columns are learnt as its rows arrive. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/base/spool.h"
#include "kindred/render/json.h"

/* Starts as {.output = ...}, which is empty. */
typedef struct {
    Interner columns;
    Spool *output; /* the header as it was after the first row, then each row as wide as the table was */
    size_t header_length;
    size_t width;      /* of the last line written */
    size_t narrow_end; /* the lines before this place in `output` are narrower */
    Buffer cells;      /* the text of the row in the making */
    Buffer places;     /* by column, where its cell lies in `cells` */
    uint32_t last_column;
} CsvTable;

/* `plain` needs no quotes and no guard: a number, a boolean or nothing. */
Status csv_set_plain(CsvTable *table, Str column, Str plain);
Status csv_set_text(CsvTable *table, Str column, Str text);
Status csv_set_written(CsvTable *table, Str column, Str cell, bool is_number);
Status csv_set_tree(CsvTable *table, Str column, const cJSON *tree);
Status csv_end_row(CsvTable *table);

/* If later rows brought new columns, writes the table again at its full width. */
Status csv_finish(CsvTable *table);
void csv_table_free(CsvTable *table);
