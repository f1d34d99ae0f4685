/* The state of one upload. */
#pragma once

#include "../stream/text_stream.h"
#include "../values/cell_numbers.h"
#include "../values/column_names.h"

#include "kindred/document/zone.h"

/* In the order of the options' choices. */
enum { INPUT_JSON, INPUT_CSV, INPUT_TEXT };
extern const char *const INPUT_NAMES[];
enum { QUOTES_DOUBLE, QUOTES_NONE };
enum { EPOCH_SECONDS, EPOCH_MILLISECONDS, EPOCH_MICROSECONDS, EPOCH_NANOSECONDS, EPOCH_SPREADSHEET };

/* What a field's values resemble, where their document lacks a text or a vector. */
typedef enum {
    RESEMBLES_NOTHING,
    RESEMBLES_PROSE,
    RESEMBLES_VECTOR,
    RESEMBLES_STRINGS,
    RESEMBLES_RECORDS
} Resemblance;

/* A key or column met in this upload. */
typedef struct {
    Str name;
    NameMeaning meaning;
    FieldType settled; /* by earlier uploads or by `as_text`; else 0 */
    bool in_schema;
    Resemblance resembles;
    bool resembles_time;
    bool has_words, has_decimals; /* among its text values; `as_text` counts as words */
    size_t uses[FIELD_JSON + 1];
    size_t last_record;
} InputField; /* found by its `field_id`, which is its number in `names` */

/* What the dates of a column say about their order. */
typedef struct {
    char day_first[48], month_first[48], unsure[48]; /* an example of each, or empty */
    bool year_is_unsure;
} DateEvidence;

/* One of several names in `text_field`. */
typedef struct {
    Str name;
    bool found;
} TextName;

/* The column that has a role in this upload, or the list with its records. No name leaves that to the reader.
 */
typedef struct {
    const char *name;
    ChoiceSource source;
    bool is_option; /* of this very upload, which must therefore have it */
} Choice;

typedef struct {
    IngestRequest request; /* with every default filled in */
    IngestReport *report;
    Arena *arena, scratch;
    Schema own_schema;
    TextStream stream;
    size_t sheet_width; /* if the text is a workbook's sheet, written as CSV; else 0 */
    Interner names;
    Buffer input_fields;

    size_t record; /* from 1 */
    size_t line;   /* where the record starts, or 0 when that is not known */
    Document document;
    Buffer fields, field_ids, counts, vector, joined_text, joined_time;
    bool left_out;   /* the record is valid but gives no document, as an outdated edit does */
    bool id_is_sure; /* so repeated_ids.c need not check it */

    Choice choices[CHOICE_COUNT]; /* by Role, and then the records' */
    TextName *text_names;         /* none unless `text_field` has a comma */
    size_t text_name_count;

    StrMap first_ids; /* when the id column was guessed, each with the hash of its text */
    size_t id_clashes, ids_sampled;

    bool id_is_doubtful, has_several_lists;
    StrMap doubtful_ids; /* by their hashes, with how many records had each */
    size_t file_number;  /* within an archive */
    Buffer longer_id;
    size_t ids_kept_apart;

    Zone *zone;            /* of `tz` */
    StrMap zones;          /* the names in a column of zones, each with its Zone or NULL */
    char unknown_zone[48]; /* the first in that column */
    DateOrder date_order;
    bool surveying; /* this pass only gathers `dates`, or a sample */
    DateEvidence dates;
    bool column_is_ambiguous; /* the last failure is the whole column's, so it cannot be skipped */
    bool assumed_utc, read_spreadsheet_days;
} Ingest;

Status request_fill_defaults(Arena *arena, IngestRequest *request);

/* `ingest` starts as {0}, and must be closed even after a failure. */
Status ingest_open(Ingest *ingest, Arena *arena, const IngestRequest *request, IngestReport *report);
Status ingest_rewind(Ingest *ingest);
void ingest_close(Ingest *ingest);

#define ingest_warn(ingest, ...) run_warn(&(Run){.warnings = &(ingest)->report->warnings}, __VA_ARGS__)
