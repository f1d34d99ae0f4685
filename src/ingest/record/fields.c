/* The keys or columns that an upload has, and the types that they get in the corpus. */
#include "record.h"

static Status refuse_fields(const Ingest *ingest) {
    return FAIL(
        STATUS_TOO_LARGE, "too_many_fields",
        "A corpus takes at most %zu fields. Send a long row of numbers as `vector` and words as `counts`, "
        "or keep a nested object whole with `as_text=NAME`.",
        ingest->request.limits.fields);
}

static Status add_input_field(Ingest *ingest, Str name, uint32_t *field_id) {
    if (name.length > NAME_LIMIT || memchr(name.data, '\0', name.length))
        return FAIL(STATUS_INVALID, "invalid_field_name",
                    "A field's name must have at most %d bytes and no zero byte, unlike `%.*s`.", NAME_LIMIT,
                    STR_ARG(name));
    /* Ids, texts and keys that are always null are listed too. */
    if (ingest->names.count > 2 * ingest->request.limits.fields + 64)
        return refuse_fields(ingest);
    TRY(interner_add(&ingest->names, name, field_id));
    InputField added = {.name = interner_get(&ingest->names, *field_id), .meaning = name_meaning(name)};
    const TextList *as_text = &ingest->request.options->as_text;
    for (size_t i = 0; i < as_text->count; i++)
        if (str_equal(name, str_from(as_text->items[i])) || names_alike(name, str_from(as_text->items[i])))
            added.settled = FIELD_TEXT;
    added.has_words = added.settled == FIELD_TEXT;
    uint32_t field = schema_find(ingest->request.schema, name);
    added.in_schema = field != INTERNER_ABSENT;
    if (added.in_schema && !added.settled)
        added.settled = schema_field_type(ingest->request.schema, field);
    buffer_append(&ingest->input_fields, &added, sizeof added);
    return buffer_status(&ingest->input_fields);
}

Status input_field_find(Ingest *ingest, Str name, uint32_t *field_id) {
    *field_id = interner_find(&ingest->names, name);
    return *field_id == INTERNER_ABSENT ? add_input_field(ingest, name, field_id) : STATUS_OK;
}

Status fields_note_record(Ingest *ingest) {
    Schema *schema = ingest->request.schema;
    const Document *document = &ingest->document;
    for (size_t i = 0; i < document->field_count; i++) {
        const Field *field = &document->fields[i];
        InputField *input = input_field(ingest, BUFFER_ITEMS(&ingest->field_ids, uint32_t)[i]);
        input->uses[field->type]++;
        if (field->type != FIELD_NUMBER)
            field_warnings_observe(input, field, document);
        if (input->in_schema)
            continue;
        if (schema_field_count(schema) >= ingest->request.limits.fields)
            return refuse_fields(ingest);
        TRY(schema_add_field(schema, input->name, field->type));
        input->in_schema = true;
    }
    if (document->vector)
        schema->dimensions = document->dimensions;
    return STATUS_OK;
}

static Status report_field(Ingest *ingest, const InputField *input) {
    IngestReport *report = ingest->report;
    Schema *schema = ingest->request.schema;
    FieldType commonest = FIELD_NUMBER;
    size_t uses = 0;
    for (FieldType type = FIELD_NUMBER; type <= FIELD_JSON; type++) {
        uses += input->uses[type];
        commonest = input->uses[type] > input->uses[commonest] ? type : commonest;
    }
    if (!uses)
        return STATUS_OK;
    uint32_t field = schema_find(schema, input->name);
    if (!input->settled)
        schema_set_type(schema, field, commonest);
    FieldType type = schema_field_type(schema, field);
    if (uses > input->uses[type])
        ingest_warn(ingest, "`%.*s` is a %s field, but %zu of its values are not. They were kept as written.",
                    STR_ARG(input->name), field_type_name(type), uses - input->uses[type]);
    TRY(field_warnings_report(ingest, input));
    Str name;
    TRY(str_copy(ingest->arena, input->name, &name));
    report->fields[report->field_count++] = (ReportedField){name.data, type};
    return STATUS_OK;
}

Status fields_report(Ingest *ingest) {
    TRY(ALLOC(ingest->arena, ingest->report->fields, ingest->names.count));
    for (uint32_t field_id = 0; field_id < ingest->names.count; field_id++)
        TRY(report_field(ingest, input_field(ingest, field_id)));
    return STATUS_OK;
}
