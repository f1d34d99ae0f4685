#include "json_record.h"

#include "dates.h"
#include "payload.h"

static const char *kind_name(const Node *node) {
    static const char *const names[] = {"null", "a boolean", "a number", "a string", "an array", "an object"};
    return names[node->kind];
}

static Status refuse_value(const Choice *choice, const char *code, const char *wanted) {
    char field[128];
    str_copy_valid(field, sizeof field, choice->name);
    return FAIL_FIELD(STATUS_INVALID, code, field, "`%s` must be %s, not %s%s%.*s.", field, wanted,
                      kind_name(choice->node), choice->node->text.data ? ": " : "",
                      STR_ARG(choice->node->text));
}

/* A value takes its field's settled type when nothing is lost by that. False when it is missing. */
static bool convert_scalar(const Node *node, FieldType wanted, Field *field) {
    *field = (Field){.type = FIELD_TEXT, .text = node->text};
    if (wanted == FIELD_TEXT)
        return true;
    if (node->kind == NODE_NUMBER)
        cell_plain_number(node->text, field);
    else if (node->kind == NODE_BOOLEAN || wanted == FIELD_BOOLEAN)
        cell_boolean(node->text, field);
    else if (wanted == FIELD_NUMBER && !memchr(node->text.data, ',', node->text.length))
        cell_number(node->text, DECIMAL_POINT, field);
    return field->type != FIELD_TEXT || !wanted || wanted == FIELD_JSON ||
           cell_absence(node->text) == PRESENT;
}

Status record_add_node(JsonRecords *records, uint32_t slot, const Node *node, FieldType usual) {
    FieldType settled = slot_at(records->reader, slot)->settled;
    Field field = {.type = settled == FIELD_TEXT ? FIELD_TEXT : FIELD_JSON};
    if (node->kind >= NODE_ARRAY) {
        SCOPED(buffer_free) Buffer written = {0};
        TRY(node_write(node, NULL, &written));
        TRY(str_copy(&records->values, buffer_str(&written), &field.text));
    } else if (!convert_scalar(node, settled ? settled : usual, &field)) {
        return STATUS_OK;
    }
    return record_add(records->reader, slot, &field);
}

static inline bool is_taken(const JsonRecords *records, const Node *node) {
    for (size_t i = 0; i < BUFFER_COUNT(&records->taken_texts, const Node *); i++)
        if (node == BUFFER_ITEMS(&records->taken_texts, const Node *)[i])
            return true;
    return node == records->taken[ROLE_ID] || node == records->taken[ROLE_TEXT] ||
           node == records->taken[ROLE_TIME];
}

/* A nested object's members become fields with dotted names. `path` holds the names above this one. */
static Status add_field(JsonRecords *records, const Node *node, bool flatten) {
    if (node->kind == NODE_NULL || is_taken(records, node))
        return STATUS_OK;
    Buffer *path = &records->path;
    size_t above = path->length;
    if (above || node->kind == NODE_OBJECT) {
        buffer_append_str(path, node->key);
        TRY(buffer_status(path));
    }
    uint32_t slot;
    TRY(slot_find(records->reader, path->length ? buffer_str(path) : node->key, &slot));
    if (flatten && node->kind == NODE_OBJECT && node->span > 1 &&
        slot_at(records->reader, slot)->settled != FIELD_TEXT) {
        buffer_append(path, ".", 1);
        EACH_CHILD(member, node) {
            TRY(add_field(records, member, true));
        }
    } else {
        TRY(record_add_node(records, slot, node, 0));
    }
    path->length = above;
    return STATUS_OK;
}

Status record_add_member(JsonRecords *records, const Node *member) {
    if (member->kind == NODE_NULL || is_taken(records, member))
        return STATUS_OK;
    if (str_equal(member->key, STR("counts")))
        return record_set_counts(records->reader, member);
    if (str_equal(member->key, STR("vector")))
        return record_set_vector(records->reader, member);
    records->path.length = 0;
    if (member->kind != NODE_OBJECT || !str_equal(member->key, STR("fields")))
        return add_field(records, member, true);
    EACH_CHILD(listed, member) {
        TRY(add_field(records, listed, false));
    }
    return STATUS_OK;
}

/* Our own names always have their role. Another name has it only with a value that suits. */
static bool suits(const Reader *reader, Meaning meaning, const Node *node) {
    if (meaning.rank == 0)
        return true;
    if (node->kind != NODE_STRING && (node->kind != NODE_NUMBER || meaning.role == ROLE_TEXT))
        return false;
    return meaning.role != ROLE_TIME || looks_like_time(reader, cell_trim(node->text));
}

/* What a record has beside its roles that may complete or replace them. */
typedef struct {
    const Node *hinted[HINT_COUNT];
    bool text_is_body;
} Companions;

/* A text with nothing in it yields to any that has something, unless it is our own `text`. */
static int rank_of(Meaning meaning, const Node *node) {
    enum { EMPTY_TEXT = 1000 };
    bool yields = meaning.role == ROLE_TEXT && meaning.rank && text_is_empty(node->text);
    return meaning.rank + (yields ? EMPTY_TEXT : 0);
}

static Status choose_by_name(JsonRecords *records, const Node *record, Choice choices[ROLE_COUNT],
                             Companions *others) {
    Reader *reader = records->reader;
    EACH_CHILD(member, record) {
        uint32_t slot;
        TRY(slot_find(reader, member->key, &slot));
        const Slot *known = slot_at(reader, slot);
        Meaning meaning = known->meaning;
        if (meaning.hint && member->kind < NODE_ARRAY && !(meaning.hint == HINT_PARENT_ID && known->settled))
            others->hinted[meaning.hint] = member;
        if (meaning.role == ROLE_NONE || meaning.hint == HINT_PARENT_ID)
            continue;
        Choice *choice = &choices[meaning.role];
        if (choice->node && str_equal(choice->name, member->key))
            return record_has_twice(known->name.data);
        if (meaning.role == ROLE_TIME && looks_like_clock(member->text))
            records->clock = member;
        int rank = rank_of(meaning, member);
        if ((!choice->node || rank < choice->rank) && suits(reader, meaning, member)) {
            *choice = (Choice){member, member->key, rank};
            others->text_is_body =
                meaning.role == ROLE_TEXT ? meaning.hint == HINT_BODY : others->text_is_body;
        }
    }
    records->zone = others->hinted[HINT_ZONE];
    return STATUS_OK;
}

static const Node *find_named(const Node *record, Str name) {
    const Node *node = node_at(record, name);
    return node ? node : node_at(node_member(record, STR("fields")), name);
}

static void choose_by_option(const Reader *reader, const Node *record, Role role, Choice *choice) {
    Str name = str_from(role_option(reader, role));
    if (name.data)
        *choice = (Choice){role_is_off(reader, role) ? NULL : find_named(record, name), name};
}

static Status join_named_texts(JsonRecords *records, const Node *record, Str names) {
    Reader *reader = records->reader;
    for (TextName *text = reader->text_names; text < reader->text_names + reader->text_name_count; text++) {
        const Node *node = find_named(record, text->name);
        if (!node)
            continue;
        text->found = true;
        TRY(role_report(reader, ROLE_TEXT, names));
        BUFFER_PUSH(&records->taken_texts, const Node *, node);
        if (node->kind == NODE_STRING)
            TRY(record_add_text(reader, node->text));
        else if (node->kind != NODE_NULL)
            return refuse_value(&(Choice){node, text->name}, "invalid_text", "a string");
    }
    return buffer_status(&records->taken_texts);
}

static Status set_id(Reader *reader, const Choice *choice) {
    const Node *node = choice->node;
    if (!node && role_option(reader, ROLE_ID) && !role_is_off(reader, ROLE_ID))
        return FAIL_FIELD(STATUS_INVALID, "unknown_field", "id_field",
                          "`id_field` names `%.*s`, which this record lacks.", STR_ARG(choice->name));
    if (!node || node->kind == NODE_NULL)
        return STATUS_OK;
    if (node->kind == NODE_STRING)
        return record_set_id(reader, choice->name, node->text);
    Str id = cell_without_point(node->text);
    size_t sign = cell_starts(id, STR("-"));
    if (node->kind == NODE_NUMBER &&
        (cell_is_digits((Str){id.data + sign, id.length - sign}) || cell_is_rounded(id)))
        return record_set_id(reader, choice->name, id);
    return refuse_value(choice, "invalid_id", "a string or a whole number");
}

/* The first date whose order is in doubt costs one more pass, to see what all the others say. */
static Status survey_dates(Reader *reader, Str column) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(reader_close) Reader survey = {.surveying = true};
    IngestRequest request = reader->request;
    IngestReport report;
    request.schema = NULL;
    TRY(reader_open(&survey, &scratch, &request, &report));
    Status status = ingest_json(&survey);
    /* Bad bytes further on will stop the real pass too, and be blamed on the right record there. */
    if (status != STATUS_OK && status != STATUS_MALFORMED)
        return status;
    return dates_settle(reader, &survey.dates, column);
}

static Status set_time(JsonRecords *records, const Choice *choice) {
    Reader *reader = records->reader;
    if (!choice->node || choice->node->kind == NODE_NULL)
        return STATUS_OK;
    if (choice->node->kind != NODE_STRING && choice->node->kind != NODE_NUMBER)
        return refuse_value(choice, "invalid_timestamp", "a time such as 2024-03-01T08:00:00Z");
    Str value = cell_trim(choice->node->text);
    if (reader->surveying)
        dates_observe(&reader->dates, value);
    if (reader->surveying || cell_absence(value) != PRESENT)
        return STATUS_OK;
    TimeValue time = {choice->name, value};
    time.is_written = written_time_parse(value, &time.written);
    if (time.is_written && time.written.needs_order && !reader->date_order && !records->surveyed) {
        records->surveyed = true;
        TRY(survey_dates(reader, choice->name));
    }
    if (records->clock && time_lacks_clock(&time))
        TRY(time_add_clock(reader, &time, records->clock->text));
    if (records->zone)
        time.zone = cell_trim(records->zone->text);
    return record_set_time(reader, &time);
}

Status record_set_roles(JsonRecords *records, const Node *record, Choice choices[ROLE_COUNT]) {
    Reader *reader = records->reader;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        choose_by_option(reader, record, role, &choices[role]);
        records->taken[role] = choices[role].node;
        if (choices[role].node)
            TRY(role_report(reader, role, choices[role].name));
    }
    TRY(set_time(records, &choices[ROLE_TIME]));
    TRY(set_id(reader, &choices[ROLE_ID]));
    const Node *text = choices[ROLE_TEXT].node;
    if (node_is(text, NODE_STRING))
        reader->document.text = text->text;
    else if (text && text->kind != NODE_NULL)
        return refuse_value(&choices[ROLE_TEXT], "invalid_text", "a string");
    return !text && reader->text_names ? join_named_texts(records, record, choices[ROLE_TEXT].name)
                                       : STATUS_OK;
}

/* The title that goes before a body, or the title or headline that stands in for an empty text. */
static const Node *choose_title(const Companions *others, Choice *text) {
    const Node *title = others->hinted[HINT_TITLE], *body = others->hinted[HINT_BODY];
    if (node_is(title, NODE_STRING) && !text->node && node_is(body, NODE_NULL)) {
        *text = (Choice){body, body->key, 1};
        return title;
    }
    if (!text->node || !text->rank || (!others->text_is_body && !text_is_empty(text->node->text)))
        return NULL;
    if (!node_is(title, NODE_STRING) && text_is_empty(text->node->text))
        title = others->hinted[HINT_HEADLINE];
    return node_is(title, NODE_STRING) ? title : NULL;
}

static Status fill_plain(JsonRecords *records, const Node *record) {
    Reader *reader = records->reader;
    Choice choices[ROLE_COUNT] = {0};
    Companions others = {0};
    TRY(choose_by_name(records, record, choices, &others));
    const Node *parent_id = others.hinted[HINT_PARENT_ID];
    if (parent_id && !choices[ROLE_ID].node && name_is_id_of(parent_id->key, choices[ROLE_TEXT].name))
        choices[ROLE_ID] = (Choice){parent_id, parent_id->key};
    const Node *title = role_option(reader, ROLE_TEXT) ? NULL : choose_title(&others, &choices[ROLE_TEXT]);
    if (title)
        TRY(text_report_pair(reader, title->key, choices[ROLE_TEXT].name));
    TRY(record_set_roles(records, record, choices));
    /* Our own `text` stays exactly as it was sent. */
    if (choices[ROLE_TEXT].node && !str_equal(choices[ROLE_TEXT].name, STR("text"))) {
        Str body = reader->document.text;
        reader->document.text = (Str){0};
        if (title)
            TRY(record_add_text(reader, title->text));
        if (body.data)
            TRY(record_add_text(reader, body));
    }
    EACH_CHILD(member, record) {
        TRY(record_add_member(records, member));
    }
    return STATUS_OK;
}

static Status fill(JsonRecords *records, const Node *record) {
    Reader *reader = records->reader;
    if (record->kind == NODE_STRING) {
        reader->document.text = record->text;
        return STATUS_OK;
    }
    if (record->kind != NODE_OBJECT || record->span == 1)
        return FAIL(STATUS_INVALID, "invalid_document",
                    "A document must be a string or an object such as {\"text\": \"...\"}, not %s.",
                    record->kind == NODE_OBJECT ? "an empty one" : kind_name(record));
    if (record[1].span + 1 == record->span && str_equal(record[1].key, STR("documents")))
        return FAIL_FIELD(STATUS_INVALID, "invalid_document", "documents",
                          "`documents` must be an array, at the top of the body.");
    const Node *post = record;
    const Layout *layout = layout_find(reader->request.options->layout, records->page_layout, &post);
    if (!layout)
        return fill_plain(records, record);
    if (reader->report->layout == LAYOUT_NAMES[LAYOUT_DOCUMENTS])
        reader->report->layout = layout->name;
    return post_fill(records, layout, record, post);
}

Status record_read(JsonRecords *records, const Node *value) {
    if (records->values.blocks)
        arena_free(&records->values);
    record_begin(records->reader);
    records->zone = records->clock = NULL;
    records->taken_texts.length = 0;
    return record_end(records->reader, fill(records, value));
}
