/* Filling in one record, in the same steps for every format:
 *
 *     record_begin(ingest);
 *     TRY(record_end(ingest, fill(ingest)));
 *
 * where fill() sets the id, text and time and adds fields. record_end() passes the document to the sink or,
 * if filling failed, skips the record or fails the upload. */
#pragma once

#include "state.h"

enum { NAME_LIMIT = 256 };

/* role_options.c */
Status choices_take_options(Ingest *ingest);

/* `choice` is a Role or CHOICE_RECORDS. */
Status choice_set(Ingest *ingest, size_t choice, Str name, ChoiceSource source);
const char **reported_name(IngestReport *report, size_t choice);
bool name_means_none(const char *name);

/* Lists what else could have been chosen, and warns if there is any. */
void rivals_add(Buffer *rivals, Str name);
Status rivals_warn(Ingest *ingest, size_t choice, Str chosen, const Buffer *rivals);

/* The name of the column that was chosen for a role, or NULL. "none" and "" ask for no column. */
const char *role_option(const Ingest *ingest, Role role);
bool role_is_off(const Ingest *ingest, Role role);

/* Whether the failure is only that a value does not suit a role that was guessed, so it can stay a field.
 * Warns if so. */
bool role_misfits(Ingest *ingest, Role role, Status status);

/* Tells the report which column took a role; the first to do so is the one shown. */
Status role_report(Ingest *ingest, Role role, Str name);

/* Fails when an option names a column that no record had. */
Status roles_check(const Ingest *ingest);

/* Tells the report that the text is a title and a body. */
Status text_report_pair(Ingest *ingest, Str title, Str body);

/* fields.c */
Status input_field_find(Ingest *ingest, Str name, uint32_t *field_id);

static inline InputField *input_field(const Ingest *ingest, uint32_t field_id) {
    return &BUFFER_ITEMS(&ingest->input_fields, InputField)[field_id];
}

/* Counts the types of the record's values, and adds its new fields to the schema. */
Status fields_note_record(Ingest *ingest);

/* Settles the types of new fields and lists the upload's fields in the report. */
Status fields_report(Ingest *ingest);

/* record.c */
void record_begin(Ingest *ingest);
Status record_set_id(Ingest *ingest, Str column, Str id);
Status record_end(Ingest *ingest, Status filled);

bool is_records_fault(Status status);

/* Adds the record's place to the last failure. */
Status record_locate_error(const Ingest *ingest, Status status);
Status record_has_twice(const char *name);
Status record_too_large(const Ingest *ingest);

/* Inline, and member by member, since a copy of a whole Field that was just written stalls the processor. */
static inline Status record_add(Ingest *ingest, uint32_t field_id, const Field *value) {
    InputField *known = input_field(ingest, field_id);
    if (known->last_record == ingest->record)
        return record_has_twice(known->name.data);
    known->last_record = ingest->record;
    Field *added = buffer_extend(&ingest->fields, sizeof *added);
    uint32_t *added_id = buffer_extend(&ingest->field_ids, sizeof field_id);
    if (!added || !added_id)
        return STATUS_NO_MEMORY;
    *added = (Field){known->name, value->type, value->number, value->text};
    *added_id = field_id;
    return STATUS_OK;
}

/* join_texts.c */
/* Blank, or what a forum leaves in place of a removed text. */
bool text_is_empty(Str text);

/* Appends a paragraph to the record's text. An empty one adds nothing, but makes the text present. */
Status record_add_text(Ingest *ingest, Str part);

/* field_warnings.c */
bool is_prose(Str text);
void field_warnings_observe(InputField *input, const Field *field, const Document *document);
Status field_warnings_report(Ingest *ingest, const InputField *input);

/* doubtful_ids.c */
Status doubtful_id_keep_apart(Ingest *ingest);
void doubtful_ids_warn(Ingest *ingest);

/* repeated_ids.c */
Status repeated_ids_note(Ingest *ingest);
Status repeated_ids_check(const Ingest *ingest);
