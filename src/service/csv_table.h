/* A CSV table whose columns are learnt as its rows arrive. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/base/spool.h"
#include "kindred/service/json.h"

/* Starts as {.rows.folder = ...}. */
typedef struct {
    Interner columns;
    Spool rows;    /* each as wide as the table was then */
    Buffer cells;  /* the text of the row in the making */
    Buffer places; /* by column, where its cell lies in `cells` */
    uint32_t last_column;
} CsvTable;

/* `plain` needs no quotes and no guard: a number, a boolean or nothing. */
Status csv_set_plain(CsvTable *table, Str column, Str plain);
Status csv_set_text(CsvTable *table, Str column, Str text);
Status csv_set_tree(CsvTable *table, Str column, const cJSON *tree);
Status csv_end_row(CsvTable *table);

/* Writes the header, and every row at its width. */
Status csv_finish(const CsvTable *table, Spool *output);
void csv_table_free(CsvTable *table);
