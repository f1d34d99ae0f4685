/* One file of text to documents. An upload has several if it is an archive. */
#pragma once

#include "workbook/workbook.h"

#include "kindred/base/interner.h"

/* What lasts from one file to the next. */
typedef struct {
    Arena *arena;
    IngestReport *report;
    StrMap doubtful_ids;
    uint64_t unzipped, text_bytes;
} Files;

/* Adds to the report's counts, warnings and fields, and replaces the rest. */
Status read_text_file(Files *files, const IngestRequest *request);
Status read_sheet(Files *files, const IngestRequest *request, const Sheet *sheet);

/* Unlike a cover, which has notes or a few labels with their values. */
Status sheet_has_table(const IngestRequest *request, const Sheet *sheet, bool *found);

/* A spool that has a file must have been flushed. */
IngestBody spool_body(const Spool *spool);
