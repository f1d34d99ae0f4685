/* A service's posts to documents, by their layout. */
#include "records.h"

#include "kindred/document/date_parser.h"

/* Version 2 of X's API refers to a retweet's original by id; twarc may have copied it in. */
static const Node *retweeted(const Layout *layout, const Node *post) {
    const Node *references = node_first(post, layout->references, NULL);
    if (references)
        EACH_CHILD(reference, references) {
            const Node *type = node_member(reference, STR("type"));
            if (type && word_list_has("retweeted|reposted", type->text))
                return reference;
        }
    return NULL;
}

static Status add_named(JsonRecords *records, const char *name, const Node *node, FieldType type) {
    if (node_is(node, NODE_ARRAY))
        node = node->span > 1 ? node + 1 : NULL;
    if (!node || node->kind == NODE_NULL)
        return STATUS_OK;
    uint32_t field_id;
    TRY(input_field_find(records->ingest, str_from(name), &field_id));
    /* A key of the same name that the user has added comes first. */
    if (input_field(records->ingest, field_id)->last_record == records->ingest->record)
        return STATUS_OK;
    return record_add_node(records, field_id, node, type);
}

static Status add_words(Interner *words, const char *list) {
    uint32_t number;
    for (Str word; word_list_next(&list, &word);)
        TRY(interner_add(words, word, &number));
    return STATUS_OK;
}

/* The keys of a post that do not become fields under their own names. */
static Status list_mapped_keys(const Ingest *ingest, const Layout *layout, Interner *keys) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (!role_option(ingest, role))
            TRY(add_words(keys, layout->roles[role]));
    for (size_t i = 0; i < COUNT_OF(layout->fields); i++)
        TRY(add_words(keys, layout->fields[i].paths));
    return add_words(keys, layout->dropped);
}

static Status add_other_keys(JsonRecords *records, const Layout *layout, const Node *record,
                             const Node *post) {
    Interner *mapped_keys = &records->mapped_keys[layout - LAYOUTS];
    if (!mapped_keys->count)
        TRY(list_mapped_keys(records->ingest, layout, mapped_keys));
    EACH_CHILD(member, post) {
        if (interner_find(mapped_keys, member->key) == INTERNER_ABSENT)
            TRY(record_add_member(records, member));
    }
    if (record != post)
        EACH_CHILD(member, record) {
            if (member != post && interner_find(mapped_keys, member->key) == INTERNER_ABSENT &&
                !node_member(post, member->key))
                TRY(record_add_member(records, member));
        }
    return STATUS_OK;
}

static Status add_listed(JsonRecords *records, const LayoutField fields[LAYOUT_FIELDS], const Node *node) {
    for (const LayoutField *field = fields; field < fields + LAYOUT_FIELDS && field->name; field++)
        TRY(add_named(records, field->name, node_first(node, field->paths, NULL),
                      field->is_count ? FIELD_NUMBER : FIELD_TEXT));
    return STATUS_OK;
}

static Status add_included(JsonRecords *records, const Node *post, const Node *reference) {
    const Node *author = page_included(records, "users", node_member(post, STR("author_id")));
    TRY(add_named(records, "author", node_member(author, STR("username")), FIELD_TEXT));
    TRY(add_named(records, "followers", node_at(author, STR("public_metrics.followers_count")),
                  FIELD_NUMBER));
    return add_named(records, "repost_of", node_member(reference, STR("id")), FIELD_TEXT);
}

/* X gives each version of a post a new id. They all take the first, and none replaces a later one. */
static Status follow_edits(JsonRecords *records, const Layout *layout, const Node *post, RoleChoice *id) {
    const Node *history = node_first(post, layout->edits, NULL);
    size_t version = 0, place = 0;
    if (!id->node || role_option(records->ingest, ROLE_ID))
        return STATUS_OK;
    if (node_is(history, NODE_ARRAY))
        EACH_CHILD(edit, history) {
            version = str_equal(edit->text, id->node->text) ? place : version;
            place++;
        }
    id->node = version ? history + 1 : id->node;
    MapValue *latest = str_map_find(&records->latest_edits, id->node->text);
    if (!latest && !version)
        return STATUS_OK;
    TRY(str_map_add(&records->latest_edits, id->node->text, (MapValue){version}, &latest));
    records->ingest->left_out = version < latest->number;
    records->ingest->id_is_sure = true;
    latest->number = version < latest->number ? latest->number : version;
    return STATUS_OK;
}

/* X's archive, and a search that did not ask for more, show a repost only by how its text begins. */
static bool is_cut_repost(Str text) {
    return starts_with(text, STR("RT @")) && str_equal((Str){text.data + text.length - 3, 3}, STR("…"));
}

static Status take_whole_text(JsonRecords *records, const Layout *layout, const Node *post,
                              const Node *reference, RoleChoice *text) {
    Ingest *ingest = records->ingest;
    const Node *original = node_first(post, layout->original, NULL);
    if (reference && !(original = page_included(records, "posts", node_member(reference, STR("id")))))
        original = reference;
    const Node *whole = node_first(original, layout->roles[ROLE_TEXT], NULL);
    /* Any number of reposts may take the text of one included post. */
    if (whole && reference)
        TRY(unpacked_count(&ingest->request, &ingest->stream.repeated, whole->text.length + original->span));
    if (whole && text->node)
        text->node = whole;
    else if (original || (text->node && is_cut_repost(text->node->text)))
        ingest_warn(ingest, "Some reposts came without their originals, so their text may be cut short.");
    return STATUS_OK;
}

/* Older feeds give a repost no id, so it gets one from the post's and the reposter's. */
static Status choose_reposts_own(JsonRecords *records, const FeedRepost *repost, const Node *record,
                                 RoleChoice choices[ROLE_COUNT], Node *made_id) {
    RoleChoice *id = &choices[ROLE_ID];
    const Node *own_id = node_first(record, repost->id, NULL);
    choices[ROLE_TIME].node = node_first(record, repost->time, &choices[ROLE_TIME].name);
    if (!own_id && id->node) {
        records->id.length = 0;
        buffer_append_str(&records->id, id->node->text);
        buffer_append_str(&records->id, STR("#"));
        buffer_append_str(&records->id, node_first(record, repost->by, NULL)->text);
        *made_id = (Node){.text = buffer_str(&records->id), .span = 1, .kind = NODE_STRING};
        own_id = made_id;
    }
    id->node = own_id;
    return buffer_status(&records->id);
}

static Status make_address(JsonRecords *records, const char *paths, const Node *post, RoleChoice *id,
                           Node *made_id) {
    records->id.length = 0;
    buffer_append_str(&records->id, STR("at:/"));
    for (Str path; word_list_next(&paths, &path);) {
        const Node *part = node_at(post, path);
        if (!node_is(part, NODE_STRING))
            return STATUS_OK;
        buffer_append_str(&records->id, STR("/"));
        buffer_append_str(&records->id, part->text);
    }
    *made_id = (Node){.text = buffer_str(&records->id), .span = 1, .kind = NODE_STRING};
    *id = (RoleChoice){made_id, STR("commit.rkey")};
    records->ingest->id_is_sure = true;
    return buffer_status(&records->id);
}

static bool read_time(const Node *node, int64_t *time) {
    WrittenTime written;
    Field microseconds;
    if (node_is(node, NODE_NUMBER) && str_equal(node->key, STR("time_us")) &&
        cell_plain_number(node->text, '.', &microseconds) && microseconds.number > 0 &&
        microseconds.number < 1e17) {
        *time = (int64_t)(microseconds.number / 1000);
        return true;
    }
    return node && written_time_parse(node->text, &written) &&
           written_time_resolve(&written, DATE_ORDER_UNKNOWN, time);
}

/* Bluesky's authors set their posts' times, so one later than the service first saw the post is replaced. */
static void choose_earlier_time(const Layout *layout, const Node *post, RoleChoice *time) {
    const Node *seen = node_first(post, layout->seen_at, NULL);
    int64_t seen_at, claimed;
    if (read_time(seen, &seen_at) && (!read_time(time->node, &claimed) || seen_at < claimed))
        time->node = seen;
}

Status post_fill(JsonRecords *records, const Layout *layout, const Node *record, const Node *post) {
    Ingest *ingest = records->ingest;
    RoleChoice choices[ROLE_COUNT] = {0};
    for (Role role = 0; role < ROLE_COUNT; role++)
        choices[role].node = node_first(post, layout->roles[role], &choices[role].name);
    const Node *reference = retweeted(layout, post);
    bool in_feed_as_repost = layout->repost && node_first(record, layout->repost->by, NULL);
    Node made_id;
    if (in_feed_as_repost)
        TRY(choose_reposts_own(records, layout->repost, record, choices, &made_id));
    else if (layout->seen_at)
        choose_earlier_time(layout, post, &choices[ROLE_TIME]);
    if (layout->address)
        TRY(make_address(records, layout->address, post, &choices[ROLE_ID], &made_id));
    TRY(follow_edits(records, layout, post, &choices[ROLE_ID]));
    TRY(take_whole_text(records, layout, post, reference, &choices[ROLE_TEXT]));
    TRY(record_set_roles(records, post, choices));
    if (ingest->document.text.data && layout->markup != MARKUP_NONE) {
        records->text.length = 0;
        TRY(markup_strip(layout->markup, ingest->document.text, &records->text));
        ingest->document.text = buffer_str(&records->text);
    }
    TRY(add_other_keys(records, layout, record, post));
    if (in_feed_as_repost)
        return add_listed(records, layout->repost->fields, record);
    TRY(add_listed(records, layout->fields, post));
    return layout->references ? add_included(records, post, reference) : STATUS_OK;
}
