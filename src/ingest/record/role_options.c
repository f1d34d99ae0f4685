/* The options `id_field`, `text_field` and `time_field`, and reporting which columns took those roles. */
#include "record.h"

static const char *const ROLE_OPTIONS[ROLE_COUNT] = {"id_field", "text_field", "time_field"};

Status text_names_split(Ingest *ingest) {
    const char *names = role_option(ingest, ROLE_TEXT);
    if (!names || !strchr(names, ','))
        return STATUS_OK;
    TRY(ALLOC(&ingest->scratch, ingest->text_names, strlen(names)));
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        ingest->text_names[ingest->text_name_count++].name = cell_trim((Str){names, length});
    }
    return STATUS_OK;
}

const char *role_option(const Ingest *ingest, Role role) {
    const IngestOptions *options = ingest->request.options;
    return role == ROLE_ID     ? options->id_field
           : role == ROLE_TEXT ? options->text_field
                               : options->time_field;
}

bool role_is_off(const Ingest *ingest, Role role) {
    const char *name = role_option(ingest, role);
    return name && (!*name || strcmp(name, "none") == 0);
}

static const char **reported_name(IngestReport *report, Role role) {
    return role == ROLE_ID     ? &report->id_field
           : role == ROLE_TEXT ? &report->text_field
                               : &report->time_field;
}

Status role_report(Ingest *ingest, Role role, Str name) {
    const char **reported = reported_name(ingest->report, role);
    if (!*reported) {
        TRY(str_copy(ingest->arena, name, &name));
        *reported = name.data;
    }
    return STATUS_OK;
}

Status text_report_pair(Ingest *ingest, Str title, Str body) {
    if (ingest->report->text_field)
        return STATUS_OK;
    SCOPED(buffer_free) Buffer names = {0};
    buffer_printf(&names, "%.*s,%.*s", STR_ARG(title), STR_ARG(body));
    TRY(buffer_status(&names));
    return role_report(ingest, ROLE_TEXT, buffer_str(&names));
}

/* The name in a role's option that no record had, if any. */
static Str name_not_found(const Ingest *ingest, Role role) {
    if (!*reported_name(ingest->report, role))
        return role_is_off(ingest, role) ? (Str){0} : str_from(role_option(ingest, role));
    Str missing = {0};
    bool any_found = false;
    for (size_t i = 0; role == ROLE_TEXT && i < ingest->text_name_count; i++) {
        any_found |= ingest->text_names[i].found;
        missing = ingest->text_names[i].found ? missing : ingest->text_names[i].name;
    }
    return any_found ? missing : (Str){0};
}

Status roles_check(const Ingest *ingest) {
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Str missing = name_not_found(ingest, role);
        if (!missing.data)
            continue;
        SCOPED(buffer_free) Buffer known = {0};
        for (uint32_t field_id = 0; field_id < ingest->names.count && known.length < 400; field_id++)
            buffer_printf(&known, "%s%.*s", field_id ? ", " : "",
                          STR_ARG(input_field(ingest, field_id)->name));
        TRY(buffer_status(&known));
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", ROLE_OPTIONS[role],
                          "`%s` names `%.*s`, which is not in the upload. It has: %s.", ROLE_OPTIONS[role],
                          STR_ARG(missing), known.data ? known.data : "no fields");
    }
    return STATUS_OK;
}
