/* One file of text to documents. An upload has several if it is an archive. */
#pragma once

#include "workbook/workbook.h"

#include "kindred/base/interner.h"

/* What lasts from one file to the next. */
typedef struct {
    Arena *arena;
    IngestReport *report;
    StrMap doubtful_ids;
    size_t count;
    uint64_t unzipped, text_bytes;
} Files;

/* Adds to the report's counts, warnings and fields, and replaces the rest. */
Status read_text_file(Files *files, const IngestRequest *request);
Status read_sheet(Files *files, const IngestRequest *request, const Sheet *sheet);

/* Sets its `kind`. */
Status sheet_classify(const IngestRequest *request, Sheet *sheet);

/* A spool that has a file must have been flushed. */
IngestBody spool_body(const Spool *spool);
