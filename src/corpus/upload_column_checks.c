#include "upload_column_checks.h"

#include "kindred/document/field.h"

enum { REPEATING_ONE_IN = 4 };

#define WARN(report, ...) run_warn(&(Run){.warnings = &(report)->warnings}, __VA_ARGS__)

static bool is_in_use(const Corpus *corpus, const char *name) {
    const CorpusField *field = corpus_field(corpus, name);
    return field && field->count;
}

/* When the id's column was a field and a new field has come, the two have most likely changed places. The
 * documents would then replace others that they have nothing to do with. */
static Status check_guessed_id(const Corpus *corpus, const IngestReport *report) {
    if (!is_in_use(corpus, report->id_field))
        return STATUS_OK;
    const char *added = NULL;
    for (size_t i = 0; i < report->field_count; i++) {
        if (strcmp(report->fields[i].name, report->id_field) == 0)
            return STATUS_OK;
        if (!added && !is_in_use(corpus, report->fields[i].name))
            added = report->fields[i].name;
    }
    if (!added)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "ambiguous_ids", "id_field",
                      "`%.80s` would be taken for the id, but the corpus has it as a field, and has no field "
                      "`%.80s`. Name the id column with `id_field=`, even if it is this one.",
                      report->id_field, added);
}

static Status warn_unless_like(void *context, const StoredDocument *stored, bool *stop) {
    IngestReport *report = context;
    bool alike = true, has_own_id = !batch_generated_id(stored->document.id);
    for (size_t i = 0; has_own_id && alike && i < report->field_count; i++)
        alike = document_field(&stored->document, str_from(report->fields[i].name));
    if (!alike)
        WARN(report,
             "The corpus's documents came with ids, and none of these did, so they replace nothing. If a "
             "field holds the id, name that with `id_field=` in every upload.");
    *stop = true;
    return STATUS_OK;
}

/* The oldest document stands for the corpus. */
static Status check_missing_ids(Service *service, const char *name, IngestReport *report) {
    SCOPED(snapshot_close) Snapshot at = {0};
    Status status = snapshot_open_named(service, str_from(name), &at);
    if (status != STATUS_OK)
        return status == STATUS_NOT_FOUND ? STATUS_OK : status;
    return documents_scan(at.read, &at.corpus, &(Scan){0}, warn_unless_like, report);
}

Status upload_check_columns(Service *service, const Corpus *corpus, const IngestOptions *options,
                            PartsSeen seen, IngestReport *report) {
    static const char warning[] =
        "The corpus's documents have %s, and none of these has. If a field holds it, "
        "name that with `%s=` in every upload.";
    if (!corpus->documents || !report->field_count)
        return STATUS_OK;
    if (corpus->with_text == corpus->documents && !seen.text)
        WARN(report, warning, "text", "text_field");
    if (corpus->with_timestamp == corpus->documents && !seen.time)
        WARN(report, warning, "a time", "time_field");
    if (options->id_field)
        return STATUS_OK;
    return seen.id ? check_guessed_id(corpus, report) : check_missing_ids(service, corpus->name, report);
}

void upload_check_repeats(const Corpus *corpus, const IngestOptions *options, const ChangeOutcome *outcome,
                          IngestReport *report) {
    if (options->id_field || !report->id_field || outcome->updated < corpus->documents + 2)
        return;
    size_t repeats = outcome->updated - corpus->documents;
    if (repeats * REPEATING_ONE_IN >= report->accepted)
        WARN(report,
             "At least %zu of these documents replaced an earlier one of this upload with the same `%.80s`. "
             "If that is not their id, name the column that is with `id_field=`, or say `id_field=none`.",
             repeats, report->id_field);
}
