/* A workbook's sheet becomes CSV, which table/ then reads like any other. xlsx.c and ods.c offer each sheet
 * in turn, and sheets.c writes it and keeps the first that has a table. */
#pragma once

#include "xml.h"

#include "kindred/base/spool.h"

enum { SHEET_NAME_SIZE = 128 };

/* A cover has notes, or a few labels with their values. A summary is a short table without texts, such as a
 * pivot table, which Excel puts before the sheet that it sums up. */
typedef enum { SHEET_COVER, SHEET_SUMMARY, SHEET_TABLE } SheetKind;

/* Empty cells at the end of a row are not written. */
typedef struct {
    char name[SHEET_NAME_SIZE];
    Spool csv;
    SheetKind kind;
    size_t width, filled_rows, last_row;
    size_t uncalculated; /* formulas that were saved without a value */
} Sheet;

/* Starts with only `zip` and `classify` set. */
typedef struct {
    ZipFile *zip;
    Status (*classify)(const IngestRequest *request, Sheet *sheet);
    const char *format; /* "xlsx" or "ods"; NULL if the zip is no workbook */
    Sheet chosen, sheet;
    bool is_settled;
    Buffer names; /* of the sheets that are not hidden, for messages */
    size_t visible;

    Buffer line;        /* the row in hand */
    size_t row, column; /* how many are behind us, empty ones included */
    size_t line_width;  /* how many cells `line` has */
    uint64_t written;   /* bytes, of all sheets */
} Workbook;

/* Leaves `chosen` set, unless the zip is no workbook. */
Status workbook_read(Workbook *book);
void workbook_free(Workbook *book);

/* sheets.c. A sheet that is not wanted gets no other call. */
bool sheet_begin(Workbook *book, const char *name, bool is_hidden);
Status sheet_add_cells(Workbook *book, Str cell, size_t repeats);
Status sheet_end_rows(Workbook *book, size_t repeats);
Status sheet_end(Workbook *book);

Status xlsx_read(Workbook *book);
Status ods_read(Workbook *book);
