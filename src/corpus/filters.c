#include "kindred/corpus/filters.h"

#include "kindred/document/derived.h"
#include "kindred/sentiment/sentiment.h"

static Status scalar_text(Arena *arena, const cJSON *value, const char *option, Str *text) {
    if (!cJSON_IsArray(value) && !cJSON_IsObject(value))
        return json_scalar_text(arena, value, text);
    return FAIL_FIELD(STATUS_INVALID, "invalid_filter", option,
                      "`%s` takes strings, numbers and booleans, not %s.", option,
                      cJSON_IsArray(value) ? "a list here" : "an object");
}

/* Or "Negative" would quietly match nothing. */
static Status check_polarity(const char *field, Str value) {
    for (Polarity polarity = POLARITY_NONE; polarity < POLARITY_COUNT; polarity++)
        if (str_equal(value, str_from(polarity_name(polarity))))
            return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_filter", field,
                      "`%s` is negative, neutral, positive or null, and never `%.*s`.", field,
                      STR_ARG(value));
}

/* Or ">10" would quietly match no number. */
static Status check_not_a_range(const CorpusField *field, Str value) {
    if (field->type != FIELD_NUMBER || !value.length || (value.data[0] != '<' && value.data[0] != '>'))
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_filter", field->name,
                      "`where` matches values exactly, and takes no range such as `%.*s`. List the values.",
                      STR_ARG(value));
}

static Status read_condition(Arena *arena, const cJSON *member, const Corpus *corpus, Filter *filter) {
    Str field, value;
    const CorpusField *known = NULL;
    TRY(json_unpack(arena, member->string, &field));
    /* An empty corpus has yet to show its fields. */
    if (corpus && corpus->documents && strcmp(member->string, "id") != 0 &&
        !corpus_had_field(corpus, member->string))
        TRY(corpus_require_field(corpus, member->string, member->string, &known));
    bool is_polarity =
        derived_find(field, corpus && corpus->documents ? corpus->shadowed : ~0U) == DERIVED_SENTIMENT;
    bool list = cJSON_IsArray(member);
    if (list && !member->child)
        return FAIL_FIELD(STATUS_INVALID, "invalid_filter", member->string,
                          "The list for `%.*s` is empty, so nothing could match. Give at least one value.",
                          STR_ARG(field));
    for (const cJSON *item = list ? member->child : member; item; item = list ? item->next : NULL) {
        TRY(scalar_text(arena, item, member->string, &value));
        if (is_polarity)
            TRY(check_polarity(member->string, value));
        if (known)
            TRY(check_not_a_range(known, value));
        TRY(filter_add_value(arena, filter, field, value));
    }
    return STATUS_OK;
}

Status filter_from_json(Arena *arena, const cJSON *json, const Corpus *corpus, Filter *filter) {
    *filter = FILTER_ALL;
    TRY(json_only_keys(json, CHOICES("from", "to", "where", "q")));
    for (const char *const *key = CHOICES("from", "to", "q"); *key; key++) {
        Str text;
        if (!json_get(json, *key))
            continue;
        TRY(scalar_text(arena, json_get(json, *key), *key, &text));
        TRY(filter_parse_option(arena, filter, *key, text, &(bool){false}));
    }
    const cJSON *where = json_get(json, "where");
    if (where && !cJSON_IsObject(where))
        return FAIL_FIELD(STATUS_INVALID, "invalid_filter", "where",
                          "`where` must be an object, such as {\"sentiment\": \"negative\"}.");
    for (const cJSON *member = where ? where->child : NULL; member; member = member->next) {
        Status status = read_condition(arena, member, corpus, filter);
        if (status != STATUS_OK)
            return error_within(status, "where");
    }
    return filter_check(filter);
}
