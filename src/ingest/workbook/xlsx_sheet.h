#pragma once

#include "cell_formats.h"
#include "workbook.h"
#include "xlsx_strings.h"

/* What the cells of all sheets refer to. */
typedef struct {
    SharedStrings strings;
    Buffer formats; /* a CellFormat for each style */
    bool from_1904;
} XlsxTables;

Status xlsx_read_sheet(Workbook *book, XlsxTables *tables, const char *part);
