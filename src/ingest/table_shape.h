/* Where a table's header is and how its cells are separated, judged from the start of the file. */
#pragma once

#include "reader.h"
#include "rows.h"

typedef struct {
    Dialect dialect;
    size_t header_line;      /* 0 when the options say that there is none */
    size_t last_header_line; /* of the rows below it that describe the columns, or 0 */
    size_t title_rows;       /* with something in them, above the header */
    bool is_survey;          /* the last of those is one that only a survey tool writes */
    bool header_is_data;
    bool evident; /* this is a table, whatever the content type */
    bool regular; /* every row has as many cells as the header, and that is several */
    double score;
} TableShape;

Status table_shape(const Reader *reader, TableShape *shape);
Status table_read(Reader *reader, const TableShape *shape);
