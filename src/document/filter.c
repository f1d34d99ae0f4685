#include "kindred/document/filter.h"

#include "kindred/document/derived.h"
#include "kindred/document/field.h"
#include "kindred/document/time.h"

#include <math.h>

/* The arrays double whenever their count reaches a power of two. */
static void *with_room(Arena *arena, void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    void *grown = arena_alloc(arena, count ? 2 * count : 1, size);
    return grown && count ? memcpy(grown, items, count * size) : grown;
}

static Status find_condition(Arena *arena, Filter *filter, Str field, Condition **condition) {
    for (size_t i = 0; i < filter->where_count; i++) {
        *condition = &filter->where[i];
        if (str_equal((*condition)->field, field))
            return STATUS_OK;
    }
    Condition *where = with_room(arena, filter->where, filter->where_count, sizeof *where);
    if (!where)
        return STATUS_NO_MEMORY;
    filter->where = where;
    *condition = &where[filter->where_count++];
    return str_copy(arena, field, &(*condition)->field);
}

Status filter_add_value(Arena *arena, Filter *filter, Str field, Str value) {
    Condition *condition;
    TRY(find_condition(arena, filter, field, &condition));
    FilterValue *values = with_room(arena, condition->values, condition->value_count, sizeof *values);
    if (!values)
        return STATUS_NO_MEMORY;
    condition->values = values;
    FilterValue *added = &values[condition->value_count++];
    if (!number_parse(value, &added->number))
        added->number = NAN;
    return str_copy(arena, value, &added->text);
}

Status filter_set_words(Arena *arena, Filter *filter, Str q) {
    TRY(str_copy(arena, q, &filter->q));
    return search_parse(arena, q, &filter->words, &filter->word_count);
}

Status filter_parse_option(Arena *arena, Filter *filter, const char *name, Str value, bool *taken) {
    static const char where[] = "where.";
    *taken = true;
    if (strcmp(name, "from") == 0)
        return time_parse(name, value, &filter->from);
    if (strcmp(name, "to") == 0)
        return time_parse(name, value, &filter->to);
    if (strcmp(name, "q") == 0)
        return filter_set_words(arena, filter, value);
    if (strncmp(name, where, strlen(where)) == 0)
        return filter_add_value(arena, filter, str_from(name + strlen(where)), value);
    *taken = false;
    return STATUS_OK;
}

Status filter_check(const Filter *filter) {
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];
    if (filter->to == TIME_NONE || filter->from <= filter->to)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", "from", "`from` (%s) must not be after `to` (%s).",
                      time_format(filter->from, from).data, time_format(filter->to, to).data);
}

bool filter_is_empty(const Filter *filter) {
    return filter->from == TIME_NONE && filter->to == TIME_NONE && !filter->where_count &&
           !filter->word_count;
}

static void write_key_part(Buffer *key, Str text) {
    BUFFER_PUSH(key, size_t, text.data ? text.length : SIZE_MAX);
    buffer_append_str(key, text);
}

void filter_write_key(const Filter *filter, Buffer *key) {
    BUFFER_PUSH(key, int64_t, filter->from);
    BUFFER_PUSH(key, int64_t, filter->to);
    write_key_part(key, filter->q);
    for (size_t i = 0; i < filter->where_count; i++) {
        const Condition *condition = &filter->where[i];
        write_key_part(key, condition->field);
        BUFFER_PUSH(key, size_t, condition->value_count);
        for (size_t value = 0; value < condition->value_count; value++)
            write_key_part(key, condition->values[value].text);
    }
}

static bool value_matches(const FilterValue *value, const Field *field) {
    if (!field || !value->text.data)
        return !field && !value->text.data;
    if (field->type == FIELD_NUMBER && !field->text.data)
        return field->number == value->number;
    char scratch[NUMBER_TEXT_SIZE];
    return str_equal(field_text(field, scratch), value->text);
}

bool condition_holds(const Condition *condition, const Field *field) {
    for (size_t i = 0; i < condition->value_count; i++)
        if (value_matches(&condition->values[i], field))
            return true;
    return false;
}

static Status check_condition(const Condition *condition, const Document *document, bool *holds) {
    const Field *field;
    Field derived, id = {.type = FIELD_TEXT, .text = document->id};
    TRY(document_value(document, condition->field, &derived, &field));
    if (!field && str_equal(condition->field, STR("id")))
        field = &id;
    *holds = condition_holds(condition, field);
    return STATUS_OK;
}

Status filter_matches(const Filter *filter, const Document *document, bool *matches) {
    int64_t time = document->timestamp;
    *matches = time >= filter->from && (filter->to == TIME_NONE || (time != TIME_NONE && time < filter->to));
    for (size_t i = 0; i < filter->where_count && *matches; i++)
        TRY(check_condition(&filter->where[i], document, matches));
    return *matches && filter->word_count
               ? search_text(filter->words, filter->word_count, document->text, matches)
               : STATUS_OK;
}
