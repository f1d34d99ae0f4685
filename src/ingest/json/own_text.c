/* Whether an object has a text of its own, and so is a document and no page of them. */
#include "records.h"

#include "../values/prose.h"

static bool is_all_strings(const Node *list) {
    EACH_CHILD(item, list) {
        if (item->kind != NODE_STRING)
            return false;
    }
    return true;
}

bool text_makes_a_document(Str key, Str text) {
    return str_equal(key, STR("text")) || (!names_alike(key, STR("message")) && wording_of(text).is_sentence);
}

/* Under `text`, a list of nothing but strings may well be many texts. */
bool has_own_text(const Node *value) {
    EACH_CHILD(member, value) {
        if (word_list_has("counts|vector", member->key))
            return true;
        if (name_meaning(member->key).role != ROLE_TEXT ||
            (member->kind == NODE_ARRAY && is_all_strings(member)))
            continue;
        if (text_makes_a_document(member->key, member->text) ||
            (node_member(value, STR("id")) && wording_of(member->text).is_sentence))
            return true;
    }
    return false;
}
