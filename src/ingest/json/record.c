/* One JSON record. The keys that are its id, text and time are chosen by name, unless it is a post. */
#include "records.h"

#include "../record/timestamps.h"
#include "../record/written_cells.h"

/* Our own names always have their role. Another name has it only with a value that suits. */
static bool suits(const Ingest *ingest, NameMeaning meaning, const Node *node) {
    if (meaning.rank == 0)
        return true;
    if (node->kind == NODE_ARRAY)
        return meaning.role == ROLE_TEXT && node->span > 1 && node_is_in_pieces(node);
    if (node->kind != NODE_STRING && (node->kind != NODE_NUMBER || meaning.role == ROLE_TEXT))
        return false;
    return meaning.role != ROLE_TIME || reads_as_time(ingest, cell_trim(node->text));
}

/* What a record has beside its roles that may complete or replace them. */
typedef struct {
    const Node *hinted[HINT_COUNT];
    bool text_is_body;
    bool id_is_a_field; /* of the corpus, so that its ids came from elsewhere */
} Companions;

/* A text with nothing in it yields to any that has something, unless it is our own `text`. */
static int rank_of(NameMeaning meaning, const Node *node) {
    enum { EMPTY_TEXT = 1000 };
    bool yields = meaning.role == ROLE_TEXT && meaning.rank && text_is_empty(node->text);
    return meaning.rank + (yields ? EMPTY_TEXT : 0);
}

static Status choose_by_name(JsonRecords *records, const Node *record, RoleChoice choices[ROLE_COUNT],
                             Companions *others) {
    Ingest *ingest = records->ingest;
    EACH_CHILD(member, record) {
        uint32_t field_id;
        TRY(input_field_find(ingest, member->key, &field_id));
        const InputField *known = input_field(ingest, field_id);
        NameMeaning meaning = known->meaning;
        if (meaning.hint && member->kind < NODE_ARRAY && !(meaning.hint == HINT_PARENT_ID && known->settled))
            others->hinted[meaning.hint] = member;
        if (meaning.role == ROLE_NONE || meaning.hint == HINT_PARENT_ID)
            continue;
        RoleChoice *choice = &choices[meaning.role];
        if (choice->node && str_equal(choice->name, member->key))
            return record_has_twice(known->name.data);
        if (meaning.role == ROLE_TIME && is_time_of_day(member->text))
            records->clock = member;
        int rank = rank_of(meaning, member);
        if ((!choice->node || rank < choice->rank) && suits(ingest, meaning, member)) {
            *choice = (RoleChoice){member, member->key, rank};
            if (meaning.role == ROLE_ID)
                others->id_is_a_field =
                    known->settled && known->in_schema && !node_member(record, STR("fields"));
            others->text_is_body =
                meaning.role == ROLE_TEXT ? meaning.hint == HINT_BODY : others->text_is_body;
        }
    }
    records->zone = others->hinted[HINT_ZONE];
    return STATUS_OK;
}

/* The title that goes before a body, or the title or headline that stands in for an empty text. */
static const Node *choose_title(const Companions *others, RoleChoice *text) {
    const Node *title = others->hinted[HINT_TITLE], *body = others->hinted[HINT_BODY];
    if (node_is(title, NODE_STRING) && !text->node && node_is(body, NODE_NULL)) {
        *text = (RoleChoice){body, body->key, 1};
        return title;
    }
    if (!text->node || !text->rank || (!others->text_is_body && !text_is_empty(text->node->text)))
        return NULL;
    if (!node_is(title, NODE_STRING) && text_is_empty(text->node->text))
        title = others->hinted[HINT_HEADLINE];
    return node_is(title, NODE_STRING) ? title : NULL;
}

static Status fill_plain(JsonRecords *records, const Node *record) {
    Ingest *ingest = records->ingest;
    RoleChoice choices[ROLE_COUNT] = {0};
    Companions others = {0};
    TRY(choose_by_name(records, record, choices, &others));
    const Node *parent_id = others.hinted[HINT_PARENT_ID];
    if (parent_id && !choices[ROLE_ID].node && name_is_id_of(parent_id->key, choices[ROLE_TEXT].name))
        choices[ROLE_ID] = (RoleChoice){parent_id, parent_id->key};
    const Node *title = role_option(ingest, ROLE_TEXT) ? NULL : choose_title(&others, &choices[ROLE_TEXT]);
    if (title)
        TRY(text_report_pair(ingest, title->key, choices[ROLE_TEXT].name));
    TRY(record_set_roles(records, record, choices));
    if (!role_option(ingest, ROLE_ID))
        ingest->id_is_doubtful = ingest->has_several_lists || others.id_is_a_field;
    /* Our own `text` stays exactly as it was sent. */
    if (choices[ROLE_TEXT].node && !str_equal(choices[ROLE_TEXT].name, STR("text"))) {
        Str body = ingest->document.text;
        ingest->document.text = (Str){0};
        if (title)
            TRY(record_add_text(ingest, title->text));
        if (body.data)
            TRY(record_add_text(ingest, body));
    }
    EACH_CHILD(member, record) {
        TRY(record_add_member(records, member));
    }
    return STATUS_OK;
}

static Status fill(JsonRecords *records, const Node *record) {
    Ingest *ingest = records->ingest;
    if (record->kind == NODE_STRING) {
        ingest->document.text = record->text;
        return STATUS_OK;
    }
    if (record->kind != NODE_OBJECT || record->span == 1)
        return FAIL(STATUS_INVALID, "invalid_document",
                    "A document must be a string or an object such as {\"text\": \"...\"}, not %s.",
                    record->kind == NODE_OBJECT ? "an empty one" : node_kind_name(record));
    if (record[1].span + 1 == record->span && str_equal(record[1].key, STR("documents")))
        return FAIL_FIELD(STATUS_INVALID, "invalid_document", "documents",
                          "`documents` must be an array, at the top of the body.");
    const Node *post = record;
    const Layout *layout = layout_find(ingest->request.options->layout, records->page_layout, &post);
    if (!layout && ingest->request.options->layout != LAYOUT_DOCUMENTS && is_event_without_post(record)) {
        ingest_warn(ingest,
                    "Events that bring no post, such as likes, follows and deletions, were left out.");
        ingest->left_out = true;
        return STATUS_OK;
    }
    if (!layout)
        return fill_plain(records, record);
    if (ingest->report->layout == LAYOUT_NAMES[LAYOUT_DOCUMENTS])
        ingest->report->layout = layout->name;
    return post_fill(records, layout, record, post);
}

Status json_read_record(JsonRecords *records, const Node *value) {
    if (records->values.blocks)
        arena_free(&records->values);
    if (records->sample)
        return records->sample->is_cut ? STATUS_OK : json_sample_record(records, value);
    record_begin(records->ingest);
    TRY(written_json(records->ingest, value));
    records->zone = records->clock = NULL;
    records->taken_texts.length = 0;
    return record_end(records->ingest, fill(records, value));
}
