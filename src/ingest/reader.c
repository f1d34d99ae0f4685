#include "reader.h"

#include "dates.h"

#include "kindred/base/numbers.h"

enum { ID_LIMIT = 1024, NAME_LIMIT = 256, DEEPEST = 100 };

static const char *const ROLE_OPTIONS[ROLE_COUNT] = {"id_field", "text_field", "time_field"};

Status reader_open(Reader *reader, Arena *arena, const IngestRequest *request, IngestReport *report) {
    *report = (IngestReport){0};
    reader->arena = arena;
    reader->report = report;
    reader->request = *request;
    IngestBody *body = &reader->request.body;
    body->size = body->bytes.data ? body->bytes.length : body->size;
    body->content_type = body->content_type ? body->content_type : "";
    body->file_name = body->file_name ? body->file_name : "";
    IngestLimits *limits = &reader->request.limits;
    limits->body_bytes = limits->body_bytes ? limits->body_bytes : UINT64_C(16) << 30;
    limits->document_bytes = limits->document_bytes ? limits->document_bytes : 8 << 20;
    limits->depth = limits->depth ? min_size(limits->depth, DEEPEST) : 64;
    limits->fields = limits->fields ? limits->fields : 4096;
    if (!request->schema)
        reader->request.schema = &reader->own_schema;
    if (!request->options) {
        IngestOptions *defaults;
        TRY(ALLOC(&reader->scratch, defaults, 1));
        TRY(options_reset(&reader->scratch, ingest_options, defaults));
        reader->request.options = defaults;
    }
    TRY(text_names_split(reader));
    TRY(dates_open(reader));
    return source_open(&reader->source, &reader->request);
}

Status reader_rewind(Reader *reader) {
    reader->record = 0;
    source_close(&reader->source);
    return source_open(&reader->source, &reader->request);
}

void reader_close(Reader *reader) {
    source_close(&reader->source);
    dates_close(reader);
    schema_free(&reader->own_schema);
    interner_free(&reader->names);
    interner_free(&reader->first_ids);
    Buffer *buffers[] = {&reader->slots,       &reader->fields,      &reader->field_slots,
                         &reader->counts,      &reader->term_keys,   &reader->vector,
                         &reader->first_texts, &reader->joined_text, &reader->joined_time};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    arena_free(&reader->scratch);
}

const char *role_option(const Reader *reader, Role role) {
    const IngestOptions *options = reader->request.options;
    return role == ROLE_ID     ? options->id_field
           : role == ROLE_TEXT ? options->text_field
                               : options->time_field;
}

bool role_is_off(const Reader *reader, Role role) {
    const char *name = role_option(reader, role);
    return name && (!*name || strcmp(name, "none") == 0);
}

static const char **reported_name(IngestReport *report, Role role) {
    return role == ROLE_ID     ? &report->id_field
           : role == ROLE_TEXT ? &report->text_field
                               : &report->time_field;
}

Status role_report(Reader *reader, Role role, Str name) {
    const char **reported = reported_name(reader->report, role);
    if (!*reported) {
        TRY(str_copy(reader->arena, name, &name));
        *reported = name.data;
    }
    return STATUS_OK;
}

/* The name in a role's option that no record had, if any. */
static Str name_not_found(const Reader *reader, Role role) {
    if (!*reported_name(reader->report, role))
        return role_is_off(reader, role) ? (Str){0} : str_from(role_option(reader, role));
    Str missing = {0};
    bool any_found = false;
    for (size_t i = 0; role == ROLE_TEXT && i < reader->text_name_count; i++) {
        any_found |= reader->text_names[i].found;
        missing = reader->text_names[i].found ? missing : reader->text_names[i].name;
    }
    return any_found ? missing : (Str){0};
}

Status roles_check(const Reader *reader) {
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Str missing = name_not_found(reader, role);
        if (!missing.data)
            continue;
        SCOPED(buffer_free) Buffer known = {0};
        for (uint32_t slot = 0; slot < reader->names.count && known.length < 400; slot++)
            buffer_printf(&known, "%s%.*s", slot ? ", " : "", STR_ARG(slot_at(reader, slot)->name));
        TRY(buffer_status(&known));
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", ROLE_OPTIONS[role],
                          "`%s` names `%.*s`, which is not in the upload. It has: %s.", ROLE_OPTIONS[role],
                          STR_ARG(missing), known.data ? known.data : "no fields");
    }
    return STATUS_OK;
}

static Status refuse_fields(const Reader *reader) {
    return FAIL(
        STATUS_TOO_LARGE, "too_many_fields",
        "A corpus takes at most %zu fields. Send a long row of numbers as `vector` and words as `counts`, "
        "or keep a nested object whole with `as_text=NAME`.",
        reader->request.limits.fields);
}

static Status add_slot(Reader *reader, Str name, uint32_t *slot) {
    if (name.length > NAME_LIMIT || memchr(name.data, '\0', name.length))
        return FAIL(STATUS_INVALID, "invalid_field_name",
                    "A field's name must have at most %d bytes and no zero byte, unlike `%.*s`.", NAME_LIMIT,
                    STR_ARG(name));
    /* Ids, texts and keys that are always null have slots too. */
    if (reader->names.count > 2 * reader->request.limits.fields + 64)
        return refuse_fields(reader);
    TRY(interner_add(&reader->names, name, slot));
    Slot added = {.name = interner_get(&reader->names, *slot), .meaning = name_meaning(name)};
    const TextList *as_text = &reader->request.options->as_text;
    for (size_t i = 0; i < as_text->count; i++)
        if (str_equal(name, str_from(as_text->items[i])) || names_alike(name, str_from(as_text->items[i])))
            added.settled = FIELD_TEXT;
    added.has_words = added.settled == FIELD_TEXT;
    uint32_t field = schema_find(reader->request.schema, name);
    added.in_schema = field != INTERNER_ABSENT;
    if (added.in_schema && !added.settled)
        added.settled = schema_field_type(reader->request.schema, field);
    buffer_append(&reader->slots, &added, sizeof added);
    return buffer_status(&reader->slots);
}

Status slot_find(Reader *reader, Str name, uint32_t *slot) {
    *slot = interner_find(&reader->names, name);
    return *slot == INTERNER_ABSENT ? add_slot(reader, name, slot) : STATUS_OK;
}

void record_begin(Reader *reader) {
    reader->record++;
    reader->document = (Document){.timestamp = TIME_NONE};
    reader->fields.length = reader->field_slots.length = 0;
    reader->left_out = reader->id_is_sure = false;
}

Status record_set_id(Reader *reader, Str column, Str id) {
    char field[NAME_LIMIT];
    bool rounded = cell_is_rounded(id);
    if (!rounded && id.length && id.length <= ID_LIMIT && !memchr(id.data, '\0', id.length)) {
        reader->document.id = id;
        return STATUS_OK;
    }
    str_copy_valid(field, sizeof field, column);
    if (rounded)
        return FAIL_FIELD(
            STATUS_INVALID, "rounded_ids", field,
            "The id `%.*s` in `%s` has been rounded, as spreadsheets do, so different documents "
            "would replace each other. Export it again with ids as text, or have new ones given "
            "with `id_field=none`.",
            STR_ARG(id), field);
    return FAIL_FIELD(STATUS_INVALID, "invalid_id", field, "`%s` must have 1 to %d bytes, and no zero byte.",
                      field, ID_LIMIT);
}

static bool is_records_fault(Status status) {
    return status == STATUS_MALFORMED || status == STATUS_INVALID || status == STATUS_TOO_LARGE;
}

Status record_blame(const Reader *reader, Status status) {
    Error *error = error_last();
    if (!is_records_fault(status))
        return status;
    if (reader->line)
        error_set(status, error->code, error->field, "Record %zu, line %zu: %s", reader->record, reader->line,
                  error->detail);
    else
        error_set(status, error->code, error->field, "Record %zu: %s", reader->record, error->detail);
    error->record = (int64_t)reader->record;
    return status;
}

Status record_has_twice(const char *name) {
    return FAIL_FIELD(STATUS_INVALID, "duplicate_field", name, "`%s` is given twice. Give it once.", name);
}

Status record_too_large(const Reader *reader) {
    return FAIL(STATUS_TOO_LARGE, "document_too_large",
                "A record may take at most %zu bytes. Split it or shorten it.",
                reader->request.limits.document_bytes);
}

static Status skip_record(Reader *reader, Status status) {
    IngestReport *report = reader->report;
    if (!is_records_fault(status) || reader->request.options->on_error != ON_ERROR_SKIP || reader->column_is_ambiguous)
        return record_blame(reader, status);
    if (!report->errors)
        TRY(ALLOC(reader->arena, report->errors, SKIPPED_LISTED));
    if (report->skipped++ < SKIPPED_LISTED) {
        record_blame(reader, status);
        report->errors[report->error_count++] = *error_last();
    }
    return STATUS_OK;
}

static Status note_fields(Reader *reader) {
    Schema *schema = reader->request.schema;
    const Document *document = &reader->document;
    for (size_t i = 0; i < document->field_count; i++) {
        const Field *field = &document->fields[i];
        Slot *slot = slot_at(reader, BUFFER_ITEMS(&reader->field_slots, uint32_t)[i]);
        slot->uses[field->type]++;
        if (field->type != FIELD_NUMBER)
            look_at(slot, field, document);
        if (slot->in_schema)
            continue;
        if (schema_field_count(schema) >= reader->request.limits.fields)
            return record_blame(reader, refuse_fields(reader));
        TRY(schema_add_field(schema, slot->name, field->type));
        slot->in_schema = true;
    }
    if (document->vector)
        schema->dimensions = document->dimensions;
    return STATUS_OK;
}

Status record_end(Reader *reader, Status filled) {
    if (reader->surveying)
        return filled == STATUS_NO_MEMORY ? filled : STATUS_OK;
    if (filled != STATUS_OK)
        return skip_record(reader, filled);
    if (reader->left_out)
        return STATUS_OK;
    reader->document.fields = BUFFER_ITEMS(&reader->fields, Field);
    reader->document.field_count = BUFFER_COUNT(&reader->fields, Field);
    TRY(note_fields(reader));
    TRY(guessed_ids_note(reader));
    reader->report->accepted++;
    return reader->request.sink(reader->request.context, &reader->document);
}

static Status report_field(Reader *reader, const Slot *slot) {
    IngestReport *report = reader->report;
    Schema *schema = reader->request.schema;
    FieldType commonest = FIELD_NUMBER;
    size_t uses = 0;
    for (FieldType type = FIELD_NUMBER; type <= FIELD_JSON; type++) {
        uses += slot->uses[type];
        commonest = slot->uses[type] > slot->uses[commonest] ? type : commonest;
    }
    if (!uses)
        return STATUS_OK;
    uint32_t field = schema_find(schema, slot->name);
    if (!slot->settled)
        schema_set_type(schema, field, commonest);
    FieldType type = schema_field_type(schema, field);
    if (uses > slot->uses[type])
        reader_warn(reader, "`%.*s` is a %s field, but %zu of its values are not. They were kept as written.",
                    STR_ARG(slot->name), field_type_name(type), uses - slot->uses[type]);
    TRY(look_report(reader, slot));
    Str name;
    TRY(str_copy(reader->arena, slot->name, &name));
    report->fields[report->field_count++] = (ReportedField){name.data, type};
    return STATUS_OK;
}

Status reader_report_fields(Reader *reader) {
    TRY(ALLOC(reader->arena, reader->report->fields, reader->names.count));
    for (uint32_t slot = 0; slot < reader->names.count; slot++)
        TRY(report_field(reader, slot_at(reader, slot)));
    return STATUS_OK;
}
