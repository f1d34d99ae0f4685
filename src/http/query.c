/* The query string, read into the route's options, the common ones and a filter. */
#include "exchange.h"

#include <unicode/utf8.h>

enum { DEFAULT_PAGE_SIZE = 100 };

#define AT(member) offsetof(CommonQuery, member)

/* In the order in which known_options() picks them. */
static const Option common_options[] = {
    {"wait", OPTION_NUMBER, AT(wait), .min = 0, .max = 3600},
    {"format", OPTION_CHOICE, AT(format), .choices = CHOICES("json", "csv", "ndjson")},
    {"limit", OPTION_INTEGER, AT(limit), .min = 1, .max = 10000},
    {"cursor", OPTION_TEXT, AT(cursor)},
};

static const Option filter_options[] = {{"from"}, {"to"}, {"q"}, {"where.FIELD"}};

Status url_decode(Arena *arena, Str encoded, bool in_query, Str *decoded) {
    TRY(str_copy(arena, encoded, decoded));
    char *bytes = (char *)decoded->data;
    for (char *plus = bytes; in_query && (plus = strchr(plus, '+'));)
        *plus = ' ';
    decoded->length = MHD_http_unescape(bytes);
    UChar32 character = 0;
    for (size_t at = 0; at < decoded->length && character >= 0;)
        U8_NEXT((const uint8_t *)bytes, at, decoded->length, character);
    if (character < 0)
        return FAIL(STATUS_MALFORMED, "malformed_url", "`%.*s` in the URL is not percent-encoded UTF-8.",
                    STR_ARG(encoded));
    return STATUS_OK;
}

/* The route's own options come first, and `*own` counts them. */
static Status known_options(const Exchange *exchange, Buffer *known, size_t *own) {
    const Route *route = exchange->route;
    for (*own = 0; route->query_options && route->query_options[*own].name;)
        ++*own;
    buffer_append(known, route->query_options, *own * sizeof(Option));
    if (exchange->is_read || route->flags & ROUTE_WAITS)
        buffer_append(known, common_options, sizeof(Option));
    if (route->flags & ROUTE_LISTS)
        buffer_append(known, common_options + 1, (exchange->is_read ? 3 : 1) * sizeof(Option));
    if (route->flags & ROUTE_FILTERS)
        buffer_append(known, filter_options, sizeof filter_options);
    buffer_append(known, &(Option){0}, sizeof(Option));
    return buffer_status(known);
}

static cJSON *filter_of(Exchange *exchange) {
    if (!exchange->filter)
        exchange->request.filter = exchange->filter = json_object();
    return exchange->filter;
}

static Status add_condition(Exchange *exchange, const char *field, Str value) {
    cJSON *filter = filter_of(exchange), *where = cJSON_GetObjectItemCaseSensitive(filter, "where");
    where = where ? where : json_add_object(filter, "where");
    cJSON *values = cJSON_GetObjectItemCaseSensitive(where, field);
    values = values ? values : json_add_array(where, field);
    json_add_str(values, NULL, value);
    return json_lost_a_child(values) ? FAIL_NO_MEMORY() : STATUS_OK;
}

typedef struct {
    const Option *known;
    size_t own;
    uint64_t given; /* a bit for each known option */
} QueryReader;

static Status read_pair(Exchange *exchange, QueryReader *reader, const char *name, Str value) {
    const Str where = STR("where.");
    if (exchange->route->flags & ROUTE_FILTERS && strncmp(name, where.data, where.length) == 0)
        return add_condition(exchange, name + where.length, value);
    if (exchange->route->read_dotted && strchr(name, '.') && strlen(value.data) == value.length)
        return exchange->route->read_dotted(&exchange->arena, name, value.data,
                                            (void *)exchange->request.query);
    const Option *option;
    TRY(options_find(reader->known, name, &option));
    size_t index = (size_t)(option - reader->known);
    if (reader->given >> index & 1)
        return FAIL_FIELD(STATUS_INVALID, "duplicate_option", name, "`%s` is there twice. Give it once.",
                          name);
    reader->given |= UINT64_C(1) << index;
    if (strlen(value.data) < value.length)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", name, "`%s` may not hold a NUL.", name);
    if (index < reader->own)
        return option_parse(&exchange->arena, option, value.data, (void *)exchange->request.query);
    for (size_t i = 0; i < COUNT_OF(common_options); i++)
        if (option->name == common_options[i].name)
            return option_parse(&exchange->arena, option, value.data, &exchange->common);
    json_add_str(filter_of(exchange), name, value);
    return json_lost_a_child(exchange->filter) ? FAIL_NO_MEMORY() : STATUS_OK;
}

static Status read_pairs(Exchange *exchange, const char *text) {
    SCOPED(buffer_free) Buffer known = {0};
    QueryReader reader = {0};
    TRY(known_options(exchange, &known, &reader.own));
    reader.known = BUFFER_ITEMS(&known, Option);
    while (*(text += strspn(text, "&"))) {
        Str name = {text, strcspn(text, "=&")};
        text += name.length + (text[name.length] == '=');
        Str value = {text, strcspn(text, "&")};
        text += value.length;
        TRY(url_decode(&exchange->arena, name, true, &name));
        TRY(url_decode(&exchange->arena, value, true, &value));
        const char *key = json_key(&exchange->arena, name);
        TRY(key ? read_pair(exchange, &reader, key, value) : FAIL_NO_MEMORY());
    }
    return STATUS_OK;
}

Status query_parse(Exchange *exchange) {
    const Route *route = exchange->route;
    if (route->query_options) {
        void *values = arena_alloc(&exchange->arena, 1, route->query_size);
        TRY(values ? options_reset(&exchange->arena, route->query_options, values) : STATUS_NO_MEMORY);
        exchange->request.query = values;
    }
    const char *mark = strchr(exchange->url.data, '?');
    if (mark)
        TRY(read_pairs(exchange, mark + 1));
    CommonQuery *common = &exchange->common;
    if (!common->limit && exchange->is_read && common->format == LISTING_JSON)
        common->limit = route->page_size ? (int64_t)route->page_size : DEFAULT_PAGE_SIZE;
    return STATUS_OK;
}
