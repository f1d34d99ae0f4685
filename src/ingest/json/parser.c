#include "parser.h"

#include "kindred/base/parser_memory.h"

#include "kindred/base/numbers.h"

#include <stdlib.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

enum { NODE_COST = 8, SPILL_FROM = 64 * 1024, ESCAPE = 6 };

typedef struct {
    Ingest *ingest;
    JsonRecords *records;
    Outline *outline; /* if set, it takes all that is outside the records */
    yajl_handle parser;
    ParserMemory memory;

    Buffer nodes;
    char *strings; /* as large as a record may be, so that it never moves */
    size_t used, list_start, unread, since_value;
    Str key;
    size_t depth, open[DEPTH_CAPACITY];
    size_t streamed_list; /* the node of the page's list, once that is being read in parts */
    bool in_list;         /* open[1] is an array that may hold the documents */
    bool is_one_record;   /* the value in hand is to be held whole from here on */
    bool streamed;        /* part of the value in hand has been read already */

    Status stopped; /* why a callback stopped the parser */
    bool fatal;     /* and that it was no single line's fault */
    bool by_line;   /* a broken line can be skipped */
    bool skipping_line;
    bool has_lines; /* a value on each */
    bool is_script, in_preamble;
    bool window_moved;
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

static size_t whole_depth(const JsonParser *json) {
    return json->depth + (json->outline ? json->outline->depth : 0);
}

static bool pass_outside(JsonParser *json, NodeKind kind, Str text) {
    json->since_value = 0;
    return stop(json, outline_value(json->outline, kind, text));
}

/* Copies it to `strings`, since the window moves on. */
static inline bool keep_string(JsonParser *json, Str *text) {
    if (held_bytes(json) + text->length > json->ingest->request.limits.document_bytes)
        return stop(json, record_too_large(json->ingest));
    if (text->length)
        text->data = memcpy(json->strings + json->used, text->data, text->length);
    json->used += text->length;
    return true;
}

static void drop_list(JsonParser *json, size_t list) {
    json->nodes.length = (list + 1) * sizeof(Node);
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
        json->nodes.length = json->used = json->unread = json->streamed_list = 0;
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
    json->since_value = 0;
    return json->depth > 2 || (json->depth == 2 && !json->in_list) || read_ended(json);
}

static inline bool add_node(JsonParser *json, NodeKind kind, const void *text, size_t length) {
    Str kept = {text, length};
    if (is_outside_records(json))
        return pass_outside(json, kind, kept);
    if (!keep_string(json, &kept))
        return false;
    Node *node = buffer_extend(&json->nodes, sizeof *node);
    if (!node)
        return stop(json, STATUS_NO_MEMORY);
    *node = (Node){.key = json->key, .text = kept, .span = 1, .kind = kind};
    json->key = STR("");
    return kind >= NODE_ARRAY || end_value(json);
}

static int on_null(void *json) {
    return add_node(json, NODE_NULL, "null", 4);
}

static int on_boolean(void *json, int truth) {
    return add_node(json, NODE_BOOLEAN, truth ? "true" : "false", truth ? 4 : 5);
}

static int on_number(void *json, const char *text, size_t length) {
    return add_node(json, NODE_NUMBER, text, length);
}

static int on_string(void *json, const unsigned char *text, size_t length) {
    return add_node(json, NODE_STRING, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length) {
    JsonParser *json = context;
    if (is_outside_records(json))
        return stop(json, outline_key(json->outline, (Str){(const char *)text, length}));
    json->key = (Str){(const char *)text, length};
    return keep_string(json, &json->key);
}

static bool open_node(JsonParser *json, NodeKind kind) {
    size_t limit = json->ingest->request.limits.depth;
    if (whole_depth(json) == limit)
        return stop(json, FAIL(STATUS_INVALID, "too_deep", "JSON may be nested at most %zu deep.", limit));
    if (is_outside_records(json))
        return pass_outside(json, kind, (Str){0});
    if (json->depth == 1) {
        json->list_start = json->used;
        json->unread = 0;
        json->in_list = kind == NODE_ARRAY && !json->outline && !is_streamed_array(json) &&
                        key_holds_documents(json->key);
    }
    json->open[json->depth++] = node_count(json);
    return add_node(json, kind, NULL, 0);
}

static int on_object(void *json) {
    return open_node(json, NODE_OBJECT);
}

static int on_array(void *json) {
    return open_node(json, NODE_ARRAY);
}

static int on_close(void *context) {
    JsonParser *json = context;
    if (!json->depth) {
        outline_close(json->outline);
        return true;
    }
    size_t index = json->open[--json->depth];
    node_by_index(json, index)->span = (uint32_t)(node_count(json) - index);
    return end_value(json);
}

static void start_parser(JsonParser *json) {
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    arena_free(&json->memory.arena);
    json->parser = yajl_alloc(
        &callbacks, &(yajl_alloc_funcs){parser_malloc, parser_realloc, parser_keep, &json->memory}, json);
    yajl_config(json->parser, yajl_allow_multiple_values, 1);
    yajl_config(json->parser, yajl_dont_validate_strings, 1);
    json->nodes.length = json->used = json->depth = json->unread = json->since_value = 0;
    json->key = STR("");
    json->stopped = STATUS_OK;
    json->is_one_record = false;
    json->streamed_list = 0;
    if (json->outline)
        json->outline->depth = json->outline->wanted_depth = 0;
}

/* Blames the record in hand for the last failure, and goes on with the next line if that is allowed. */
static Status fail_at(JsonParser *json, Status status, size_t at) {
    Ingest *ingest = json->ingest;
    if (json->fatal)
        return status;
    bool can_skip = json->by_line && !json->streamed;
    ingest->record += json->depth >= 2 && !can_skip ? json->unread : 0;
    record_begin(ingest);
    ingest->line =
        ingest->report->skipped < SKIPPED_LISTED || !can_skip ? stream_line(&ingest->stream, at) : 0;
    if (!json->by_line && json->has_lines && status == STATUS_MALFORMED) {
        Error error = *error_last();
        error_set(status, error.code, error.field, "%s To leave such lines out, say `on_error=skip`.",
                  error.detail);
    }
    TRY(can_skip ? record_end(ingest, status) : record_locate_error(ingest, status));
    ingest->line = 0;
    start_parser(json);
    return STATUS_OK;
}

static Status describe_failure(JsonParser *json, size_t at) {
    if (json->stopped != STATUS_OK)
        return json->stopped;
    const Buffer *window = &json->ingest->stream.window;
    Str reason = cell_trim(str_from((const char *)yajl_get_error(json->parser, 0, NULL, 0)));
    const char *colon = memchr(reason.data, ':', reason.length);
    reason = colon ? cell_trim(str_from(colon + 1)) : reason;
    reason.length -= reason.length && reason.data[reason.length - 1] == '.';
    size_t start = at;
    while (start && at - start < 24 && window->data[start - 1] != '\n')
        start--;
    Str near = {window->data + start, min_size(strcspn(window->data + start, "\r\n"), 48)};
    return FAIL(STATUS_MALFORMED, "malformed_json", "This is not valid JSON near `%.*s`: %.*s.%s",
                STR_ARG(near), STR_ARG(reason),
                memmem(near.data, near.length, "NaN", 3) ? " Write null for NaN." : "");
}

/* Parses the window from `at` up to `end`. */
static Status feed(JsonParser *json, size_t end) {
    TextStream *stream = &json->ingest->stream;
    size_t start = stream->at;
    const char *text = stream->window.data + start;
    bool line_ends = json->by_line && end > start && stream->window.data[end - 1] == '\n';
    stream->at = end;
    Status status = STATUS_OK;
    size_t at = end - line_ends;
    if (!json->skipping_line) {
        json->since_value += end - start;
        if (yajl_parse(json->parser, (const unsigned char *)text, end - start) != yajl_status_ok) {
            size_t consumed = yajl_get_bytes_consumed(json->parser);
            at = min_size(at, start + consumed - (consumed > 0));
            if (json->stopped == STATUS_OK && has_seen_enough(json))
                return STATUS_OK;
            if (json->is_script && !whole_depth(json) && strchr("w;", stream->window.data[at])) {
                json->in_preamble = stream->window.data[at] == 'w';
                stream->at = at + 1;
                start_parser(json);
                return STATUS_OK;
            }
            status = describe_failure(json, at);
        } else if (json->since_value > json->ingest->request.limits.document_bytes * ESCAPE / 2) {
            status = record_too_large(json->ingest);
        } else if (line_ends && whole_depth(json)) {
            status = FAIL(STATUS_MALFORMED, "malformed_json", "The line ends before its JSON does.");
        }
    }
    json->skipping_line = (json->skipping_line || status != STATUS_OK) && !line_ends;
    return status == STATUS_OK ? status : fail_at(json, status, at);
}

/* 1 for the escape of a pair's first half, 2 for its second, else 0. */
static int surrogate_half(const char *escape, const char *end) {
    if (end - escape < ESCAPE || strncasecmp(escape, "\\ud", 3) != 0 ||
        strspn(escape + 3, "0123456789abcdefABCDEF") < 3)
        return 0;
    return escape[3] < '8' ? 0 : (escape[3] | 32) < 'c' ? 1 : 2;
}

/* yajl garbles what follows half a surrogate pair, so those become U+FFFD first. Returns how far the window
 * is ready, which stops short of an escape that may go on in the next one. */
static size_t mend_surrogates(TextStream *stream) {
    char *at = stream->window.data + stream->at, *end = stream->window.data + stream->window.length;
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at)))) {
        if (end - at < 2 * ESCAPE && !stream->ended)
            return (size_t)(at - stream->window.data);
        int half = at[1] == 'u' ? surrogate_half(at, end) : 0;
        if (half == 1 && surrogate_half(at + ESCAPE, end) == 2)
            at += ESCAPE;
        else if (half)
            memcpy(at + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
        at += end - at > 1 ? 2 : 1;
    }
    return stream->window.length;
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

/* The X archive is a script, and each of its parts starts like `window.YTD.tweets.part0 = [`. */
static void skip_preamble(JsonParser *json) {
    TextStream *stream = &json->ingest->stream;
    stream->at += strcspn(stream_rest(stream).data, "=[{\\");
    json->in_preamble = stream->at == stream->window.length;
    stream->at += stream->window.data[stream->at] == '=';
}

static Status parse_body(JsonParser *json) {
    TextStream *stream = &json->ingest->stream;
    if (setjmp(json->memory.exhausted))
        return FAIL_NO_MEMORY();
    start_parser(json);
    for (;;) {
        for (size_t ready = mend_surrogates(stream); stream->at < ready && !has_seen_enough(json);) {
            if (json->in_preamble) {
                skip_preamble(json);
                continue;
            }
            const char *line_end =
                json->by_line ? memchr(stream_rest(stream).data, '\n', ready - stream->at) : NULL;
            TRY(feed(json, line_end ? (size_t)(line_end + 1 - stream->window.data) : ready));
        }
        if (has_seen_enough(json))
            return STATUS_OK;
        if (stream->ended)
            break;
        json->window_moved = true;
        TRY(stream_fill(stream));
    }
    /* Between values, yajl takes an unfinished string for the end. A line break inside one is an error. */
    if (yajl_parse(json->parser, (const unsigned char *)"\n", 1) == yajl_status_ok && !whole_depth(json) &&
        !json->in_preamble)
        return STATUS_OK;
    Status status = json->stopped != STATUS_OK
                        ? json->stopped
                        : FAIL(STATUS_MALFORMED, "malformed_json", "The input ends before its JSON does.");
    return fail_at(json, status, stream->window.length);
}

Status json_run_pass(JsonRecords *records, Outline *outline, bool is_first_look) {
    Ingest *ingest = records->ingest;
    JsonParser *json = &(JsonParser){ingest, records, outline};
    IngestReport before = *ingest->report;
    Str start = cell_trim(stream_rest(&ingest->stream));
    json->is_script = starts_with(start, STR("window."));
    json->has_lines = !json->is_script && !ingest->request.with_envelope && has_a_value_per_line(start);
    json->by_line = json->has_lines && ingest->request.options->on_error == ON_ERROR_SKIP;
    if (!(json->strings = malloc(ingest->request.limits.document_bytes)))
        return FAIL_NO_MEMORY();
    ingest->surveying |= is_first_look;
    Status status = parse_body(json);
    json_records_free(json->records);
    arena_free(&json->memory.arena);
    buffer_free(&json->nodes);
    free(json->strings);
    if (!is_first_look || (status != STATUS_OK && !is_records_fault(status)))
        return status;
    *ingest->report = before;
    ingest->surveying = false;
    ingest->record = ingest->line = ingest->stream.at = 0;
    json->records->has_lists |= status == STATUS_TOO_LARGE;
    return json->window_moved ? ingest_rewind(ingest) : STATUS_OK;
}
