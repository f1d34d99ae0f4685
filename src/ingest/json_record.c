#include "json_record.h"

#include "dates.h"
#include "payload.h"

/* The node that has a role, and what it is called. */
typedef struct {
    const Node *node;
    Str name;
    int rank;
} Choice;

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

static Status add_value(JsonRecords *records, uint32_t slot, const Node *node, FieldType usual) {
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

static bool is_taken(const JsonRecords *records, const Node *node) {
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
        TRY(add_value(records, slot, node, 0));
    }
    path->length = above;
    return STATUS_OK;
}

static Status add_member(JsonRecords *records, const Node *member) {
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

static Status choose_by_name(Reader *reader, const Node *record, Choice choices[ROLE_COUNT]) {
    EACH_CHILD(member, record) {
        uint32_t slot;
        TRY(slot_find(reader, member->key, &slot));
        const Slot *known = slot_at(reader, slot);
        if (known->meaning.role == ROLE_NONE)
            continue;
        Choice *choice = &choices[known->meaning.role];
        if (choice->node && str_equal(choice->name, member->key))
            return record_has_twice(known->name.data);
        if ((!choice->node || known->meaning.rank < choice->rank) && suits(reader, known->meaning, member))
            *choice = (Choice){member, member->key, known->meaning.rank};
    }
    return STATUS_OK;
}

static void choose_by_option(const Reader *reader, const Node *record, Role role, Choice *choice) {
    Str name = str_from(role_option(reader, role));
    if (!name.data)
        return;
    *choice = (Choice){.name = name};
    if (role_is_off(reader, role))
        return;
    choice->node = node_at(record, name);
    if (!choice->node)
        choice->node = node_at(node_member(record, STR("fields")), name);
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
    WrittenTime written;
    bool is_written = written_time_parse(value, &written);
    if (is_written && written.needs_order && !reader->date_order && !records->surveyed) {
        records->surveyed = true;
        TRY(survey_dates(reader, choice->name));
    }
    return record_set_time(reader, choice->name, value, is_written ? &written : NULL);
}

static Status set_roles(JsonRecords *records, const Node *record, Choice choices[ROLE_COUNT]) {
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
    return STATUS_OK;
}

static Status fill_plain(JsonRecords *records, const Node *record) {
    Choice choices[ROLE_COUNT] = {0};
    TRY(choose_by_name(records->reader, record, choices));
    TRY(set_roles(records, record, choices));
    EACH_CHILD(member, record) {
        TRY(add_member(records, member));
    }
    return STATUS_OK;
}

/* Version 2 of X's API refers to a retweet's original by id; twarc may have copied it in. */
static const Node *retweeted(const Node *post) {
    const Node *references = node_member(post, STR("referenced_tweets"));
    if (references)
        EACH_CHILD(reference, references) {
            const Node *type = node_member(reference, STR("type"));
            if (type && str_equal(type->text, STR("retweeted")))
                return reference;
        }
    return NULL;
}

static Status add_named(JsonRecords *records, const char *name, const Node *node, FieldType type) {
    if (node_is(node, NODE_ARRAY))
        node = node->span > 1 ? node + 1 : NULL;
    if (!node || node->kind == NODE_NULL)
        return STATUS_OK;
    uint32_t slot;
    TRY(slot_find(records->reader, str_from(name), &slot));
    /* A key of the same name that the user has added comes first. */
    if (slot_at(records->reader, slot)->last_record == records->reader->record)
        return STATUS_OK;
    return add_value(records, slot, node, type);
}

static Status add_words(Interner *words, const char *list) {
    uint32_t number;
    for (Str word; word_list_next(&list, &word);)
        TRY(interner_add(words, word, &number));
    return STATUS_OK;
}

/* The keys of a post that do not become fields under their own names. */
static Status list_spoken_for(const Reader *reader, const Layout *layout, Interner *keys) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (!role_option(reader, role))
            TRY(add_words(keys, layout->roles[role]));
    for (size_t i = 0; i < COUNT_OF(layout->fields); i++)
        TRY(add_words(keys, layout->fields[i].paths));
    return add_words(keys, layout->dropped);
}

static Status add_post_fields(JsonRecords *records, const Layout *layout, const Node *record,
                              const Node *post) {
    Interner *spoken_for = &records->spoken_for[layout - LAYOUTS];
    if (!spoken_for->count)
        TRY(list_spoken_for(records->reader, layout, spoken_for));
    EACH_CHILD(member, post) {
        if (interner_find(spoken_for, member->key) == INTERNER_ABSENT)
            TRY(add_member(records, member));
    }
    if (record != post)
        EACH_CHILD(member, record) {
            if (member != post && !word_list_has(layout->dropped, member->key))
                TRY(add_member(records, member));
        }
    for (size_t i = 0; i < COUNT_OF(layout->fields) && layout->fields[i].name; i++) {
        const LayoutField *field = &layout->fields[i];
        TRY(add_named(records, field->name, node_first(post, field->paths, NULL),
                      field->is_count ? FIELD_NUMBER : FIELD_TEXT));
    }
    const Node *author = page_included(records, "users", node_member(post, STR("author_id")));
    TRY(add_named(records, "author", node_member(author, STR("username")), FIELD_TEXT));
    TRY(add_named(records, "followers", node_at(author, STR("public_metrics.followers_count")),
                  FIELD_NUMBER));
    return add_named(records, "repost_of", node_member(retweeted(post), STR("id")), FIELD_TEXT);
}

static Status fill_post(JsonRecords *records, const Layout *layout, const Node *record, const Node *post) {
    Reader *reader = records->reader;
    Choice choices[ROLE_COUNT] = {0};
    for (Role role = 0; role < ROLE_COUNT; role++)
        choices[role].node = node_first(post, layout->roles[role], &choices[role].name);
    const Node *reference = retweeted(post), *original = node_first(post, layout->original, NULL);
    if (reference && !(original = page_included(records, "tweets", node_member(reference, STR("id")))))
        original = reference;
    const Node *whole_text = node_first(original, layout->roles[ROLE_TEXT], NULL);
    /* Any number of reposts may take the text of one included post. */
    if (whole_text && reference)
        TRY(source_charge(&reader->source, whole_text->text.length + original->span));
    if (whole_text && choices[ROLE_TEXT].node)
        choices[ROLE_TEXT].node = whole_text;
    else if (original)
        reader_warn(reader, "Some reposts came without their originals, so their text may be cut short.");
    TRY(set_roles(records, post, choices));
    if (reader->document.text.data && layout->markup != MARKUP_NONE) {
        records->text.length = 0;
        TRY(markup_strip(layout->markup, reader->document.text, &records->text));
        reader->document.text = buffer_str(&records->text);
    }
    return add_post_fields(records, layout, record, post);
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
    return fill_post(records, layout, record, post);
}

Status record_read(JsonRecords *records, const Node *value) {
    if (records->values.blocks)
        arena_free(&records->values);
    record_begin(records->reader);
    return record_end(records->reader, fill(records, value));
}
