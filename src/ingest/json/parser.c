#include "parser.h"

#include "tokens.h"

#include "kindred/base/numbers.h"

#include <stdlib.h>

enum { NODE_COST = 8, SPILL_FROM = 64 * 1024 };

typedef struct {
    Ingest *ingest;
    JsonRecords *records;
    Outline *outline; /* if set, it takes all that is outside the records */
    TokenBatch batch;

    Buffer nodes;
    char *strings; /* the keys and texts of the first `kept_nodes`; the others' are in the batch */
    size_t kept_nodes;
    size_t used; /* the length of all the keys and texts */
    size_t list_start, unread;
    size_t depth, open[DEPTH_CAPACITY];
    size_t streamed_list; /* the node of the page's list, once that is being read in parts */
    bool in_list;         /* open[1] is an array that may hold the documents */
    bool is_one_record;   /* the value in hand is to be held whole from here on */
    bool streamed;        /* part of the value in hand has been read already */

    Status stopped; /* why a token was not taken */
    bool fatal;     /* and that it was no single line's fault */
    bool by_line;   /* a broken line can be skipped */
    bool skipping_line;
    bool has_lines; /* a value on each */
} JsonParser;

static Node *node_by_index(const JsonParser *json, size_t index) {
    return &BUFFER_ITEMS(&json->nodes, Node)[index];
}

static size_t node_count(const JsonParser *json) {
    return BUFFER_COUNT(&json->nodes, Node);
}

static size_t held_bytes(const JsonParser *json) {
    return json->used + node_count(json) * NODE_COST;
}

/* Whether the value in hand is an array whose elements are read as they end. */
static bool is_streamed_array(const JsonParser *json) {
    return node_by_index(json, 0)->kind == NODE_ARRAY && !json->ingest->request.with_envelope;
}

/* Whether a pass that only looks at the start of the body has done so. */
static bool has_seen_enough(const JsonParser *json) {
    return json->records->sample ? json->records->sample->is_cut
                                 : json->outline && json->outline->is_complete;
}

static bool stop(JsonParser *json, Status status) {
    json->stopped = status;
    return status == STATUS_OK && !has_seen_enough(json);
}

static inline bool is_outside_records(const JsonParser *json) {
    return json->outline && !outline_is_in_records(json->outline);
}

static inline bool count_string(JsonParser *json, Str text) {
    if (held_bytes(json) + text.length > json->ingest->request.limits.document_bytes)
        return stop(json, record_too_large(json->ingest));
    json->used += text.length;
    return true;
}

/* Puts it in `strings`, to end at `*end`, which moves back. A key may be there already. */
static void keep_string(JsonParser *json, Str *text, size_t *end) {
    *end -= text->length;
    if (text->data)
        text->data = memmove(json->strings + *end, text->data, text->length);
}

/* For a value that goes on in the next batch. Returns the key of its next node. */
static Str keep_strings(JsonParser *json, Str key) {
    size_t end = json->used;
    keep_string(json, &key, &end);
    for (size_t i = node_count(json); i-- > json->kept_nodes;) {
        keep_string(json, &node_by_index(json, i)->text, &end);
        keep_string(json, &node_by_index(json, i)->key, &end);
    }
    json->kept_nodes = node_count(json);
    return key;
}

static void drop_list(JsonParser *json, size_t list) {
    json->nodes.length = (list + 1) * sizeof(Node);
    json->kept_nodes = min_size(json->kept_nodes, list + 1);
    json->used = json->list_start;
    json->unread = 0;
    json->streamed = true;
}

/* X puts what its posts refer to after them, so its list is held for as long as it can be. */
static Status spill_list(JsonParser *json) {
    size_t index = json->open[1], half = json->ingest->request.limits.document_bytes / 2;
    Node *page = node_by_index(json, 0), *list = node_by_index(json, index);
    size_t listed = json->used - json->list_start + (node_count(json) - index) * NODE_COST;
    bool is_awaited = json->records->sample && str_equal(list->key, STR("documents"));
    if (json->is_one_record ||
        (!is_awaited && listed < (str_equal(list->key, STR("data")) ? half : min_size(SPILL_FROM, half))))
        return STATUS_OK;
    page->span = (uint32_t)node_count(json);
    list->span = (uint32_t)(node_count(json) - index);
    if (json->streamed_list != index) {
        json->is_one_record = json->streamed_list || page_documents(json->records, page) != list;
        if (json->is_one_record)
            return STATUS_OK;
        json->streamed_list = index;
    }
    TRY(json_read_list(json->records, page, list));
    drop_list(json, index);
    return STATUS_OK;
}

static Status read_whole(JsonParser *json) {
    const Node *value = node_by_index(json, 0), *list = node_by_index(json, json->streamed_list);
    if (json->outline)
        return json_read_record(json->records, value);
    const Node *documents = json->streamed_list ? page_documents(json->records, value) : list;
    if (!documents && json->ingest->report->text_field && !has_own_text(value))
        return json_read_list(json->records, value, list);
    if (documents != list)
        return FAIL(STATUS_INVALID, "ambiguous_input",
                    "An object has a long list of `%.*s` and then an id, a text or another list. If it is "
                    "one document, put its id or text first; if not, name the list with `records_field=`.",
                    STR_ARG(list->key));
    return json_read_value(json->records, value);
}

/* After a value that may be a record, or may make its list too long to hold. */
static bool read_ended(JsonParser *json) {
    Status status = STATUS_OK;
    bool in_array = is_streamed_array(json);
    if (json->depth == 0) {
        status = in_array ? STATUS_OK : read_whole(json);
        json->nodes.length = json->kept_nodes = json->used = json->unread = json->streamed_list = 0;
        json->streamed = json->is_one_record = false;
    } else if (json->depth == 1 && in_array) {
        status = (json->outline ? json_read_record : json_read_value)(json->records, node_by_index(json, 1));
        json->list_start = 0;
        drop_list(json, 0);
    } else if (json->depth == 2) {
        json->unread++;
        status = spill_list(json);
    }
    json->fatal = status != STATUS_OK;
    return stop(json, status);
}

static inline bool end_value(JsonParser *json) {
    return json->depth > 2 || (json->depth == 2 && !json->in_list) || read_ended(json);
}

static inline bool add_node(JsonParser *json, NodeKind kind, Str key, Str text) {
    if (!count_string(json, text))
        return false;
    Node *node = buffer_extend(&json->nodes, sizeof *node);
    if (!node)
        return stop(json, STATUS_NO_MEMORY);
    *node = (Node){.key = key, .text = text, .span = 1, .kind = kind};
    return true;
}

static bool open_node(JsonParser *json, NodeKind kind, Str key) {
    if (is_outside_records(json))
        return stop(json, outline_value(json->outline, kind, (Str){0}));
    if (json->depth == 1) {
        json->list_start = json->used;
        json->unread = 0;
        json->in_list =
            kind == NODE_ARRAY && !json->outline && !is_streamed_array(json) && key_holds_documents(key);
    }
    json->open[json->depth++] = node_count(json);
    return add_node(json, kind, key, (Str){0});
}

static bool close_node(JsonParser *json) {
    if (!json->depth) {
        outline_close(json->outline);
        return true;
    }
    size_t index = json->open[--json->depth];
    node_by_index(json, index)->span = (uint32_t)(node_count(json) - index);
    return end_value(json);
}

static Status describe_fault(const JsonParser *json, uint8_t kind, Str text) {
    if (kind == TOKEN_TOO_DEEP)
        return FAIL(STATUS_INVALID, "too_deep", "JSON may be nested at most %zu deep.",
                    json->ingest->request.limits.depth);
    if (kind == TOKEN_TOO_LONG)
        return record_too_large(json->ingest);
    return FAIL(STATUS_MALFORMED, "malformed_json", "%.*s", (int)text.length, text.data);
}

/* False if it fails, or the pass has seen enough. */
static inline bool take_token(JsonParser *json, uint8_t kind, Str key, Str text) {
    if (kind < NODE_ARRAY)
        return is_outside_records(json) ? stop(json, outline_value(json->outline, kind, text))
                                        : add_node(json, kind, key, text) && end_value(json);
    if (kind == TOKEN_KEY)
        return is_outside_records(json) ? stop(json, outline_key(json->outline, text))
                                        : count_string(json, text);
    if (kind <= NODE_OBJECT)
        return open_node(json, kind, key);
    if (kind == TOKEN_CLOSE)
        return close_node(json);
    return kind == TOKEN_LINE_END || stop(json, describe_fault(json, kind, text));
}

static void drop_line(JsonParser *json) {
    json->nodes.length = json->kept_nodes = json->used = json->depth = json->unread = json->streamed_list = 0;
    json->stopped = STATUS_OK;
    json->is_one_record = false;
    json->skipping_line = true;
    if (json->outline)
        json->outline->depth = json->outline->wanted_depth = 0;
}

/* Blames the record in hand for the last failure, and goes on with the next line if that is allowed. */
static Status fail_at(JsonParser *json, Status status, const Token *token) {
    Ingest *ingest = json->ingest;
    if (json->fatal)
        return status;
    bool can_skip = json->by_line && !json->streamed;
    ingest->record += json->depth >= 2 && !can_skip ? json->unread : 0;
    record_begin(ingest);
    ingest->line =
        ingest->report->skipped < SKIPPED_LISTED || !can_skip ? token_line(&json->batch, token) : 0;
    if (!json->by_line && json->has_lines && status == STATUS_MALFORMED) {
        Error error = *error_last();
        error_set(status, error.code, error.field, "%s To leave such lines out, say `on_error=skip`.",
                  error.detail);
    }
    TRY(can_skip ? record_end(ingest, status) : record_locate_error(ingest, status));
    ingest->line = 0;
    drop_line(json);
    return STATUS_OK;
}

/* Whether the text looks like a value on each line, rather than one value spread over many. */
static bool has_a_value_per_line(Str text) {
    const char *line_end = memchr(text.data, '\n', text.length);
    if (!line_end)
        return false;
    Str first = cell_trim((Str){text.data, (size_t)(line_end - text.data)});
    const char *second = line_end + strspn(line_end, "\r\n");
    return first.length && first.data[0] != '[' && !strchr("{[", first.data[first.length - 1]) &&
           !strchr(" \t]}", *second);
}

static Status take_tokens(JsonParser *json, Tokenizer *tokenizer) {
    for (Str key = STR(""); !json->batch.is_last && !has_seen_enough(json);) {
        key = keep_strings(json, is_outside_records(json) ? STR("") : key);
        TRY(tokenizer_next(tokenizer, &json->batch));
        const TokenBatch batch = json->batch;
        for (const Token *token = batch.first; token < batch.end; token = token_after(token)) {
            Str text = token_text(&batch, token);
            if (json->skipping_line) {
                json->skipping_line = token->kind != TOKEN_LINE_END;
            } else if (!take_token(json, token->kind, key, text)) {
                if (json->stopped == STATUS_OK)
                    return STATUS_OK;
                TRY(fail_at(json, json->stopped, token));
            }
            key = token->kind == TOKEN_KEY && !json->skipping_line ? text : STR("");
        }
    }
    return STATUS_OK;
}

Status json_run_pass(JsonRecords *records, Outline *outline, bool is_first_look) {
    Ingest *ingest = records->ingest;
    JsonParser *json = &(JsonParser){ingest, records, outline};
    IngestReport before = *ingest->report;
    Str start = cell_trim(stream_rest(&ingest->stream));
    bool is_script = starts_with(start, STR("window."));
    json->has_lines = !is_script && !ingest->request.with_envelope && has_a_value_per_line(start);
    json->by_line = json->has_lines && ingest->request.options->on_error == ON_ERROR_SKIP;
    if (!(json->strings = malloc(ingest->request.limits.document_bytes)))
        return FAIL_NO_MEMORY();
    ingest->surveying |= is_first_look;
    Tokenizer tokenizer = {&ingest->stream, is_script, json->by_line};
    Status status = take_tokens(json, &tokenizer);
    tokenizer_close(&tokenizer);
    json_records_free(json->records);
    buffer_free(&json->nodes);
    free(json->strings);
    if (!is_first_look || (status != STATUS_OK && !is_records_fault(status)))
        return status;
    *ingest->report = before;
    ingest->surveying = false;
    ingest->record = ingest->line = ingest->stream.at = 0;
    json->records->has_lists |= status == STATUS_TOO_LARGE;
    return tokenizer.window_moved ? ingest_rewind(ingest) : STATUS_OK;
}
