/* A first look samples the records. If they have no text, a second looks for a list of records that have, and
 * a third samples those. The last pass reads them all. */
#include "../record/timestamps.h"
#include "parser.h"

static Status read_records(Ingest *ingest);

/* The first date whose order is in doubt costs one more pass, to see what all the others say. */
static Status survey_dates(Ingest *ingest, Str column) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(ingest_close) Ingest survey = {.surveying = true};
    IngestRequest request = ingest->request;
    IngestReport report = {0};
    request.schema = NULL;
    TRY(ingest_open(&survey, &scratch, &request, &report));
    memcpy(survey.choices, ingest->choices, sizeof survey.choices);
    Status status = read_records(&survey);
    /* Bad bytes further on will stop the real pass too, and be blamed on the right record there. */
    if (status != STATUS_OK && status != STATUS_MALFORMED)
        return status;
    return dates_settle(ingest, &survey.dates, column);
}

static Str records_path(const Ingest *ingest) {
    const char *path = ingest->choices[CHOICE_RECORDS].name;
    return name_means_none(path) || ingest->request.with_envelope ? (Str){0} : str_from(path);
}

static Status read_records(Ingest *ingest) {
    SCOPED(outline_free) Outline outline = {ingest, records_path(ingest)};
    TRY(json_run_pass(&(JsonRecords){ingest, .survey_dates = survey_dates},
                      outline.wanted.data ? &outline : NULL, false));
    ingest->report->records_field = outline.wanted.data;
    if (!outline.wanted.data || outline.met_wanted)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "unknown_field", "records_field",
        "`records_field` names `%.*s`, but the input has no list there. Give all the keys on the "
        "way to it, with dots between them.",
        STR_ARG(outline.wanted));
}

/* `*may_be_wrappers` if the records could be mere holders of the real ones. */
static Status take_sample(Ingest *ingest, Sample *sample, bool *may_be_wrappers) {
    SCOPED(outline_free) Outline outline = {ingest, records_path(ingest)};
    JsonRecords records = {ingest, .sample = sample};
    sample_free(sample);
    TRY(json_run_pass(&records, outline.wanted.data ? &outline : NULL, true));
    *may_be_wrappers = records.has_lists && !records.has_content &&
                       (sample->records == 1 || !sample_has_known_text(ingest, sample));
    return STATUS_OK;
}

static Status find_records(Ingest *ingest) {
    SCOPED(outline_free) Outline outline = {ingest};
    TRY(json_run_pass(&(JsonRecords){ingest}, &outline, true));
    return outline_choose(&outline);
}

Status json_read_records(Ingest *ingest) {
    SCOPED(sample_free) Sample sample = {0};
    const ColumnChoice *remembered = &ingest->request.schema->choices[CHOICE_RECORDS];
    Choice *list = &ingest->choices[CHOICE_RECORDS];
    bool may_be_wrappers;
    ingest->report->layout = LAYOUT_NAMES[LAYOUT_DOCUMENTS];
    TRY(take_sample(ingest, &sample, &may_be_wrappers));
    bool is_known = sample_has_remembered(ingest, &sample, ROLE_TEXT) || role_is_off(ingest, ROLE_TEXT) ||
                    ingest->request.updates;
    if (!list->name && !ingest->request.with_envelope &&
        (remembered->source ? !name_means_none(remembered->name) : may_be_wrappers && !is_known)) {
        TRY(find_records(ingest));
        if (list->name)
            TRY(take_sample(ingest, &sample, &may_be_wrappers));
    }
    TRY(roles_choose(ingest, &sample));
    return read_records(ingest);
}
