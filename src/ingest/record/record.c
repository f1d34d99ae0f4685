#include "record.h"

enum { ID_LIMIT = 1024 };

void record_begin(Ingest *ingest) {
    ingest->record++;
    ingest->document = (Document){.timestamp = TIME_NONE};
    ingest->fields.length = ingest->field_ids.length = 0;
    ingest->left_out = ingest->id_is_sure = false;
}

Status record_set_id(Ingest *ingest, Str column, Str id) {
    char field[NAME_LIMIT];
    bool rounded = cell_is_rounded(id);
    if (!rounded && id.length && id.length <= ID_LIMIT && !memchr(id.data, '\0', id.length)) {
        ingest->document.id = id;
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

bool is_records_fault(Status status) {
    return status == STATUS_MALFORMED || status == STATUS_INVALID || status == STATUS_TOO_LARGE;
}

Status record_locate_error(const Ingest *ingest, Status status) {
    Error *error = error_last();
    if (!is_records_fault(status))
        return status;
    if (ingest->line)
        error_set(status, error->code, error->field, "Record %zu, line %zu: %s", ingest->record, ingest->line,
                  error->detail);
    else
        error_set(status, error->code, error->field, "Record %zu: %s", ingest->record, error->detail);
    error->record = (int64_t)ingest->record;
    return status;
}

Status record_has_twice(const char *name) {
    return FAIL_FIELD(STATUS_INVALID, "duplicate_field", name, "`%s` is given twice. Give it once.", name);
}

Status record_too_large(const Ingest *ingest) {
    return FAIL(STATUS_TOO_LARGE, "document_too_large",
                "A record may take at most %zu bytes. Split it or shorten it.",
                ingest->request.limits.document_bytes);
}

static Status skip_record(Ingest *ingest, Status status) {
    IngestReport *report = ingest->report;
    if (!is_records_fault(status) || ingest->request.options->on_error != ON_ERROR_SKIP ||
        ingest->column_is_ambiguous)
        return record_locate_error(ingest, status);
    if (!report->errors)
        TRY(ALLOC(ingest->arena, report->errors, SKIPPED_LISTED));
    if (report->skipped++ < SKIPPED_LISTED) {
        record_locate_error(ingest, status);
        report->errors[report->error_count++] = *error_last();
    }
    return STATUS_OK;
}

Status record_end(Ingest *ingest, Status filled) {
    if (ingest->surveying)
        return filled == STATUS_NO_MEMORY ? filled : STATUS_OK;
    if (filled != STATUS_OK)
        return skip_record(ingest, filled);
    if (ingest->left_out)
        return STATUS_OK;
    ingest->document.fields = BUFFER_ITEMS(&ingest->fields, Field);
    ingest->document.field_count = BUFFER_COUNT(&ingest->fields, Field);
    TRY(record_locate_error(ingest, fields_note_record(ingest)));
    TRY(doubtful_id_keep_apart(ingest));
    TRY(repeated_ids_note(ingest));
    ingest->report->accepted++;
    return ingest->request.sink(ingest->request.context, &ingest->document);
}
