/* A record's other keys, as its fields, counts and vector. */
#include "records.h"

#include "../record/counts_and_vector.h"
#include "kindred/document/derived.h"

/* A value takes its field's settled type when nothing is lost by that. False when it is missing. */
static bool convert_scalar(const Node *node, FieldType wanted, Field *field) {
    *field = (Field){.type = FIELD_TEXT, .text = node->text};
    if (wanted == FIELD_TEXT)
        return true;
    if (node->kind == NODE_NUMBER)
        cell_plain_number(node->text, '.', field);
    else if (node->kind == NODE_BOOLEAN || wanted == FIELD_BOOLEAN)
        cell_boolean(node->text, field);
    else if (wanted == FIELD_NUMBER && !memchr(node->text.data, ',', node->text.length))
        cell_number(node->text, DECIMAL_POINT, field);
    return field->type != FIELD_TEXT || !wanted || wanted == FIELD_JSON ||
           cell_absence(node->text) == PRESENT;
}

Status record_add_node(JsonRecords *records, uint32_t field_id, const Node *node, FieldType usual) {
    FieldType settled = input_field(records->ingest, field_id)->settled;
    Field field = {.type = settled == FIELD_TEXT ? FIELD_TEXT : FIELD_JSON};
    if (node->kind >= NODE_ARRAY) {
        SCOPED(buffer_free) Buffer written = {0};
        TRY(node_write(node, NULL, &written));
        TRY(str_copy(&records->values, buffer_str(&written), &field.text));
    } else if (!convert_scalar(node, settled ? settled : usual, &field)) {
        return STATUS_OK;
    }
    return record_add(records->ingest, field_id, &field);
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
    /* As in our own download. It is worked out again. */
    if (above && derived_find(buffer_str(path), ~0U) != NOT_DERIVED) {
        path->length = above;
        return STATUS_OK;
    }
    uint32_t field_id;
    TRY(input_field_find(records->ingest, path->length ? buffer_str(path) : node->key, &field_id));
    if (flatten && node->kind == NODE_OBJECT && node->span > 1 &&
        input_field(records->ingest, field_id)->settled != FIELD_TEXT) {
        buffer_append(path, ".", 1);
        EACH_CHILD(member, node) {
            TRY(add_field(records, member, true));
        }
    } else {
        TRY(record_add_node(records, field_id, node, 0));
    }
    path->length = above;
    return STATUS_OK;
}

Status record_add_member(JsonRecords *records, const Node *member) {
    if (member->kind == NODE_NULL || is_taken(records, member))
        return STATUS_OK;
    if (str_equal(member->key, STR("counts")))
        return record_set_counts(records->ingest, member);
    if (str_equal(member->key, STR("vector")))
        return record_set_vector(records->ingest, member);
    records->path.length = 0;
    if (member->kind != NODE_OBJECT || !str_equal(member->key, STR("fields")))
        return add_field(records, member, true);
    EACH_CHILD(listed, member) {
        TRY(add_field(records, listed, false));
    }
    return STATUS_OK;
}
