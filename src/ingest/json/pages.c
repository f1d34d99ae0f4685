/* Objects that hold documents instead of being one: our own {"documents": [...]} and services' pages. */
#include "records.h"

bool key_holds_documents(Str key) {
    return word_list_has("documents|items|data|statuses|posts|feed|tweets|results|records|mentions|rows",
                         key);
}

/* Whether a key beside the documents is only about paging, or the whole of a stream's notice. */
static bool key_is_paging(Str key) {
    return word_list_has(
        "next|cursor|meta|includes|errors|search_metadata|matching_rules|__twarc|hitsTotal|accounts|"
        "hashtags|limit|delete|scrub_geo|status_withheld|user_withheld|disconnect|warning|tweet_edit",
        key);
}

static bool is_own_content(const JsonRecords *records, const Node *member) {
    const char *text_field = records->ingest->request.options->text_field;
    if (text_field && starts_with(str_from(text_field), member->key))
        return true;
    for (size_t i = 0; text_field && i < records->ingest->text_name_count; i++)
        if (starts_with(records->ingest->text_names[i].name, member->key))
            return true;
    NameMeaning meaning = name_meaning(member->key);
    Role role = meaning.hint == HINT_PARENT_ID ? ROLE_NONE : meaning.role;
    return ((role == ROLE_ID || role == ROLE_TEXT) && member->kind < NODE_ARRAY) ||
           word_list_has("counts|vector", member->key);
}

static bool holds_documents(const Node *member) {
    if (member->kind == NODE_OBJECT)
        return str_equal(member->key, STR("data")) && node_member(member, STR("id")) &&
               node_member(member, STR("text"));
    if (member->kind != NODE_ARRAY || !key_holds_documents(member->key))
        return false;
    return str_equal(member->key, STR("documents")) || member->span == 1 || member[1].kind == NODE_OBJECT;
}

const Node *page_documents(const JsonRecords *records, const Node *value) {
    if (value->kind != NODE_OBJECT)
        return NULL;
    const Node *list = NULL;
    if (records->ingest->request.with_envelope) {
        list = node_member(value, STR("documents"));
        return node_is(list, NODE_ARRAY) ? list : NULL;
    }
    if (name_means_none(records->ingest->choices[CHOICE_RECORDS].name))
        return NULL;
    EACH_CHILD(member, value) {
        if (member->kind >= NODE_ARRAY && (!list || list->span == 1) && holds_documents(member))
            list = member;
    }
    if (list)
        EACH_CHILD(member, value) {
            if (is_own_content(records, member))
                return NULL;
        }
    return list;
}

Status json_read_list(JsonRecords *records, const Node *page, const Node *list) {
    /* Only X's pages say anything about their posts. */
    if (str_equal(list->key, STR("data"))) {
        records->page_layout = layout_of_page(page);
        TRY(page_index_included(records, page, "posts|tweets"));
        TRY(page_index_included(records, page, "users"));
    }
    if (list->kind == NODE_OBJECT)
        TRY(json_read_record(records, list));
    else
        EACH_CHILD(item, list) {
            TRY(json_read_record(records, item));
        }
    records->page_layout = NULL;
    str_map_free(&records->included);
    return STATUS_OK;
}

/* {"meta": {"result_count": 0}}, {"limit": {"track": 12}}. */
static bool is_notice(const Node *value) {
    if (value->kind != NODE_OBJECT || value->span == 1)
        return false;
    EACH_CHILD(member, value) {
        if (member->kind < NODE_ARRAY || !key_is_paging(member->key))
            return false;
    }
    return true;
}

/* What a service says went wrong, if `value` is its error reply. Logs have an `error` and a `message` too, so
 * those count only among posts, or with an error that is the AT Protocol's own. */
static const Node *service_error(const Ingest *ingest, const Node *value) {
    static const char keys[] =
        "title|type|detail|status|error|errors|message|error_description|reason|client_id|"
        "registration_url|required_enrollment|account_id|product_name|period|scope|connection_issue|request";
    static const char protocol_errors[] =
        "InvalidRequest|ExpiredToken|InvalidToken|AuthMissing|AuthenticationRequired|"
        "RateLimitExceeded|InternalServerError|UpstreamFailure|UpstreamTimeout|NotEnoughResources|"
        "MethodNotImplemented|BadQueryString";
    const Node *error = node_member(value, STR("error"));
    error = error ? error : node_member(value, STR("title"));
    if (!node_is(error, NODE_STRING) || ingest->request.options->layout == LAYOUT_DOCUMENTS)
        return NULL;
    EACH_CHILD(member, value) {
        if (!word_list_has(keys, member->key))
            return NULL;
    }
    if (ingest->report->layout != LAYOUT_NAMES[LAYOUT_DOCUMENTS] || ingest->request.options->layout > 0)
        return error;
    const Node *type = node_member(value, STR("type"));
    bool is_problem = type && (str_equal(type->text, STR("about:blank")) ||
                               starts_with(type->text, STR("https://api.x.com/")) ||
                               starts_with(type->text, STR("https://api.twitter.com/")));
    bool is_bare = str_equal(error->key, STR("error")) &&
                   value->span == 2u + (node_member(value, STR("error_description")) != NULL);
    return !ingest->request.options->text_field &&
                   (is_problem || is_bare || word_list_has(protocol_errors, error->text))
               ? error
               : NULL;
}

static Status check_other_keys(JsonRecords *records, const Node *page, const Node *list) {
    Ingest *ingest = records->ingest;
    EACH_CHILD(member, page) {
        if (member == list || key_is_paging(member->key))
            continue;
        records->has_lists |= member->kind >= NODE_ARRAY;
        for (const Option *option = ingest_options; option->name; option++)
            if (str_equal(member->key, str_from(option->name)) && str_equal(list->key, STR("documents")))
                return FAIL_FIELD(STATUS_INVALID, "unknown_option", option->name,
                                  "`%s` goes in the query string, not beside `documents`.", option->name);
        ingest_warn(ingest, "The documents were read from `%.*s`; `%.*s` beside it was left out.",
                    STR_ARG(list->key), STR_ARG(member->key));
    }
    return STATUS_OK;
}

static Status read_envelope(JsonRecords *records, const Node *value, const Node *list) {
    Ingest *ingest = records->ingest;
    if (!list || ingest->report->envelope.data)
        return FAIL_FIELD(STATUS_INVALID, "missing_documents", "documents",
                          "The body must be one JSON object with an array of `documents`.");
    SCOPED(buffer_free) Buffer envelope = {0};
    TRY(node_write(value, list, &envelope));
    TRY(str_copy(ingest->arena, buffer_str(&envelope), &ingest->report->envelope));
    return json_read_list(records, value, list);
}

Status json_read_value(JsonRecords *records, const Node *value) {
    Ingest *ingest = records->ingest;
    const Node *list = page_documents(records, value);
    if (ingest->request.with_envelope)
        return read_envelope(records, value, list);
    if (list) {
        TRY(check_other_keys(records, value, list));
        return json_read_list(records, value, list);
    }
    const Node *error = service_error(ingest, value);
    if (error) {
        ingest_warn(ingest,
                    "A service's error reply, `%.*s`, was left out, so posts may be missing. If it is a "
                    "document, say `layout=documents`.",
                    STR_ARG(error->text));
        return STATUS_OK;
    }
    if (!is_notice(value))
        return json_read_record(records, value);
    if (!node_at(value, STR("meta.result_count")))
        ingest_warn(ingest, "Records with only `%.*s` are a service's notices, and were left out.",
                    STR_ARG(value[1].key));
    return STATUS_OK;
}

void json_records_free(JsonRecords *records) {
    str_map_free(&records->included);
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        interner_free(&records->mapped_keys[i]);
    str_map_free(&records->latest_edits);
    buffer_free(&records->taken_texts);
    buffer_free(&records->id);
    buffer_free(&records->path);
    buffer_free(&records->text);
    arena_free(&records->values);
}
