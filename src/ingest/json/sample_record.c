/* A JSON record as a row of the sample. Nested keys are columns with dotted names, as they are fields. */
#include "records.h"

/* As in our own listings, where whatever is under `fields` is meant as a field. */
static bool is_our_own(const Node *record) {
    EACH_CHILD(member, record) {
        if (!word_list_has("id|text|timestamp|fields|counts|vector", member->key))
            return false;
    }
    return node_member(record, STR("fields"));
}

static Status sample_members(JsonRecords *records, const Node *object, bool is_nested) {
    Buffer *path = &records->path;
    size_t above = path->length;
    EACH_CHILD(member, object) {
        if (!is_nested && word_list_has("counts|vector", member->key))
            continue;
        if (!is_nested && member->kind == NODE_OBJECT && str_equal(member->key, STR("fields"))) {
            TRY(sample_members(records, member, true));
            continue;
        }
        buffer_append_str(path, member->key);
        if (member->kind == NODE_OBJECT)
            buffer_append(path, ".", 1);
        TRY(buffer_status(path));
        Str value = member->kind == NODE_NULL || member->kind == NODE_BOOLEAN ? STR("") : member->text;
        if (node_is_in_pieces(member) && name_meaning(member->key).role == ROLE_TEXT)
            TRY(node_join_pieces(member, &records->values, &value));
        records->has_lists |= member->kind == NODE_ARRAY;
        if (member->kind == NODE_OBJECT && path->length <= NAME_LIMIT)
            TRY(sample_members(records, member, true));
        else if (value.data && path->length && path->length <= NAME_LIMIT)
            TRY(sample_add(records->ingest, records->sample, buffer_str(path),
                           is_nested ? member->key : (Str){0}, value));
        path->length = above;
    }
    return STATUS_OK;
}

Status json_sample_record(JsonRecords *records, const Node *record) {
    Sample *sample = records->sample;
    const Node *post = record;
    if (record->kind == NODE_OBJECT) {
        const Layout *layout =
            layout_find(records->ingest->request.options->layout, records->page_layout, &post);
        sample->is_settled |= layout || is_our_own(record);
        records->path.length = 0;
        TRY(sample_members(records, post, false));
        records->has_content = records->has_content || layout || has_own_text(record);
    } else {
        sample->is_settled = records->has_content = true;
    }
    sample_end_record(records->ingest, sample);
    return STATUS_OK;
}
