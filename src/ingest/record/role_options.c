/* The choices of columns, from options or otherwise, and reporting which columns took those roles. */
#include "record.h"

enum { RIVALS_SHOWN = 120 };

static const char *const PARTS[CHOICE_COUNT] = {"id", "text", "time", "list of records"};
static const char *const ROLE_OPTIONS[CHOICE_COUNT] = {"id_field", "text_field", "time_field",
                                                       "records_field"};

static Status text_names_split(Ingest *ingest) {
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

Status choice_set(Ingest *ingest, size_t choice, Str name, ChoiceSource source) {
    TRY(str_copy(ingest->arena, name, &name));
    ingest->choices[choice] = (Choice){name.data, source};
    ingest->id_is_doubtful |= choice == ROLE_ID && source == CHOICE_GUESSED;
    return choice == ROLE_TEXT ? text_names_split(ingest) : STATUS_OK;
}

Status choices_take_options(Ingest *ingest) {
    const IngestOptions *options = ingest->request.options;
    const char *names[] = {options->id_field, options->text_field, options->time_field,
                           options->records_field};
    for (size_t i = 0; i < CHOICE_COUNT; i++)
        if (names[i])
            ingest->choices[i] = (Choice){names[i], CHOICE_GIVEN, .is_option = true};
    return text_names_split(ingest);
}

void rivals_add(Buffer *rivals, Str name) {
    char shortened[48];
    str_copy_valid(shortened, sizeof shortened, name);
    if (rivals->length < RIVALS_SHOWN)
        buffer_printf(rivals, "%s`%s%s`", rivals->length ? ", " : "", shortened,
                      name.length < sizeof shortened ? "" : "…");
    else if (rivals->data[rivals->length - 1] == '`')
        buffer_printf(rivals, " or others");
}

Status rivals_warn(Ingest *ingest, size_t choice, Str chosen, const Buffer *rivals) {
    SCOPED(buffer_free) Buffer name = {0};
    rivals_add(&name, chosen);
    TRY(buffer_status(&name));
    TRY(buffer_status(rivals));
    if (rivals->length)
        ingest_warn(ingest, "%s was taken as the %s, which could also be %s. Choose with `%s=`.", name.data,
                    PARTS[choice], rivals->data, ROLE_OPTIONS[choice]);
    return STATUS_OK;
}

const char *role_option(const Ingest *ingest, Role role) {
    return ingest->choices[role].name;
}

bool name_means_none(const char *name) {
    return name && (!*name || strcmp(name, "none") == 0);
}

bool role_is_off(const Ingest *ingest, Role role) {
    return name_means_none(role_option(ingest, role));
}

bool role_misfits(Ingest *ingest, Role role, Status status) {
    if (status != STATUS_INVALID || ingest->choices[role].source != CHOICE_GUESSED ||
        ingest->column_is_ambiguous)
        return false;
    ingest_warn(ingest, "Some values in `%.80s` cannot be the %s, and were kept as a field.",
                role_option(ingest, role), PARTS[role]);
    return true;
}

const char **reported_name(IngestReport *report, size_t choice) {
    const char **names[] = {&report->id_field, &report->text_field, &report->time_field,
                            &report->records_field};
    return names[choice];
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
        if (!missing.data || !ingest->choices[role].is_option)
            continue;
        SCOPED(buffer_free) Buffer known = {0};
        for (uint32_t field_id = 0; field_id < ingest->names.count && known.length < 400; field_id++)
            buffer_printf(&known, "%s%.*s", field_id ? ", " : "",
                          STR_ARG(input_field(ingest, field_id)->name));
        TRY(buffer_status(&known));
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", ROLE_OPTIONS[role],
                          "`%s` names `%.*s`, which is not in the input. It has: %s.", ROLE_OPTIONS[role],
                          STR_ARG(missing), known.data ? known.data : "no fields");
    }
    return STATUS_OK;
}
