/* The state of one upload, and the steps that every kind of input shares. */
#pragma once

#include "cells.h"
#include "source.h"

#include "kindred/document/zone.h"

/* In the order of the options' choices. */
enum { INPUT_JSON, INPUT_CSV, INPUT_TEXT };
enum { QUOTES_DOUBLE, QUOTES_NONE };
enum { EPOCH_SECONDS, EPOCH_MILLISECONDS, EPOCH_MICROSECONDS, EPOCH_NANOSECONDS, EPOCH_SPREADSHEET };

/* What a field resembles, when its document has no such part. */
typedef enum { LOOK_PLAIN, LOOK_PROSE, LOOK_VECTOR, LOOK_STRINGS, LOOK_RECORDS } Look;

/* A key or column met in this upload. */
typedef struct {
    Str name;
    Meaning meaning;
    FieldType settled; /* by earlier uploads or by `as_text`; else 0 */
    bool in_schema;
    Look look;
    bool resembles_time;
    bool has_words, has_decimals; /* among its text values; `as_text` counts as words */
    size_t uses[FIELD_JSON + 1];
    size_t last_record;
} Slot;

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

typedef struct {
    IngestRequest request; /* with every default filled in */
    IngestReport *report;
    Arena *arena, scratch;
    Schema own_schema;
    Source source;
    Interner names;
    Buffer slots;

    size_t record; /* from 1 */
    size_t line;   /* where the record starts, or 0 when that is not known */
    Document document;
    Buffer fields, field_slots, counts, term_keys, vector, joined_text, joined_time;
    bool left_out;   /* the record is sound, but no document */
    bool id_is_sure; /* and not from a column that was guessed */

    TextName *text_names; /* none unless `text_field` has a comma */
    size_t text_name_count;

    Interner first_ids; /* when the id column was guessed */
    Buffer first_texts; /* the uint64_t hash of each one's text */
    size_t id_clashes, ids_sampled;

    Zone *zone;            /* of `tz` */
    Interner zone_names;   /* in a column of zones */
    Buffer zones;          /* the Zone * of each, or NULL */
    char unknown_zone[48]; /* the first in that column */
    DateOrder date_order;
    bool surveying; /* this pass only gathers `dates` */
    DateEvidence dates;
    bool column_is_ambiguous; /* the failure in hand is about all its times, so skipping a record is no cure */
    bool assumed_utc, read_serial_days;
} Reader;

/* `reader` starts as {0}, and must be closed even after a failure. */
Status reader_open(Reader *reader, Arena *arena, const IngestRequest *request, IngestReport *report);
Status reader_rewind(Reader *reader);
void reader_close(Reader *reader);

#define reader_warn(reader, ...) run_warn(&(Run){.warnings = &(reader)->report->warnings}, __VA_ARGS__)

/* The value of the option that names a role's column, or NULL. "none" and "" ask for no column. */
const char *role_option(const Reader *reader, Role role);
bool role_is_off(const Reader *reader, Role role);

/* Tells the report which column took a role; the first to do so is the one shown. */
Status role_report(Reader *reader, Role role, Str name);

/* Fails when an option names a column that no record had. */
Status roles_check(const Reader *reader);

Status slot_find(Reader *reader, Str name, uint32_t *slot);

static inline Slot *slot_at(const Reader *reader, uint32_t slot) {
    return &BUFFER_ITEMS(&reader->slots, Slot)[slot];
}

/* A record is begun, filled, and then ended with the outcome of filling it. */
void record_begin(Reader *reader);
Status record_set_id(Reader *reader, Str column, Str id);
Status record_end(Reader *reader, Status filled);

/* Adds the record's place to the last failure. */
Status record_blame(const Reader *reader, Status status);
Status record_has_twice(const char *name);
Status record_too_large(const Reader *reader);

/* Inline, and member by member, since a copy of a whole Field that was just written stalls the processor. */
static inline Status record_add(Reader *reader, uint32_t slot, const Field *value) {
    Slot *known = slot_at(reader, slot);
    if (known->last_record == reader->record)
        return record_has_twice(known->name.data);
    known->last_record = reader->record;
    Field *added = buffer_extend(&reader->fields, sizeof *added);
    uint32_t *added_slot = buffer_extend(&reader->field_slots, sizeof slot);
    if (!added || !added_slot)
        return STATUS_NO_MEMORY;
    *added = (Field){known->name, value->type, value->number, value->text};
    *added_slot = slot;
    return STATUS_OK;
}

/* Settles the types of new fields and lists the upload's fields in the report. */
Status reader_report_fields(Reader *reader);

/* texts.c */
Status text_names_split(Reader *reader);

/* Blank, or what a forum leaves in place of a removed text. */
bool text_is_empty(Str text);

/* Appends a paragraph to the record's text. An empty one adds nothing, but makes the text present. */
Status record_add_text(Reader *reader, Str part);

/* Tells the report that the text is a title and a body. */
Status text_report_pair(Reader *reader, Str title, Str body);

/* looks.c */
bool is_prose(Str text);
void look_at(Slot *slot, const Field *field, const Document *document);
Status look_report(Reader *reader, const Slot *slot);

/* guessed_ids.c */
Status guessed_ids_note(Reader *reader);
Status guessed_ids_check(const Reader *reader);

Status ingest_json(Reader *reader);
Status ingest_lines(Reader *reader);
