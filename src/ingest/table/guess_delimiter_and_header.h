/* Where a table's header is and how its cells are separated, judged from the start of the file. */
#pragma once

#include "../record/record.h"
#include "csv_reader.h"

typedef struct {
    Dialect dialect;
    size_t header_line;      /* 0 when the options say that there is none */
    size_t last_header_line; /* of the rows below it that describe the columns, or 0 */
    size_t title_rows;       /* with something in them, above the header */
    bool is_survey;          /* the header has a row that only survey tools write */
    bool header_is_data;
    bool has_names;    /* the header has one that we know, or more than a label and its value */
    bool evident;      /* this is a table, whatever the content type */
    bool is_plausible; /* the header has several cells, and the rows have as many or it reads as names */
    bool has_texts;    /* there is prose below the header, or a name that we know in it */
    double score;
} TableShape;

Status guess_table_shape(const Ingest *ingest, TableShape *shape);
