/* An upload's bytes to documents, in bounded memory. docs/input-formats.md lists what is understood.
 *
 * ingest_read() unpacks an archive's files or a workbook's sheet, and decides from the first bytes of each
 * whether they are JSON, a table or lines of text. The reader of that format then fills in one record at a
 * time, and each goes to the caller's sink as a Document. In src/ingest:
 *
 *     archive/  zip files, and which of their files to read
 *     workbook/ a sheet of an .xlsx or .ods, written as CSV
 *     stream/   decompresses the body and converts it to UTF-8, on a second thread if it is large
 *     values/   what a column's name or a written value means, whatever the format
 *     record/   the steps that all formats share: the choice of id, text and time, fields and warnings
 *     table/    CSV and TSV
 *     json/     JSON and NDJSON, with the posts of X, Mastodon and Bluesky
 */
#pragma once

#include "kindred/base/option.h"
#include "kindred/base/run.h"
#include "kindred/document/schema.h"
#include "kindred/ingest/body.h"

enum { ON_ERROR_FAIL, ON_ERROR_SKIP };

/* Filled from `ingest_options`. `dry_run` is not among them: that is a sink which stores nothing. */
typedef struct {
    const char *id_field, *text_field, *time_field, *records_field;
    const char *sheet, *file, *charset, *tz;
    int on_error;
    int input, layout, delimiter, quotes, date_order, decimal, epoch;
    int64_t header_row;
    TextList as_text;
} IngestOptions;

extern const Option ingest_options[];

/* A zero takes the default. */
typedef struct {
    uint64_t body_bytes;   /* once decompressed; 16 GB */
    size_t document_bytes; /* one record; 8 MB */
    size_t depth;          /* of nested JSON; 64 */
    size_t fields;         /* in the corpus; 4,096 */
} IngestLimits;

/* The document lasts until the call returns. Its id is absent when the record has none, and so may its
 * text be. All its strings are valid UTF-8, and its field names are distinct and already in the schema.
 * A failure ends the upload. */
typedef Status DocumentSink(void *context, const Document *document);

/* A cell or key of a record, as the body has it. */
typedef struct {
    Str name, value;
    bool is_first; /* of its record */
    bool is_number;
} WrittenCell;

/* Gets each record's cells, and then the DocumentSink gets its document, unless it is left out. */
typedef Status CellSink(void *context, const WrittenCell *cell);

/* Whether the corpus has a document with this one's id, but with another text or time. */
typedef Status IdCheck(void *context, const Document *document, bool *clashes);

typedef struct {
    IngestBody body;
    const IngestOptions *options; /* NULL for the defaults */
    IngestLimits limits;
    Schema *schema; /* the corpus's so far, and extended here: discard it after a failure. May be NULL. */
    const Run *run; /* to cancel; may be NULL */
    DocumentSink *sink;
    void *context;
    bool with_envelope; /* the body must be {"documents": [...], ...}; the other keys go to the report */
    bool updates;      /* the records are parts of documents, so no column is guessed and no choice is kept */
    IdCheck *check_id; /* asked about ids that were guessed; may be NULL */
    const char *spool_folder; /* for what is unpacked; NULL for the system's */
    CellSink *cell_sink;      /* may be NULL */
} IngestRequest;

typedef struct {
    const char *name;
    FieldType type;
} ReportedField;

enum { SKIPPED_LISTED = 100 };

/* What was understood. Documents may reach the sink before a later record fails the upload. */
typedef struct {
    const char *input;  /* "json", "csv", "text", "xlsx" or "ods" */
    const char *layout; /* "documents", "table", "lines", "x_v1", "mastodon", ... */
    const char *id_field, *text_field, *time_field; /* as the file spells them; NULL for none */
    const char *records_field; /* the path of the list that held them, if it was named or looked for */
    const char *sheet;         /* of a workbook */
    size_t files;              /* read from an archive */
    ReportedField *fields;     /* those that this upload has */
    size_t field_count;
    size_t accepted; /* documents given to the sink */
    size_t skipped;  /* records left out by on_error=skip */
    Error *errors;   /* why, for the first SKIPPED_LISTED of them */
    size_t error_count;
    Warnings warnings;
    Str envelope; /* if asked for: a JSON object, ending in a NUL */
} IngestReport;

/* A body with no bytes fails as "empty_body"; `[]` succeeds with no documents. */
Status ingest_read(Arena *arena, const IngestRequest *request, IngestReport *report);
