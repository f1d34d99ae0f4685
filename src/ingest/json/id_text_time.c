/* Sets a record's id, text and time from the nodes chosen for them, or from those that options name. */
#include "records.h"

#include "../record/timestamps.h"

static Status refuse_value(const RoleChoice *choice, const char *code, const char *wanted) {
    char field[128];
    str_copy_valid(field, sizeof field, choice->name);
    return FAIL_FIELD(STATUS_INVALID, code, field, "`%s` must be %s, not %s%s%.*s.", field, wanted,
                      node_kind_name(choice->node), choice->node->text.data ? ": " : "",
                      STR_ARG(choice->node->text));
}

static const Node *find_named(const Node *record, Str name) {
    const Node *node = node_at(record, name);
    return node ? node : node_at(node_member(record, STR("fields")), name);
}

/* A record that lacks what was guessed or remembered goes by its own names. */
static void take_choice(const Ingest *ingest, const Node *record, Role role, RoleChoice *choice) {
    Str name = str_from(role_option(ingest, role));
    if (!name.data)
        return;
    const Node *node = role_is_off(ingest, role) ? NULL : find_named(record, name);
    bool applies = node || ingest->choices[role].is_option || role_is_off(ingest, role);
    for (size_t i = 0; role == ROLE_TEXT && i < ingest->text_name_count; i++)
        applies |= find_named(record, ingest->text_names[i].name) != NULL;
    if (applies)
        *choice = (RoleChoice){node, name};
}

static Status join_named_texts(JsonRecords *records, const Node *record, Str names) {
    Ingest *ingest = records->ingest;
    for (TextName *text = ingest->text_names; text < ingest->text_names + ingest->text_name_count; text++) {
        const Node *node = find_named(record, text->name);
        if (!node)
            continue;
        text->found = true;
        TRY(role_report(ingest, ROLE_TEXT, names));
        if (node->kind <= NODE_STRING)
            BUFFER_PUSH(&records->taken_texts, const Node *, node);
        if (node->kind == NODE_STRING)
            TRY(record_add_text(ingest, node->text));
        else if (node->kind != NODE_NULL && ingest->choices[ROLE_TEXT].source == CHOICE_GIVEN)
            return refuse_value(&(RoleChoice){node, text->name}, "invalid_text", "a string");
    }
    return buffer_status(&records->taken_texts);
}

static Status set_id(Ingest *ingest, const RoleChoice *choice) {
    const Node *node = choice->node;
    if (!node && ingest->choices[ROLE_ID].is_option && !role_is_off(ingest, ROLE_ID))
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", "id_field",
                          "`id_field` names `%.*s`, which this record lacks.", STR_ARG(choice->name));
    if (!node || node->kind == NODE_NULL)
        return STATUS_OK;
    if (node->kind == NODE_STRING)
        return record_set_id(ingest, choice->name, node->text);
    Str id = cell_without_point(node->text);
    size_t sign = starts_with(id, STR("-"));
    if (node->kind == NODE_NUMBER &&
        (cell_is_digits((Str){id.data + sign, id.length - sign}) || cell_is_rounded(id)))
        return record_set_id(ingest, choice->name, id);
    return refuse_value(choice, "invalid_id", "a string or a whole number");
}

static Status set_time(JsonRecords *records, const RoleChoice *choice) {
    Ingest *ingest = records->ingest;
    if (!choice->node || choice->node->kind == NODE_NULL)
        return STATUS_OK;
    if (choice->node->kind != NODE_STRING && choice->node->kind != NODE_NUMBER)
        return refuse_value(choice, "invalid_timestamp", "a time such as 2024-03-01T08:00:00Z");
    Str value = cell_trim(choice->node->text);
    if (ingest->surveying)
        dates_observe(&ingest->dates, value);
    if (ingest->surveying || cell_absence(value) != PRESENT)
        return STATUS_OK;
    TimeValue time = {choice->name, value};
    time.is_written = written_time_parse(value, &time.written);
    if (time.is_written && time.written.needs_order && !ingest->date_order && !records->surveyed) {
        records->surveyed = true;
        TRY(records->survey_dates(ingest, choice->name));
    }
    if (records->clock && time_lacks_clock(&time))
        TRY(time_add_clock(ingest, &time, records->clock->text));
    if (records->zone)
        time.zone = cell_trim(records->zone->text);
    return record_set_time(ingest, &time);
}

static Status set_text(JsonRecords *records, const RoleChoice *choice) {
    const Node *node = choice->node;
    Str *text = &records->ingest->document.text;
    if (node_is_in_pieces(node))
        return node_join_pieces(node, &records->values, text);
    if (node_is(node, NODE_STRING))
        *text = node->text;
    else if (node && node->kind != NODE_NULL)
        return refuse_value(choice, "invalid_text", "a string");
    return STATUS_OK;
}

static Status keep_misfit(JsonRecords *records, Role role, Status status) {
    if (!role_misfits(records->ingest, role, status))
        return status;
    records->taken[role] = NULL;
    return STATUS_OK;
}

Status record_set_roles(JsonRecords *records, const Node *record, RoleChoice choices[ROLE_COUNT]) {
    Ingest *ingest = records->ingest;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        take_choice(ingest, record, role, &choices[role]);
        records->taken[role] = choices[role].node;
        if (choices[role].node)
            TRY(role_report(ingest, role, choices[role].name));
    }
    TRY(keep_misfit(records, ROLE_TIME, set_time(records, &choices[ROLE_TIME])));
    TRY(keep_misfit(records, ROLE_ID, set_id(ingest, &choices[ROLE_ID])));
    TRY(keep_misfit(records, ROLE_TEXT, set_text(records, &choices[ROLE_TEXT])));
    const Node *text = choices[ROLE_TEXT].node;
    return !text && ingest->text_names ? join_named_texts(records, record, choices[ROLE_TEXT].name)
                                       : STATUS_OK;
}
